/* The pairs of one metric, which may be better when higher, and may reach zero. */
#ifndef TARE_MEASURE_RUNNER_METRIC_COMPARISON_H
#define TARE_MEASURE_RUNNER_METRIC_COMPARISON_H

#include <tare/rules.h>

#include "core/base/array.h"
#include "core/stats/verdict.h"

typedef struct tare_metric_comparison {
    tare_policy policy;
    tare_direction direction;
    tare_limit limit;
    char unit[32];
    tare_judge *judge; /* of costs, so that higher is always worse */
    tare_doubles candidate_values;
    double baseline_total, candidate_total;
    size_t turns;
    bool has_no_ratio; /* a value was not positive */
    char reason[100];
} tare_metric_comparison;

tare_status tare_metric_comparison_new(tare_metric_comparison **out, const tare_policy *policy,
                                       tare_direction direction);
void tare_metric_comparison_free(void *self);

/* For its tolerance and its bounds. The threshold is the policy's. */
void tare_metric_set_limit(tare_metric_comparison *self, const tare_limit *limit, const char *unit);

/* `log_ratio` is of the block's typical turn, or NaN for that of the two values. */
tare_status tare_metric_add_block(tare_metric_comparison *self, double baseline, double candidate,
                                  double log_ratio, size_t turns);

/* Without names. The first has ratios of costs, for the rules, and the second of values. */
tare_comparison tare_metric_costs(tare_metric_comparison *self);
tare_comparison tare_metric_finding(tare_metric_comparison *self);

/* As tare_limit_enforce. Bounds that hold are a gate that has passed. */
void tare_paired_enforce(tare_comparison *finding, const tare_limit *limit, const char *unit,
                         char *reason, size_t size);

#endif
