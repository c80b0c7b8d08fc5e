/* One benchmark in a comparison of two suites, from its first visit to its verdicts. */
#ifndef TARE_MEASURE_SUITE_BENCHMARK_COMPARISON_H
#define TARE_MEASURE_SUITE_BENCHMARK_COMPARISON_H

#include "measure/suite/metric_comparison.h"
#include "measure/suite/paired_block.h"

typedef struct tare_bout {
    const char *path;
    const tare_point *listed[TARE_SIDES]; /* NULL on a side that lacks it */
    tare_table scores;                    /* by metric */
    tare_visit latest;
    bool settled;
} tare_bout;

/* Takes the visit. The benchmark's share of the confidence is divided among its metrics. */
tare_status tare_bout_add(tare_bout *bout, tare_visit *visit, const tare_standard *standard);

/* Whether its latest visit timed both sides in the same way. */
bool tare_bout_is_comparable(const tare_bout *bout);

/* Adds its comparisons, and the candidate's Point if that was visited. */
tare_status tare_bout_record(tare_run *run, tare_bout *bout);
void tare_bout_clear(tare_bout *bout);

#endif
