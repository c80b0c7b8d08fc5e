/* Where a series of times settles. */
#ifndef TARE_CORE_STATS_WARMUP_H
#define TARE_CORE_STATS_WARMUP_H

#include <tare/stats.h>

typedef struct tare_warmup {
    size_t length; /* leading values to leave out; at most half of them */
    bool settled;  /* false if the rest still trend */
    size_t period; /* after which the values repeat their pattern; 1 if they have none */
} tare_warmup;

/* Finds a start that is too quick as well as one that is too slow. */
tare_status tare_find_warmup(tare_warmup *out, const double *values, size_t count);

/* As tare_serial_mean_interval, over the means of whole periods: a pattern is not noise. */
tare_status tare_periodic_mean_interval(tare_interval *out, const double *values, size_t count,
                                        size_t period, double confidence);

#endif
