/* One metric of one benchmark over the blocks so far. Its verdicts mean what the gate's do. */
#ifndef TARE_MEASURE_SUITE_METRIC_COMPARISON_H
#define TARE_MEASURE_SUITE_METRIC_COMPARISON_H

#include <tare/run.h>

#include "core/base/array.h"

typedef struct tare_thresholds {
    double threshold, margin, confidence, precision;
    bool strict;
    size_t family_size;
} tare_thresholds;

typedef struct tare_metric_comparison {
    tare_thresholds thresholds;
    tare_direction direction;
    tare_judge *judge; /* of costs, so that higher is always worse */
    tare_doubles candidate_values;
    double baseline_total, candidate_total;
    size_t turns;
    bool has_no_ratio; /* a value was not positive */
    char reason[100];
} tare_metric_comparison;

tare_status tare_metric_comparison_new(tare_metric_comparison **out,
                                       const tare_thresholds *thresholds, tare_direction direction);
void tare_metric_comparison_free(void *self);

/* `log_ratio` is of the block's typical turn, or NaN for that of the two values. */
tare_status tare_metric_add_block(tare_metric_comparison *self, double baseline, double candidate,
                                  double log_ratio, size_t turns);

/* Without names. `settled`, which may be NULL, is whether more blocks would add little. */
tare_comparison tare_metric_finding(bool *settled, tare_metric_comparison *self);

#endif
