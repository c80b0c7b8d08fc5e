/* A metric's value, with what its own Run says about how well it is known. */
#ifndef TARE_ANALYSIS_READING_H
#define TARE_ANALYSIS_READING_H

#include <tare/point.h>

#include "stats/spread.h"

typedef struct tare_reading {
    double value;
    tare_spread error;  /* of the value; its freedom is 0 if the metric does not say */
    tare_spread single; /* of one sample */
} tare_reading;

/* Uses samples, else n and stddev, else bounds. `factor` converts the metric's unit. */
tare_reading tare_reading_of(const tare_metric *metric, double factor);

#endif
