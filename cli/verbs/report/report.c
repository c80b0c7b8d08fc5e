/* tare report */
#include <string.h>
#include <sys/stat.h>

#include "options/storing.h"
#include "terminal/output.h"

typedef struct report_settings {
    const char *path, *title, *pattern, *metric;
} report_settings;

#define AT(member) offsetof(report_settings, member)

static const option_group page_options = {
    "Page",
    (const option_spec[]){
        {"output", 'o', "FILE", OPTION_EXPORT, AT(path),
         "Write it to FILE, or - for standard output. Default tare-report.html."},
        {"title", 0, "TEXT", OPTION_TEXT, AT(title), "Give it this title."},
        {"name", 'n', "PATTERN", OPTION_TEXT, AT(pattern),
         "Of a store, draw only the history of benchmarks with such a name."},
        {"metric", 'm', "NAME", OPTION_TEXT, AT(metric),
         "Of a store, draw only the history of this metric."},
        {0},
    },
};

static int write_page(const tare_run *run, const tare_html_options *options, const char *path)
{
    bool is_printed = strcmp(path, "-") == 0;
    char *page;
    int result = deliver(tare_report_html(&page, run, options), &page, path);

    if (result == EXIT_DONE && !is_printed)
        fprintf(stderr, "Wrote %s.\n", shown(path));
    return result;
}

static int report_runs(word_list words, const store_settings *place, tare_html_options options,
                       const char *path)
{
    tare_run *runs[2] = {NULL, NULL};
    int result = EXIT_DONE;

    for (size_t i = 0; i < words.count && result == EXIT_DONE; i++)
        result = open_run(&runs[i], words.words[i], place);
    options.baseline = words.count == 2 ? runs[0] : NULL;
    if (result == EXIT_DONE)
        result = write_page(runs[words.count - 1], &options, path);
    tare_run_free(runs[0]);
    tare_run_free(runs[1]);
    return result;
}

/* The history, and in detail the latest Run that matches. */
static int report_store(tare_store *store, const tare_query *query, tare_html_options options,
                        const char *path)
{
    const tare_run_info *info, *last = NULL;
    tare_history *history = NULL;
    tare_run *latest = NULL;
    int result = exit_for(tare_store_history(&history, store, query));

    for (size_t i = 0; history && (info = tare_history_run_at(history, i)); i++)
        last = info;
    if (result == EXIT_DONE)
        result = last ? exit_for(tare_store_load_id(&latest, store, last->id))
                      : print_error("no stored run matches");
    options.history = history;
    if (result == EXIT_DONE)
        result = write_page(latest, &options, path);
    tare_run_free(latest);
    tare_history_free(history);
    return result;
}

static bool names_store(const char *word)
{
    struct stat facts;

    return strstr(word, "://") ||
           (names_file(word) && stat(word, &facts) == 0 && S_ISDIR(facts.st_mode));
}

static int report_main(int argc, char **argv)
{
    report_settings settings = {.path = "tare-report.html"};
    query_settings choice = {0};
    store_settings place = {0};
    word_list words =
        parse_options(&report_verb, (void *[]){&settings, &choice, &place}, argc, argv);
    tare_html_options options = {.size = sizeof options, .title = settings.title};
    tare_query query = plan_query(&report_verb, &choice);

    query.pattern = settings.pattern;
    query.metric = settings.metric;
    if (words.count == 1 && names_store(words.words[0]))
        place.location = words.words[--words.count];
    if (words.count > 2)
        usage_error(&report_verb, "name at most a baseline and a current run");
    if (words.count > 0 && (query.branch || query.machine || query.last || *query.tags ||
                            query.pattern || query.metric))
        usage_error(&report_verb, "name runs, or else choose stored ones with options");
    if (words.count > 0)
        return report_runs(words, &place, options, settings.path);

    tare_store *store;
    int result = open_store(&store, &place);
    if (result == EXIT_DONE)
        result = report_store(store, &query, options, settings.path);
    tare_store_close(store);
    return result;
}

const verb report_verb = {
    .name = "report",
    .operands = "[[BASELINE] RUN]",
    .summary = "Write a page with charts, from a run, two runs or the store",
    .description =
        "Writes one HTML file that needs no network and no server. It leads with the answer, and "
        "draws whatever RUN holds. With BASELINE it begins with the verdicts of 'tare check'. "
        "Without a run it shows the store's history and its latest run.",
    .example = "tare report main.json branch.json -o report.html",
    .groups = {&page_options, &query_options, &store_options},
    .main = report_main,
};
