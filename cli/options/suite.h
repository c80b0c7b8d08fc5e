/* What the verbs that run suites share with a suite's own main. */
#ifndef CLI_OPTIONS_SUITE_H
#define CLI_OPTIONS_SUITE_H

#include "options/commands.h"
#include "options/sampling.h"

typedef struct suite_settings {
    bool is_suite, list;
    word_list filters;
} suite_settings;

#define FILTER_HELP                                                                               \
    "Run only benchmarks with this name or these parts in their path, as in deflate, level=6 or " \
    "'in*/size=1024'. May be repeated."

/* --suite and --filter. */
extern const option_group suite_options;

/* Takes the timeout and --show-output from `commands`. Exits if that has options that a suite
 * cannot use, or if there are filters and no suite. */
tare_suite_options plan_suite(const verb *self, const suite_settings *settings,
                              const command_settings *commands);

/* Each returns the exit status. */
int list_suite(const tare_suite *suite, const tare_suite_options *options);
int measure_suite(const tare_suite *suite, const tare_suite_options *options,
                  tare_measure_options sampling, const output_settings *output,
                  const save_settings *saving);

#endif
