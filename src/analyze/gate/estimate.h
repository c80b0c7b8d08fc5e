/* A metric's value, with what its own Run says about how well it is known. */
#ifndef TARE_ANALYZE_GATE_ESTIMATE_H
#define TARE_ANALYZE_GATE_ESTIMATE_H

#include "core/model/uncertainty.h"
#include "core/stats/spread.h"

typedef struct tare_estimate {
    double value;
    tare_spread error; /* of the value; its `dof` is 0 if the metric does not say */
    double samples;    /* how many the value is the mean of */
} tare_estimate;

/* `factor` converts the metric's unit. */
static inline tare_estimate tare_estimate_of(const tare_metric *metric, double factor)
{
    tare_uncertainty noise = tare_uncertainty_times(tare_uncertainty_of(metric), factor);
    tare_spread error = {noise.error * noise.error, noise.dof};

    return (tare_estimate){metric->value * factor,
                           noise.partial || isinf(error.variance) ? (tare_spread){0, 0} : error,
                           fmax(1, fmax((double)metric->n, (double)metric->sample_count))};
}

#endif
