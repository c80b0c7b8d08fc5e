/* The options that say how long to measure, and the ending that measuring verbs share. */
#ifndef CLI_SAMPLING_H
#define CLI_SAMPLING_H

#include "output.h"
#include "storing.h"

typedef struct sampling_settings {
    long warmup; /* -1 if not given */
    long runs, min_runs, max_runs;
    double max_time_s, precision;
    const char *pin;
} sampling_settings;
#define SAMPLING_SETTINGS_INIT \
    {                          \
        .warmup = -1           \
    }

extern const option_group sampling_options;

/* Exits for bad usage. */
tare_measure_options plan_sampling(const verb *self, const sampling_settings *settings);

/* Fails before a long measurement does, if its result could not be exported or saved. */
int begin_measurement(const output_settings *output, const save_settings *saving);

/* Saves and prints what was measured, and the error if `status` is one. Returns the exit status. */
int finish_measurement(const tare_run *run, tare_status status, const output_settings *output,
                       const save_settings *saving);

#endif
