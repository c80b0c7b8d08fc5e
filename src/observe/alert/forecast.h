/* Telling a leak from a warm-up or a saw-tooth, and saying where it leads. */
#ifndef TARE_OBSERVE_ALERT_FORECAST_H
#define TARE_OBSERVE_ALERT_FORECAST_H

#include "observe/alert/downsampled_series.h"

/* All NaN if there is no steady growth. */
typedef struct tare_forecast {
    double growth_per_s;
    double seen_for_s;   /* the stretch that shows it */
    double seconds_left; /* until the peaks reach the limit; NaN if the limit is NaN */
} tare_forecast;

tare_forecast tare_forecast_from(const tare_downsampled_series *past, double limit);

#endif
