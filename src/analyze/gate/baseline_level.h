/* One benchmark's current level in its history, and its variance between Runs. */
#ifndef TARE_ANALYZE_GATE_BASELINE_LEVEL_H
#define TARE_ANALYZE_GATE_BASELINE_LEVEL_H

#include "core/base/array.h"
#include "core/stats/spread.h"

typedef struct tare_baseline_level {
    double value;
    size_t runs; /* that it is the mean of */
    tare_spread spread;
} tare_baseline_level;

/* The level is that of the first `known` values since their last change point, and the variance is
 * pooled over all levels. Spikes count toward neither. Each value becomes its distance from its
 * level. A distance of at most `harmless` is never a spike. */
tare_status tare_find_level(tare_baseline_level *out, double *values, size_t count, size_t known,
                            double harmless);

#endif
