/* One benchmark in one pair of workers: both set it up, and then take short turns. */
#ifndef TARE_MEASURE_SUITE_PAIRED_BLOCK_H
#define TARE_MEASURE_SUITE_PAIRED_BLOCK_H

#include "core/base/random.h"
#include "measure/suite/worker.h"

enum {
    TARE_BASELINE,
    TARE_CANDIDATE,
    TARE_SIDES
};

typedef struct tare_visit {
    tare_run *results[TARE_SIDES]; /* each has one Point, which may have failed or been skipped */
    size_t turns;                  /* of each side */
    double mean_s[TARE_SIDES];
    double log_ratio; /* of a typical pair of turns */
} tare_visit;

/* What decides how long a visit is worth making. */
typedef struct tare_visit_terms {
    double overhead_s; /* its share of starting the workers */
    double scatter;    /* of earlier visits' `log_ratio`, or 0 */
} tare_visit_terms;

/* `workers` has both sides. Clear it after a failure too. */
tare_status tare_visit_make(tare_visit *out, tare_worker *workers, const char *path,
                            tare_random *coin, tare_visit_terms terms);
void tare_visit_clear(tare_visit *visit);

#endif
