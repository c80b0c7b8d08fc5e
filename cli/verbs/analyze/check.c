/* tare check */
#include "options/storing.h"
#include "terminal/output.h"
#include "verbs/analyze/rerun.h"

typedef struct check_settings {
    double threshold, confidence; /* NaN if not given */
    bool strict, history;
    const char *config, *rerun, *branch;
    long window;
} check_settings;

#define AT(member) offsetof(check_settings, member)

static const option_group gate_options = {
    "Gate",
    (const option_spec[]){
        {"threshold", 0, "SHARE", OPTION_FRACTION, AT(threshold),
         "Fail on a real loss of more than SHARE. Default 5%."},
        {"config", 0, "FILE", OPTION_TEXT, AT(config),
         "Read limits by name, aliases and directions from FILE. A store's own is config.json in "
         "its folder."},
        {"strict", 0, NULL, OPTION_FLAG, AT(strict), "Exit with 3 if a result is inconclusive."},
        {"confidence", 0, "SHARE", OPTION_FRACTION, AT(confidence),
         "The confidence that no unchanged benchmark is called changed. Default 95%."},
        {"rerun", 0, "COMMAND", OPTION_TEXT, AT(rerun),
         "Before failing, run this shell command, which prints a result file, and judge the "
         "suspects by that. Their names are in $TARE_SUSPECTS and $TARE_SUSPECTS_REGEX."},
        {"history", 0, NULL, OPTION_FLAG, AT(history),
         "Compare with the history's latest level, even if the store has a baseline."},
        {"branch", 0, "NAME", OPTION_TEXT, AT(branch),
         "Take the history from this branch. Default: the baseline's, else main or master."},
        {"window", 0, "N", OPTION_POSITIVE, AT(window), "Use N runs of history. Default 50."},
        {0},
    },
};

static int failure_status(tare_status status)
{
    if (status != TARE_ERR_WORKLOAD) /* the rerun has said why */
        print_error(tare_last_error());
    return status == TARE_ERR_NOT_FOUND ? EXIT_UNDECIDED : EXIT_ERROR;
}

static int check_file(tare_run **out, word_list words, const store_settings *place,
                      const tare_check_options *options)
{
    tare_run *baseline = NULL, *current = NULL;
    int result = open_run(&baseline, words.words[0], place);

    if (result == EXIT_DONE)
        result = open_run(&current, words.words[1], place);
    if (result == EXIT_DONE) {
        tare_status status = tare_check(out, baseline, current, options);
        result = status == TARE_OK ? EXIT_DONE : failure_status(status);
    }
    tare_run_free(baseline);
    tare_run_free(current);
    return result;
}

static int check_stored(tare_run **out, word_list words, const store_settings *place,
                        const check_settings *settings, const tare_check_options *options)
{
    const char *word = words.count > 0 ? words.words[words.count - 1] : "latest";
    tare_check_scope scope = {.size = sizeof scope,
                              .baseline = words.count == 2 ? words.words[0] : NULL,
                              .against_history = settings->history,
                              .branch = settings->branch,
                              .window = (size_t)settings->window};
    tare_store *store;
    tare_run *current = NULL;
    int result = EXIT_DONE;
    tare_status status = tare_store_open(&store, place->location, NULL);

    if (status == TARE_OK && words.count == 0)
        status = tare_store_load(&current, store, word);
    else if (words.count > 0)
        result = open_run(&current, word, place);
    if (status == TARE_OK && result == EXIT_DONE)
        status = tare_check_store(out, store, current, &scope, options);
    tare_run_free(current);
    tare_store_close(store);
    return result != EXIT_DONE || status == TARE_OK ? result : failure_status(status);
}

static int check_main(int argc, char **argv)
{
    check_settings settings = {.threshold = NAN, .confidence = NAN};
    output_settings output = {0};
    store_settings place = {0};
    word_list words =
        parse_options(&check_verb, (void *[]){&settings, &output, &output, &place}, argc, argv);
    bool baseline_is_file = words.count == 2 && names_file(words.words[0]);
    if (words.count > 2)
        usage_error(&check_verb, "name at most a baseline and a current run");
    if (settings.confidence == 0)
        usage_error(&check_verb, "--confidence must be above zero");
    if (baseline_is_file && (settings.history || settings.branch || settings.window))
        usage_error(&check_verb, "a baseline file has no history: import it and name its id");

    tare_rules *rules = NULL;
    if (check_export(&output) != EXIT_DONE)
        return EXIT_ERROR;
    if (settings.config && tare_rules_load(&rules, settings.config) != TARE_OK)
        return print_error(tare_last_error());
    tare_check_options options = {.size = sizeof options,
                                  .threshold = settings.threshold,
                                  .confidence =
                                      isnan(settings.confidence) ? 0 : settings.confidence,
                                  .strict = settings.strict,
                                  .rules = rules,
                                  .rerun = settings.rerun ? rerun_with_shell : NULL,
                                  .rerun_context = (void *)settings.rerun};

    tare_run *run = NULL;
    int result = baseline_is_file ? check_file(&run, words, &place, &options)
                                  : check_stored(&run, words, &place, &settings, &options);
    if (result == EXIT_DONE)
        result = print_run(run, &output, false);
    if (result == EXIT_DONE)
        result = gate_status(run);
    tare_run_free(run);
    tare_rules_free(rules);
    return result;
}

const verb check_verb = {
    .name = "check",
    .operands = "[[BASELINE] CURRENT]",
    .summary = "Fail if saved results got worse",
    .description =
        "Compares every result of CURRENT (default: latest) with BASELINE. Each is a file in any "
        "format, or a stored run. Without BASELINE it takes the store's, and if there is none, the "
        "level of the history since its last change. A result is worse if its loss is above the "
        "threshold and more than noise explains, allowing for the size of the suite. Exits with 1 "
        "if one is worse, and with 3 if a benchmark vanished or failed, or nothing was compared.",
    .example = "tare check main.json branch.json --threshold 10%",
    .groups = {&gate_options, &output_options, &findings_options, &store_options},
    .main = check_main,
};
