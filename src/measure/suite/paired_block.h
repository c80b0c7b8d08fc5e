/* A paired block: two workers both set up one benchmark, then alternate short turns. */
#ifndef TARE_MEASURE_SUITE_PAIRED_BLOCK_H
#define TARE_MEASURE_SUITE_PAIRED_BLOCK_H

#include "core/base/random.h"
#include "measure/suite/worker.h"

typedef struct tare_paired_block {
    tare_run *results[TARE_SIDES]; /* each has one Point, which may have failed or been skipped */
    size_t turns;                  /* of each side */
    bool has_results_only;         /* its adapter takes no turns */
    double mean_s[TARE_SIDES];
    double log_ratio; /* of a typical pair of turns */
} tare_paired_block;

/* What decides how long a block is worth making. */
typedef struct tare_block_budget {
    double overhead_s; /* its share of starting the workers */
    double scatter;    /* of earlier blocks' `log_ratio`, or 0 */
} tare_block_budget;

/* `workers` and `paths` have both sides. Clear it after a failure too. */
tare_status tare_block_run(tare_paired_block *out, tare_worker *workers, const char *const *paths,
                           tare_random *random, tare_block_budget budget);
void tare_block_clear(tare_paired_block *block);

/* Once both have entered: sets their `cpu`, if one will do for them. */
void tare_block_share_a_cpu(tare_block_side *sides);

#endif
