#ifndef TARE_ANALYZE_GATE_VIEW_H
#define TARE_ANALYZE_GATE_VIEW_H

#include <tare/run.h>

/* Whether the Run consists of a gate's findings, between saved Runs or between suites. */
bool tare_is_check(const tare_run *run);

/* Any Run's comparisons, worst first, to free. NULL if memory ran out. */
const tare_comparison **tare_findings_worst_first(size_t *count, const tare_run *run);

#endif
