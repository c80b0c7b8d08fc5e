#include "options/suite.h"

#include "terminal/progress.h"

const option_group suite_options = {
    "Suites",
    (const option_spec[]){
        {"suite", 0, NULL, OPTION_FLAG, offsetof(suite_settings, is_suite),
         "The commands are suites of benchmarks: programs made with Google Benchmark or TARE_MAIN, "
         "Python files, or lines that start pytest."},
        {"results", 0, NULL, OPTION_FLAG, offsetof(suite_settings, prints_results),
         "The commands print results in a format that 'tare import' reads. Each of their "
         "benchmarks and metrics counts."},
        {"filter", 'f', "PATTERN", OPTION_LIST, offsetof(suite_settings, filters), FILTER_HELP},
        {0},
    },
};

static bool is_for_commands(const command_settings *settings)
{
    return settings->setups.count || settings->prepares.count || settings->concludes.count ||
           settings->cleanups.count || settings->parameter_lists.count ||
           settings->parameter_scans.count || settings->shell || settings->no_shell ||
           settings->input || settings->outputs.count || settings->ignore_failure ||
           settings->metrics.count;
}

tare_suite_options plan_suite(const verb *self, suite_settings *settings,
                              const command_settings *commands)
{
    settings->is_suite |= settings->prints_results;
    if (!settings->is_suite && settings->filters.count > 0)
        usage_error(self, "--filter is for --suite and --results");
    if (settings->is_suite && is_for_commands(commands))
        usage_error(
            self,
            "a suite has its own parameters and set-up. Of the options for commands, it takes only "
            "--command-name, --timeout and --show-output");
    return (tare_suite_options){.size = sizeof(tare_suite_options),
                                .filters = settings->filters.words,
                                .timeout_s = commands->timeout_s,
                                .show_output = commands->show_output};
}

tare_suite suite_of(const tare_command *command, const suite_settings *settings)
{
    return (tare_suite){sizeof(tare_suite), command->command, command->name,
                        .prints_results = settings->prints_results};
}

int list_suite(const tare_suite *suite, const tare_suite_options *options)
{
    char *paths, *text = NULL;
    tare_status status = tare_list_suite(&paths, suite, options);

    if (status == TARE_OK)
        status = tare_escape_for_terminal(&text, paths);
    tare_free(paths);
    return deliver(status, &text, NULL);
}

int measure_suite(const tare_suite *suite, const tare_suite_options *options,
                  tare_measure_options sampling, const output_settings *output,
                  const save_settings *saving)
{
    tare_run *run;
    if (begin_measurement(output, saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_status status = tare_run_new(&run);
    sampling.progress = progress_begin(!options->show_output);
    if (status == TARE_OK)
        status = tare_measure_suite(run, suite, options, &sampling);

    int result = finish_measurement(run, status, output, saving);
    if (result == EXIT_DONE && has_failed_point(run))
        result = print_error("a benchmark failed");
    tare_run_free(run);
    return result;
}
