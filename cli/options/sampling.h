/* The options that say how long to measure, and saving and printing the result. */
#ifndef CLI_OPTIONS_SAMPLING_H
#define CLI_OPTIONS_SAMPLING_H

#include "options/storing.h"
#include "terminal/output.h"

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

#define EXPLAIN_OPTION(offset)                                                                    \
    {                                                                                             \
        "explain", 0, NULL, OPTION_FLAG, offset,                                                  \
            "Then profile both sides in pairs, and name the functions that are shown to differ. " \
            "That takes up to a minute more, or --max-time again."                                \
    }

/* Exits for bad usage. */
tare_measure_options plan_sampling(const verb *self, const sampling_settings *settings);

bool has_failed_point(const tare_run *run);

/* Fails before a long measurement does, if its result could not be exported or saved. An
 * unreachable server may come back, so that only warns. */
int begin_measurement(const output_settings *output, const save_settings *saving);

/* Returns why the Run could not be saved and which file has it instead, or NULL. */
const char *save_run(const tare_run *run, const store_settings *settings);
/* Prints that the Run was saved, or else `unsaved`. Returns the exit status. */
int report_saving(const tare_run *run, const char *unsaved);

/* Saves and prints what was measured, and the error if `status` is one. Returns the exit status. */
int finish_measurement(const tare_run *run, tare_status status, const output_settings *output,
                       const save_settings *saving);

#endif
