/* One benchmark in a comparison of two suites, which gathers the evidence of its paired blocks. */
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

/* The first condition in which the two results differ, or NULL. */
const char *tare_benchmark_conflict(const tare_benchmark_comparison *benchmark);

/* The candidate's listed Point, or else the baseline's. */
const tare_point *tare_benchmark_listed(const tare_benchmark_comparison *benchmark);
/* The Point of a side's latest result, or NULL. */
const tare_point *tare_benchmark_result(const tare_benchmark_comparison *benchmark, size_t side);
/* Of a metric in that Point which the benchmark gives itself, with a direction; or else NULL. */
const tare_metric_def *tare_benchmark_judged_def(const tare_benchmark_comparison *benchmark,
                                                 size_t side, const char *name);

/* As tare_limits_find. The threshold is NaN unless a limit gives one. */
tare_status tare_benchmark_limit(tare_limit *out, const tare_benchmark_comparison *benchmark,
                                 const char *metric, const char *unit);

void tare_benchmark_comparison_free(void *benchmark);

#endif
