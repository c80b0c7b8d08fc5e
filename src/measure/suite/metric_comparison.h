/* One metric of one benchmark over the visits so far, and what that shows. The verdicts mean what
 * those of the gate do. */
#ifndef TARE_MEASURE_SUITE_METRIC_COMPARISON_H
#define TARE_MEASURE_SUITE_METRIC_COMPARISON_H

#include <tare/run.h>

#include "core/base/array.h"

typedef struct tare_standard {
    double threshold, margin, confidence, precision;
    bool strict;
    size_t family_size;
} tare_standard;

typedef struct tare_metric_comparison {
    tare_standard standard;
    tare_direction direction;
    tare_judge *judge; /* of costs, so that higher is always worse */
    tare_doubles candidate_values;
    double baseline_total, candidate_total;
    size_t turns;
    bool has_no_ratio; /* a value was not positive */
    char reason[100];
} tare_metric_comparison;

tare_status tare_metric_comparison_new(tare_metric_comparison **out, const tare_standard *standard,
                                       tare_direction direction);
void tare_metric_comparison_free(void *score);

/* `log_ratio` is of the visit's typical turn, or NaN for that of the two values. */
tare_status tare_metric_comparison_add(tare_metric_comparison *score, double baseline,
                                       double candidate, double log_ratio, size_t turns);

/* Without names. `settled`, which may be NULL, is whether more visits would add little. */
tare_comparison tare_metric_comparison_finding(bool *settled, tare_metric_comparison *score);

#endif
