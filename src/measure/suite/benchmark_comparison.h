/* One benchmark in a comparison of two suites, from its first paired block to its verdicts. */
#ifndef TARE_MEASURE_SUITE_BENCHMARK_COMPARISON_H
#define TARE_MEASURE_SUITE_BENCHMARK_COMPARISON_H

#include "measure/runner/metric_comparison.h"
#include "measure/suite/paired_block.h"

typedef struct tare_benchmark_comparison {
    tare_worker *workers; /* of both sides */
    const char *paths[TARE_SIDES];
    const tare_point *listed[TARE_SIDES]; /* this and the path are NULL on a side that lacks it */
    tare_table metrics;                   /* by metric */
    tare_paired_block latest;
    bool settled;
} tare_benchmark_comparison;

/* Takes the block. The benchmark's share of the confidence is divided among its metrics. */
tare_status tare_benchmark_add_block(tare_benchmark_comparison *benchmark, tare_paired_block *block,
                                     const tare_policy *policy);

/* Whether its latest block timed both sides in the same way. */
bool tare_benchmark_is_comparable(const tare_benchmark_comparison *benchmark);

/* Adds its comparisons, and the candidate's Point if that was measured. `round_s` is what one
 * more block would take. */
tare_status tare_benchmark_record(tare_run *run, tare_benchmark_comparison *benchmark,
                                  double round_s);
void tare_benchmark_comparison_free(void *benchmark);

#endif
