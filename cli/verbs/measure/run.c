/* tare run */
#include "options/hyperfine.h"
#include "options/metrics.h"
#include "options/suite.h"
#include "terminal/progress.h"

static int run_main(int argc, char **argv)
{
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    command_settings commands = {0};
    suite_settings suites = {0};
    output_settings output = {0};
    hyperfine_settings hyperfine = {0};
    save_settings saving = {0};
    word_list lines = parse_options(
        &run_verb,
        (void *[]){&sampling, &commands, &suites, &output, &hyperfine, &hyperfine, &saving}, argc,
        argv);
    if (lines.count == 0)
        usage_error(&run_verb, "name a command to time");

    plan_hyperfine(&output, &run_verb, &hyperfine);
    command_list list = plan_with_reference(&run_verb, &hyperfine, commands, lines, output.json);
    tare_measure_options options = plan_sampling(&run_verb, &sampling);
    tare_suite_options suite_choices = plan_suite(&run_verb, &suites, &commands);
    plan_metrics(&options, &run_verb, &commands, (word_list){0}, NULL);
    if (suites.is_suite && list.count > 1)
        usage_error(&run_verb, "name one suite; for two, use 'tare compare --suite'");
    if (suites.is_suite) {
        tare_suite suite = suite_of(list.commands, &suites);
        return measure_suite(&suite, &suite_choices, options, &output, &saving);
    }
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_run *run;
    tare_status status = tare_run_new(&run);
    options.progress = progress_begin(!list.shows_output);
    for (size_t i = 0; status == TARE_OK && i < list.count && !stop_signal(); i++)
        status = tare_measure_command(run, &list.commands[i], &options);

    int result = finish_measurement(run, status, &output, &saving);
    if (result == EXIT_DONE)
        result = print_relative_times(run, &hyperfine, &output);
    if (result == EXIT_DONE && (lines.count > 1 || hyperfine.reference) && !output.json &&
        output_style != STYLE_NONE) {
        fflush(stdout);
        fputs("\nThese ran one after another, so drift can pass for a difference. "
              "For a verdict, use 'tare compare'.\n",
              stderr);
    }
    tare_run_free(run);
    return result;
}

const verb run_verb = {
    .name = "run",
    .operands = "COMMAND...",
    .summary = "Time commands",
    .description =
        "Runs each COMMAND repeatedly, and reports its wall time, CPU time and peak memory "
        "as means with 95% intervals. By default it does at least 10 runs, and stops "
        "when the mean is known within 1% or after 3 seconds. Quote each command.",
    .example = "tare run -w 2 -L level 1,6,9 'gzip -{level} -c data.bin'",
    .groups = {&sampling_options, &command_options, &suite_options, &output_options,
               &hyperfine_options, &hyperfine_table_options, &save_options},
    .main = run_main,
};
