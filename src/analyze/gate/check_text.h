#ifndef TARE_ANALYZE_GATE_CHECK_TEXT_H
#define TARE_ANALYZE_GATE_CHECK_TEXT_H

#include <tare/report.h>

#include "render/terminal.h"

/* Whether the Run is what tare_check gives. */
bool tare_is_check(const tare_run *run);

/* For a terminal or a pull request, as the screen says. */
void tare_write_check(tare_screen *screen, const tare_run *run, const tare_report_options *options);

/* "gate failed: 1 worse, 19 same", and what was held against what. Unescaped. */
void tare_add_check_outcome(tare_buffer *text, const tare_run *run);
void tare_add_check_sides(tare_buffer *text, const tare_run *run);

/* Any Run's comparisons, worst first, to free. NULL if memory ran out. */
const tare_comparison **tare_findings_by_claim(size_t *count, const tare_run *run);

#endif
