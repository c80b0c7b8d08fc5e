/* tare history */
#include <string.h>

#include "arena.h"
#include "options/storing.h"
#include "terminal/output.h"

enum {
    LATEST_RUNS = 5
};

typedef struct history_settings {
    const char *pattern, *metric, *html_path;
    long min_size;
    bool all_runs, json, markdown;
} history_settings;

#define AT(member) offsetof(history_settings, member)

static const option_group history_options = {
    "What to show",
    (const option_spec[]){
        {"name", 'n', "PATTERN", OPTION_TEXT, AT(pattern),
         "Only benchmarks with such a name. * stands for any text, and ? for any character."},
        {"metric", 'm', "NAME", OPTION_TEXT, AT(metric), "Only this metric."},
        {"min-size", 0, "N", OPTION_POSITIVE, AT(min_size),
         "The fewest values that make a level; anything shorter is an outlier. Default 3."},
        {"runs", 0, NULL, OPTION_FLAG, AT(all_runs), "List every run, not only the latest five."},
        {"json", 0, NULL, OPTION_FLAG, AT(json),
         "Print JSON, and nothing else, on standard output."},
        {"markdown", 0, NULL, OPTION_FLAG, AT(markdown), "Print Markdown."},
        HTML_OPTION(AT(html_path)),
        {0},
    },
};

static int print_history(const tare_history *history, const tare_history_view *view,
                         const history_settings *settings)
{
    tare_html_options page = {.size = sizeof page, .history = history, .view = view};
    char *text;
    int result = deliver(
        (settings->json ? tare_history_to_json : tare_history_to_text)(&text, history, view), &text,
        NULL);

    if (result == EXIT_DONE && settings->html_path)
        result = deliver(tare_report_html(&text, NULL, &page), &text, settings->html_path);
    return result;
}

static int show_store(const store_settings *where, tare_query query, tare_history_view view,
                      const history_settings *settings)
{
    tare_history *history = NULL;
    tare_store *store;
    if (open_store(&store, where) != EXIT_DONE)
        return EXIT_ERROR;

    query.pattern = view.pattern;
    query.metric = view.metric;
    tare_status status = tare_store_history(&history, store, &query);
    if (status == TARE_OK)
        status = tare_store_baselines(&view.baselines, store);
    int result = EXIT_ERROR;
    if (status != TARE_OK)
        print_error(tare_last_error());
    else if (!tare_history_run_at(history, 0) && (query.branch || query.machine || query.tags[0]))
        print_error("no stored run matches");
    else
        result = print_history(history, &view, settings);
    tare_history_free(history);
    tare_store_close(store);
    return result;
}

static tare_status load_one(tare_history **out, const char *path)
{
    char *warnings = NULL, *rest;
    tare_status status = tare_history_load_with(out, &warnings, path, NULL);

    for (char *line = warnings ? strtok_r(warnings, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        print_warning(line);
    tare_free(warnings);
    return status;
}

static bool could_be_series(const tare_run *run)
{
    const char *format = tare_map_get(tare_run_metadata(run), "source_format");
    const tare_metric *metric = tare_point_metric(tare_run_point_at(run, 0), "value");

    return format && strcmp(format, "csv") == 0 && tare_run_point_count(run) == 1 && metric &&
           metric->sample_count > 1;
}

static tare_status add_found(void *history, const tare_found_run *found)
{
    if (found->error) {
        print_warning(found->error);
        return TARE_OK;
    }
    for (size_t i = 0; tare_run_warning_at(found->run, i); i++)
        print_warning(arena_printf("%s: %s", found->path, tare_run_warning_at(found->run, i)));
    if (could_be_series(found->run))
        print_warning(arena_printf("%s: its rows were read as samples of one run; to see them as a "
                                   "series, name this file alone",
                                   found->path));
    return tare_history_add_run(history, found->run);
}

/* In the order given, since many formats record no date and a checkout resets those of files. */
static tare_status load_several(tare_history **out, word_list files)
{
    tare_status status = tare_history_new(out);

    for (size_t i = 0; status == TARE_OK && i < files.count; i++)
        status = tare_runs_load(path_of(files.words[i]), NULL, add_found, *out);
    return status;
}

static int show_files(word_list files, tare_history_view view, const history_settings *settings)
{
    tare_history *history;
    tare_status status = files.count == 1 ? load_one(&history, path_of(files.words[0]))
                                          : load_several(&history, files);
    int result = status == TARE_OK ? print_history(history, &view, settings)
                                   : print_error(tare_last_error());

    tare_history_free(history);
    return result;
}

static int history_main(int argc, char **argv)
{
    history_settings settings = {0};
    query_settings chosen = {0};
    store_settings store = {0};
    word_list files =
        parse_options(&history_verb, (void *[]){&settings, &chosen, &store}, argc, argv);
    if (settings.json && settings.markdown)
        usage_error(&history_verb, "choose one of --json and --markdown");
    if (files.count && (chosen.branch || chosen.machine || chosen.tags.count))
        usage_error(&history_verb,
                    "--branch, --machine and --tag choose stored runs: import the files first");

    tare_change_options changes = {.size = sizeof changes, .min_size = (size_t)settings.min_size};
    tare_history_view view = {.size = sizeof view,
                              .pattern = settings.pattern,
                              .metric = settings.metric,
                              .last = (size_t)chosen.last,
                              .changes = &changes,
                              .listed_runs = settings.all_runs ? SIZE_MAX : LATEST_RUNS,
                              .color = wants_color(stdout),
                              .markdown = settings.markdown};
    if (files.count)
        return show_files(files, view, &settings);
    return show_store(&store, plan_query(&history_verb, &chosen), view, &settings);
}

const verb history_verb = {
    .name = "history",
    .operands = "[FILE...]",
    .summary = "Show trends over time, and where they changed",
    .description =
        "Lists the latest stored runs, draws a trend for each benchmark and metric, and finds "
        "where each moved to a new level, with the commits to look at. Spikes, slow drift and "
        "patterns that repeat are not changes. Instead of the store it reads a table with a row "
        "for each point in time, such as a CSV of index,value, a folder of results, or several "
        "result files, oldest first.",
    .example = "tare history --branch main --name 'decode*' --metric time",
    .groups = {&history_options, &query_options, &store_options},
    .main = history_main,
};
