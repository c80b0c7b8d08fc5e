/* Reading what a Point says of how it was measured. */
#ifndef TESTS_POINTS_H
#define TESTS_POINTS_H

#include "support.h"

static inline const char *condition_of(const tare_run *run, size_t point, const char *name)
{
    const char *value = tare_map_get(tare_point_conditions(tare_run_point_at(run, point)), name);

    assert_non_null(value);
    return value;
}

/* The first warning that has those words, or NULL. */
static inline const char *warning_of(const tare_run *run, size_t point, const char *words)
{
    const char *warning;

    for (size_t i = 0; (warning = tare_point_warning_at(tare_run_point_at(run, point), i)); i++) {
        if (strstr(warning, words))
            break;
    }
    return warning;
}

/* A busy machine only ever adds to a time. */
static inline double least_time_s(const tare_run *run, size_t point)
{
    const tare_metric *time = metric_of(run, point, "time");
    double least_s = INFINITY;

    for (size_t i = 0; i < time->sample_count; i++)
        least_s = fmin(least_s, time->samples[i]);
    return least_s;
}

static inline tare_measure_options options_on(tare_clock *clock, size_t samples)
{
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;

    options.clock = clock;
    options.min_samples = options.max_samples = samples;
    options.warmup = 2;
    return options;
}

#endif
