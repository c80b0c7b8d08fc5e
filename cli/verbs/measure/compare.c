/* tare compare */
#include "options/checkouts.h"
#include "options/hyperfine.h"
#include "options/metrics.h"
#include "options/suite.h"
#include "terminal/progress.h"

typedef struct verdict_settings {
    word_list fail_above;
    const char *config;
    double margin, confidence; /* NaN if not given */
    bool strict, together, explain;
    long seed;
} verdict_settings;

#define AT(member) offsetof(verdict_settings, member)

static const option_group verdict_options = {
    "Verdict",
    (const option_spec[]){
        {"fail-above", 0, "SHARE", OPTION_LIST, AT(fail_above),
         "Exit with 1 if a candidate is slower by more than SHARE, as in 2%. For suites the "
         "default is 1%. Repeat it as METRIC=SHARE to gate peak_rss_bytes, cpu_time or a "
         "--read-metric."},
        {"threshold", 0, "SHARE", OPTION_LIST, AT(fail_above),
         "The same, as 'tare check' spells it."},
        {"config", 0, "FILE", OPTION_TEXT, AT(config),
         "Read limits by name, aliases and directions from FILE, such as tare.json."},
        {"strict", 0, NULL, OPTION_FLAG, AT(strict),
         "Exit with 3 if the gate is undecided or, without a gate, a verdict is inconclusive."},
        TOGETHER_OPTION(AT(together)),
        EXPLAIN_OPTION(AT(explain)),
        {"margin", 0, "SHARE", OPTION_FRACTION, AT(margin),
         "Settle for 'same' once any difference is known to be under SHARE. Default 1%, or "
         "--fail-above if larger; for suites twice that."},
        {"confidence", 0, "SHARE", OPTION_FRACTION, AT(confidence),
         "The confidence of all the intervals together. Default 95%."},
        {"seed", 0, "N", OPTION_POSITIVE, AT(seed), "Fix the random order of the runs."},
        {0},
    },
};

static const option_group git_options = {
    "Git",
    (const option_spec[]){
        {"git", 'g', "REVISION", OPTION_LIST, 0,
         "Compare one command at REVISION with the same in the working copy. A..B compares two "
         "commits, and main... takes the merge base with main. Both run in temporary folders, "
         "without the files that git ignores."},
        {0},
    },
};

typedef struct compare_request {
    word_list revisions;
    checkout_settings checkouts;
    command_list list;
    suite_settings suites;
    tare_suite_options suite_options;
    tare_measure_options options;
} compare_request;

static void plan_verdict(tare_measure_options *options, const verdict_settings *settings)
{
    if (settings->margin == 0 || settings->confidence == 0)
        usage_error(&compare_verb, "--margin and --confidence must be above zero");
    options->margin = isnan(settings->margin) ? 0 : settings->margin;
    options->confidence = isnan(settings->confidence) ? 0 : settings->confidence;
    options->together = settings->together;
    options->explain = settings->explain;
    options->seed = (uint64_t)settings->seed;
}

static int verdict_status(const tare_run *run, bool strict)
{
    const tare_comparison *each;
    tare_gate gate = tare_run_gate(run);

    if (gate == TARE_GATE_FAILED || gate == TARE_GATE_PASSED)
        return gate_status(run);
    for (size_t i = 0; (each = tare_run_comparison_at(run, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, each->metric);
        bool is_primary = def && def->priority == TARE_PRIORITY_PRIMARY;
        bool is_refused = each->verdict == TARE_VERDICT_INCOMPARABLE;
        bool is_open = each->gate == TARE_GATE_UNDECIDED ||
                       (gate == TARE_GATE_NONE && is_primary &&
                        (each->verdict == TARE_VERDICT_INCONCLUSIVE || is_refused));
        if (is_open && (strict || each->severity != TARE_SEVERITY_NONE ||
                        (is_refused && gate != TARE_GATE_NONE)))
            return EXIT_UNDECIDED;
    }
    return EXIT_DONE;
}

static void plan_sides(compare_request *asked)
{
    command_list *list = &asked->list;

    if (asked->revisions.count > 1)
        usage_error(&compare_verb, "--git is given twice: for two commits, write --git %s..%s",
                    asked->revisions.words[0], asked->revisions.words[1]);
    if (checkout_option_given(&asked->checkouts) && !asked->revisions.count)
        usage_error(&compare_verb, "--%s goes with --git%s",
                    checkout_option_given(&asked->checkouts),
                    asked->checkouts.build ? "; otherwise use --setup" : "");
    if (asked->revisions.count && list->count != 1)
        usage_error(&compare_verb, "with --git, name one command, in quotes");
    if (asked->revisions.count)
        return;
    if (asked->suites.is_suite && list->count != 2)
        usage_error(&compare_verb, "name the old suite and the new one");
    if (list->count < 2)
        usage_error(&compare_verb, "name a baseline command and at least one candidate");
}

static tare_status compare(tare_run *run, const compare_request *asked)
{
    const tare_command *sides = asked->list.commands;
    tare_suite first = suite_of(sides, &asked->suites);
    tare_suite last = suite_of(sides + asked->list.count - 1, &asked->suites);
    tare_checkout_options checkout =
        plan_checkouts(&asked->checkouts, asked->list.shows_output, asked->options.progress);
    tare_revision_options versions = {sizeof versions,
                                      &checkout,
                                      asked->suites.is_suite ? NULL : sides,
                                      asked->suites.is_suite ? &first : NULL,
                                      &asked->suite_options,
                                      &asked->options};

    if (asked->revisions.count)
        return tare_compare_revision(run, asked->revisions.words[0], &versions);
    if (asked->suites.is_suite)
        return tare_compare_suites(run, &first, &last, &asked->suite_options, &asked->options);
    return tare_compare_commands(run, sides, asked->list.count, &asked->options);
}

static int compare_main(int argc, char **argv)
{
    verdict_settings verdict = {.margin = NAN, .confidence = NAN};
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    command_settings commands = {0};
    output_settings output = {0};
    hyperfine_settings hyperfine = {0};
    save_settings saving = {0};
    compare_request asked = {0};
    word_list lines =
        parse_options(&compare_verb,
                      (void *[]){&verdict, &asked.revisions, &asked.checkouts, &asked.suites,
                                 &sampling, &commands, &output, &output, &hyperfine, &saving},
                      argc, argv);

    asked.suite_options = plan_suite(&compare_verb, &asked.suites, &commands);
    asked.suite_options.strict = verdict.strict;
    plan_hyperfine(&output, &compare_verb, &hyperfine);
    asked.list = plan_with_reference(&compare_verb, &hyperfine, commands, lines,
                                     output.json || output.markdown);
    asked.options = plan_sampling(&compare_verb, &sampling);
    plan_verdict(&asked.options, &verdict);
    plan_metrics(&asked.options, &compare_verb, &commands, verdict.fail_above, "fail-above");
    plan_sides(&asked);
    if (output.junit_path && !asked.suites.is_suite && verdict.fail_above.count == 0 &&
        !verdict.config)
        usage_error(&compare_verb, "--export-junit needs a gate: give --fail-above");
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_rules *rules = NULL;
    if (verdict.config && tare_rules_load(&rules, verdict.config) != TARE_OK)
        return print_error(tare_last_error());

    tare_run *run;
    tare_status status = tare_run_new(&run);
    asked.options.rules = rules;
    asked.options.progress = progress_begin(!asked.list.shows_output);
    if (status == TARE_OK)
        status = compare(run, &asked);

    int result = finish_measurement(run, status, &output, &saving);
    if (result == EXIT_DONE)
        result = asked.suites.is_suite ? gate_status(run) : verdict_status(run, verdict.strict);
    tare_run_free(run);
    tare_rules_free(rules);
    return result;
}

const verb compare_verb = {
    .name = "compare",
    .operands = "BASELINE CANDIDATE...",
    .summary = "Find out whether a command, a suite or a branch is slower",
    .description =
        "Runs the commands in rounds, each in a random order, until every CANDIDATE is "
        "shown to be worse than, better than or the same as BASELINE. If time runs out "
        "first, the verdict is inconclusive. The default is 10 seconds, or longer for "
        "slow commands, since a verdict takes at least 8 rounds. Quote each command. Two suites "
        "are compared benchmark by benchmark, with the output and the exit status of 'tare check'.",
    .example = "tare compare --fail-above 2% './old data.bin' './new data.bin'",
    .groups = {&verdict_options, &git_options, &checkout_options, &suite_options, &sampling_options,
               &command_options, &output_options, &findings_options, &hyperfine_options,
               &save_options},
    .main = compare_main,
};
