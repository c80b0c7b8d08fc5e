/* tare bisect */
#include "options/checkouts.h"
#include "options/metrics.h"
#include "options/suite.h"
#include "terminal/output.h"
#include "terminal/progress.h"

typedef struct bisect_settings {
    word_list thresholds;
    bool together, explain;
} bisect_settings;

static const option_group bisect_options = {
    "Bisecting",
    (const option_spec[]){
        {"threshold", 0, "SHARE", OPTION_LIST, offsetof(bisect_settings, thresholds),
         "Go on only if BAD is worse by more than SHARE. Default: any real loss, or 1% for a "
         "suite. As METRIC=SHARE, follow peak_rss_bytes, cpu_time or a --read-metric."},
        TOGETHER_OPTION(offsetof(bisect_settings, together)),
        EXPLAIN_OPTION(offsetof(bisect_settings, explain)),
        {0},
    },
};

static const option_group bisect_output_options = {
    "Output",
    (const option_spec[]){
        {"json", 0, NULL, OPTION_FLAG, offsetof(output_settings, json),
         "Print JSON, and nothing else, on standard output."},
        HTML_OPTION(offsetof(output_settings, html_path)),
        {0},
    },
};

static void show_step(void *context, const char *line)
{
    (void)context;
    progress_erase();
    fprintf(stderr, "%s\n", line);
}

static int search(const char *good, const char *bad, const tare_bisect_options *options,
                  const output_settings *output)
{
    tare_report_options view = {.size = sizeof view, .color = wants_color(stdout)};
    tare_bisection *bisection;
    char *text = NULL;

    tare_status status = tare_bisect(&bisection, good, bad, options);
    progress_erase();
    if (status == TARE_ERR_INTERRUPTED)
        return EXIT_SIGNAL_BASE + stop_signal();
    if (status == TARE_OK)
        status = output->json ? tare_bisection_to_json(&text, bisection)
                              : tare_report_bisection(&text, bisection, &view);

    fputs(status == TARE_OK && !output->json ? "\n" : "", stderr);
    int result = deliver(status, &text, NULL);
    tare_html_options page = {.size = sizeof page, .bisection = bisection};
    if (result == EXIT_DONE && output->html_path)
        result = deliver(tare_report_html(&text, NULL, &page), &text, output->html_path);
    const tare_bisection_info *info = tare_bisection_get_info(bisection);
    if (result == EXIT_DONE &&
        (info->outcome == TARE_BISECT_NO_LOSS || info->outcome == TARE_BISECT_UNSURE))
        result = EXIT_UNDECIDED;
    tare_bisection_free(bisection);
    return result;
}

static int bisect_main(int argc, char **argv)
{
    bisect_settings own = {0};
    checkout_settings checkouts = {0};
    suite_settings suites = {0};
    sampling_settings sampling = SAMPLING_SETTINGS_INIT;
    command_settings commands = {0};
    output_settings output = {0};
    word_list words = parse_options(
        &bisect_verb, (void *[]){&own, &checkouts, &suites, &sampling, &commands, &output}, argc,
        argv);
    if (words.count != 3)
        usage_error(&bisect_verb,
                    "name a good revision, a bad one, and one quoted command or --suite");

    tare_suite_options suite_choices = plan_suite(&bisect_verb, &suites, &commands);
    command_list list =
        plan_commands(&bisect_verb, &commands, (word_list){&words.words[2], 1}, true);
    tare_measure_options measuring = plan_sampling(&bisect_verb, &sampling);
    if (list.count != 1)
        usage_error(&bisect_verb,
                    "a bisection follows one command, so give each parameter one value");
    if (check_export(&output) != EXIT_DONE)
        return EXIT_ERROR;
    plan_metrics(&measuring, &bisect_verb, &commands, own.thresholds, "threshold");
    measuring.together = own.together;
    measuring.explain = own.explain;
    measuring.progress = progress_begin(!list.shows_output);

    tare_suite suite = suite_of(list.commands, &suites);
    tare_checkout_options checkout =
        plan_checkouts(&checkouts, list.shows_output, measuring.progress);
    tare_bisect_options options = {.size = sizeof options,
                                   .checkout = &checkout,
                                   .command = suites.is_suite ? NULL : list.commands,
                                   .suite = suites.is_suite ? &suite : NULL,
                                   .suite_options = &suite_choices,
                                   .sampling = &measuring,
                                   .on_step = show_step};
    return search(words.words[0], words.words[1], &options, &output);
}

const verb bisect_verb = {
    .name = "bisect",
    .operands = "GOOD BAD COMMAND",
    .summary = "Find the commit that made it slower",
    .description =
        "Confirms that COMMAND is slower at the git revision BAD than at GOOD, then searches the "
        "first parents between them, with a paired comparison at each step. It names the commit "
        "and its effect, or says that the loss was gradual. Of a suite it follows the benchmark "
        "that lost most. Commits are built in temporary folders, so your checkout is not touched, "
        "and one that does not build is skipped. "
        "Exits with 3 if the ends do not differ, or if noise leaves it unsure.",
    .example = "tare bisect v1.2 main --build 'make bench' --suite ./bench",
    .groups = {&bisect_options, &checkout_options, &suite_options, &sampling_options,
               &command_options, &bisect_output_options},
    .main = bisect_main,
};
