#ifndef TARE_MEASURE_SUITE_SUITE_EXPLAIN_H
#define TARE_MEASURE_SUITE_SUITE_EXPLAIN_H

#include "measure/suite/suite_pair.h"

/* Profiles those of the tare_benchmark_comparison that were recorded as changed. See
 * runner/explainer.h. */
tare_status tare_explain_benchmarks(const tare_session *session, tare_suite_pair *pairs,
                                    size_t pair_count, const tare_list *benchmarks);

#endif
