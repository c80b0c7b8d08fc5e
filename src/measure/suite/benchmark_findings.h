/* What a Run says of one benchmark after a comparison: its verdicts, or why it has none. */
#ifndef TARE_MEASURE_SUITE_BENCHMARK_FINDINGS_H
#define TARE_MEASURE_SUITE_BENCHMARK_FINDINGS_H

#include "measure/suite/benchmark_comparison.h"

/* Adds its comparisons, and the candidate's Point if that was measured. `round_s` is what one
 * more block would take. */
tare_status tare_benchmark_record(tare_run *run, tare_benchmark_comparison *benchmark,
                                  double round_s);

#endif
