/* The two versions of one suite, and which of their benchmarks belong together. */
#ifndef TARE_MEASURE_SUITE_SUITE_PAIR_H
#define TARE_MEASURE_SUITE_SUITE_PAIR_H

#include "measure/suite/benchmark_comparison.h"

/* A zeroed one is closed. */
typedef struct tare_suite_pair {
    tare_worker workers[TARE_SIDES];
    const char *places[TARE_SIDES]; /* for errors, as in "at v1"; or NULL */
} tare_suite_pair;

/* Close it after a failure too. */
tare_status tare_suite_pair_open(tare_suite_pair *self, tare_session *session,
                                 const tare_suite *const suites[TARE_SIDES],
                                 const tare_suite_options *options);
void tare_suite_pair_close(tare_suite_pair *self);

/* Appends a tare_benchmark_comparison for each benchmark of either side that the rules do not
 * ignore. */
tare_status tare_suite_pair_match(tare_list *benchmarks, tare_suite_pair *self);

/* Each takes the sides in random order. The first ends any earlier round. */
tare_status tare_suite_pair_begin_round(tare_suite_pair *self);
void tare_suite_pair_end_round(tare_suite_pair *self);

#endif
