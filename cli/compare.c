/* tare compare */
#include <string.h>

#include "commands.h"
#include "progress.h"
#include "sampling.h"

typedef struct verdict_settings {
    double fail_above, margin, confidence; /* NaN if not given */
    bool strict;
    long seed;
} verdict_settings;

#define AT(member) offsetof(verdict_settings, member)

static const option_group verdict_options = {
    "Verdict",
    (const option_spec[]){
        {"fail-above", 0, "SHARE", OPTION_FRACTION, AT(fail_above),
         "Exit with 1 if a candidate is slower by more than SHARE, as in 2%."},
        {"strict", 0, NULL, OPTION_FLAG, AT(strict),
         "Exit with 3 if a verdict is inconclusive or the gate is undecided."},
        {"margin", 0, "SHARE", OPTION_FRACTION, AT(margin),
         "Settle for 'same' once any difference is known to be under SHARE. Default 1%, or "
         "--fail-above if larger."},
        {"confidence", 0, "SHARE", OPTION_FRACTION, AT(confidence),
         "The confidence of all the intervals together. Default 95%."},
        {"seed", 0, "N", OPTION_POSITIVE, AT(seed), "Fix the random order of the runs."},
        {0},
    },
};

static void plan_verdict(tare_measure_options *options, const verdict_settings *settings)
{
    if (settings->margin == 0 || settings->confidence == 0)
        usage_error(&compare_verb, "--margin and --confidence must be above zero");
    options->gate = !isnan(settings->fail_above);
    options->fail_above = options->gate ? settings->fail_above : 0;
    options->margin = isnan(settings->margin) ? 0 : settings->margin;
    options->confidence = isnan(settings->confidence) ? 0 : settings->confidence;
    options->seed = (uint64_t)settings->seed;
}

static int gate_status(const tare_run *run, bool strict)
{
    const tare_comparison *comparison;
    bool undecided = tare_run_gate(run) == TARE_GATE_UNDECIDED;

    if (tare_run_gate(run) == TARE_GATE_FAILED)
        return EXIT_GATE_FAILED;
    for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++)
        undecided |= comparison->verdict == TARE_VERDICT_INCONCLUSIVE &&
                     strcmp(comparison->metric, "time") == 0;
    return strict && undecided ? EXIT_UNDECIDED : EXIT_DONE;
}

static int compare_main(int argc, char **argv)
{
    verdict_settings verdict = {.fail_above = NAN, .margin = NAN, .confidence = NAN};
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    command_settings commands = {0};
    output_settings output = {0};
    save_settings saving = {0};
    word_list lines = parse_options(
        &compare_verb, (void *[]){&verdict, &sampling, &commands, &output, &saving}, argc, argv);

    command_list list = plan_commands(&compare_verb, &commands, lines, output.json);
    tare_measure_options options = plan_sampling(&compare_verb, &sampling);
    plan_verdict(&options, &verdict);
    if (list.count < 2)
        usage_error(&compare_verb, "name a baseline command and at least one candidate");
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_run *run;
    tare_status status = tare_run_new(&run);
    progress_attach(&options, !list.shows_output);
    if (status == TARE_OK)
        status = tare_compare_commands(run, list.commands, list.count, &options);

    int result = finish_measurement(run, status, &output, &saving);
    if (result == EXIT_DONE)
        result = gate_status(run, verdict.strict);
    tare_run_free(run);
    return result;
}

const verb compare_verb = {
    .name = "compare",
    .operands = "BASELINE CANDIDATE...",
    .summary = "Find out whether one command is slower than another",
    .description = "Runs the commands in rounds, each in a random order, until every CANDIDATE is "
                   "shown to be worse than, better than or the same as BASELINE. If time runs out "
                   "first, the verdict is inconclusive. The default is 10 seconds, or longer for "
                   "slow commands, since a verdict takes at least 8 rounds. Quote each command.",
    .example = "tare compare --fail-above 2% './old data.bin' './new data.bin'",
    .groups = {&verdict_options, &sampling_options, &command_options, &output_options,
               &save_options},
    .main = compare_main,
};
