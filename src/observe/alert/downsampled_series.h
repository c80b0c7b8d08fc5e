/* A metric's whole history in constant memory. Readings merge as they age, so the last minute has
 * the same resolution after a week as after an hour. A zeroed one is empty. */
#ifndef TARE_OBSERVE_ALERT_DOWNSAMPLED_SERIES_H
#define TARE_OBSERVE_ALERT_DOWNSAMPLED_SERIES_H

#include <tare/alerts.h>

enum {
    TARE_MOST_SPANS = 512
};

/* Consecutive readings. A zeroed span has none. */
typedef struct tare_span {
    double first_s, last_s;
    double low, low_at_s, high, high_at_s;
    double mean, count;
} tare_span;

typedef struct tare_downsampled_series {
    tare_span spans[TARE_MOST_SPANS];
    size_t count;
    bool even; /* merge old and new alike, as suits a chart of the whole */
} tare_downsampled_series;

void tare_downsampled_add(tare_downsampled_series *past, double time_s, double value);

/* All that is centred after `from_s`, up to and including `to_s`. */
tare_span tare_downsampled_between(const tare_downsampled_series *past, double from_s, double to_s);

/* The slope is NaN with fewer than three readings. */
tare_gauge_trend tare_downsampled_trend(double *slope_per_s, const tare_downsampled_series *past);

#endif
