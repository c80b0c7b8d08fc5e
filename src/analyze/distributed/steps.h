/* One benchmark on every rank of a job, lined up step by step. Only durations are used, so the
 * hosts' clocks need not agree. */
#ifndef TARE_ANALYZE_DISTRIBUTED_STEPS_H
#define TARE_ANALYZE_DISTRIBUTED_STEPS_H

#include <tare/run.h>

typedef struct tare_rank_result {
    const tare_run *run;
    const tare_point *point; /* has a `time` */
} tare_rank_result;

/* `results` has one for each rank, in order. */
tare_status tare_merge_steps(tare_run *run, tare_point *point, const tare_rank_result *results,
                             size_t size);

#endif
