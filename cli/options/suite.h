/* What the verbs that run suites share with a suite's own main. */
#ifndef CLI_OPTIONS_SUITE_H
#define CLI_OPTIONS_SUITE_H

#include "options/commands.h"
#include "options/sampling.h"

typedef struct suite_settings {
    bool is_suite, prints_results, list;
    word_list filters;
} suite_settings;

#define FILTER_HELP                                                                               \
    "Run only benchmarks with this name or these parts in their path, as in deflate, level=6 or " \
    "'in*/size=1024'. May be repeated."

/* --suite, --results and --filter. */
extern const option_group suite_options;

/* Makes --results imply --suite. Takes the timeout and --show-output from `commands`. Exits if that
 * has options that a suite cannot use, or if there are filters and no suite. */
tare_suite_options plan_suite(const verb *self, suite_settings *settings,
                              const command_settings *commands);

tare_suite suite_of(const tare_command *command, const suite_settings *settings);

/* Each returns the exit status. */
int list_suite(const tare_suite *suite, const tare_suite_options *options);
int measure_suite(const tare_suite *suite, const tare_suite_options *options,
                  tare_measure_options sampling, const output_settings *output,
                  const save_settings *saving);

#endif
