#ifndef TARE_OBSERVE_MONITOR_SAMPLE_H
#define TARE_OBSERVE_MONITOR_SAMPLE_H

#include <tare/resources.h>

typedef struct tare_sample {
    double time_s;
    double values[TARE_RESOURCE_COUNT];
    const char *reasons[TARE_RESOURCE_COUNT]; /* why a value is NaN; NULL if it was not asked for */
} tare_sample;

/* `reason` is for a value that is NaN, and is borrowed. */
static inline void tare_sample_set(tare_sample *sample, tare_resource resource, double value,
                                   const char *reason)
{
    sample->values[resource] = value;
    sample->reasons[resource] = reason;
}

#endif
