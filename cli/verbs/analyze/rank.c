/* tare rank */
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "options/storing.h"
#include "terminal/output.h"

typedef struct rank_settings {
    word_list metrics, lower, higher, labels;
    const char *by, *weights, *scoring, *pareto, *size_tag;
    double confidence; /* NaN if not given */
    bool all_metrics, scaling, json, markdown;
    const char *html_path;
} rank_settings;

#define AT(member) offsetof(rank_settings, member)

static const option_group rank_options = {
    "Ranking",
    (const option_spec[]){
        {"metric", 'm', "NAME", OPTION_LIST, AT(metrics),
         "Rank by NAME. May be repeated. Default time, or else the primary metrics."},
        {"all-metrics", 0, NULL, OPTION_FLAG, AT(all_metrics),
         "Rank by every metric that has a direction."},
        {"lower", 0, "NAME", OPTION_LIST, AT(lower), "Rank by NAME, where lower is better."},
        {"higher", 0, "NAME", OPTION_LIST, AT(higher), "Rank by NAME, where higher is better."},
        {"by", 0, "TAG", OPTION_TEXT, AT(by),
         "The tag that names the contenders in a RUN. Default framework, or else their names."},
        {"label", 0, "NAME", OPTION_LIST, AT(labels), "Name each of several RUNs, in order."},
        {"weights", 0, "NAME=W,...", OPTION_TEXT, AT(weights),
         "Score the contenders over these metrics, as in time=3,peak_rss_bytes=1."},
        {"scoring", 0, "METHOD", OPTION_TEXT, AT(scoring), "geometric (the default) or min-max."},
        {"confidence", 0, "SHARE", OPTION_FRACTION, AT(confidence),
         "That no gap in a ranking is wrongly called clear. Default 95%."},
        {"pareto", 0, "NAME,NAME...", OPTION_TEXT, AT(pareto),
         "Show who is not beaten on all of these metrics at once."},
        {"scaling", 0, NULL, OPTION_FLAG, AT(scaling),
         "Fit how the metric grows with a number in the names or tags, as in sort/1024."},
        {"size", 0, "TAG", OPTION_TEXT, AT(size_tag), "As --scaling, with the size from TAG."},
        {"json", 0, NULL, OPTION_FLAG, AT(json),
         "Print JSON, and nothing else, on standard output."},
        {"markdown", 0, NULL, OPTION_FLAG, AT(markdown), "Print Markdown tables."},
        HTML_OPTION(AT(html_path)),
        {0},
    },
};

typedef struct criteria {
    tare_criterion *items;
    size_t count;
} criteria;

/* Adds it if it is new. */
static tare_criterion *criterion_for(criteria *all, const char *metric)
{
    for (size_t i = 0; i < all->count; i++) {
        if (strcmp(all->items[i].metric, metric) == 0)
            return &all->items[i];
    }
    all->items[all->count] = (tare_criterion)TARE_CRITERION_INIT(metric);
    return &all->items[all->count++];
}

/* The words are copies. NULL has none. */
static word_list split_at_commas(const char *text)
{
    char *rest = text ? arena_printf("%s", text) : NULL;
    word_list list = {arena_allocate(text ? strlen(text) + 1 : 1, sizeof *list.words), 0};

    while (rest)
        list.words[list.count++] = strsep(&rest, ",");
    return list;
}

static void read_weight(criteria *all, const char *word)
{
    const char *equals = strrchr(word, '=');
    char *end = NULL;
    double weight = equals ? strtod(equals + 1, &end) : NAN;

    if (!equals || end == equals + 1 || *end)
        usage_error(&rank_verb, "--weights takes pairs such as time=3, not '%s'", word);
    criterion_for(all, arena_printf("%.*s", (int)(equals - word), word))->weight = weight;
}

static void set_directions(criteria *all, word_list metrics, tare_direction direction)
{
    for (size_t i = 0; i < metrics.count; i++) {
        tare_criterion *criterion = criterion_for(all, metrics.words[i]);
        if (criterion->direction != TARE_DIRECTION_INFO && criterion->direction != direction)
            usage_error(&rank_verb, "'%s' is given both --lower and --higher", criterion->metric);
        criterion->direction = direction;
    }
}

static criteria plan_criteria(const rank_settings *settings)
{
    word_list weights = split_at_commas(settings->weights);
    word_list pareto = split_at_commas(settings->pareto);
    size_t most = settings->metrics.count + weights.count + pareto.count + settings->lower.count +
                  settings->higher.count;
    criteria all = {arena_allocate(most + 1, sizeof *all.items), 0};

    for (size_t i = 0; i < settings->metrics.count; i++)
        criterion_for(&all, settings->metrics.words[i]);
    for (size_t i = 0; i < weights.count; i++)
        read_weight(&all, weights.words[i]);
    for (size_t i = 0; i < pareto.count; i++)
        criterion_for(&all, pareto.words[i]);
    set_directions(&all, settings->lower, TARE_DIRECTION_LOWER);
    set_directions(&all, settings->higher, TARE_DIRECTION_HIGHER);
    return all;
}

static tare_rank_options plan_ranking(const rank_settings *settings, word_list words)
{
    bool min_max = settings->scoring && strcmp(settings->scoring, "min-max") == 0;
    criteria all = plan_criteria(settings);

    if (words.count == 0)
        usage_error(&rank_verb, "name at least one run to rank");
    if (settings->labels.count > 0 && settings->labels.count != words.count)
        usage_error(&rank_verb, "give a --label for each of the %zu runs", words.count);
    if (settings->scoring && !min_max && strcmp(settings->scoring, "geometric") != 0)
        usage_error(&rank_verb, "--scoring is geometric or min-max, not '%s'", settings->scoring);
    if (settings->confidence == 0)
        usage_error(&rank_verb, "--confidence must be above zero");
    if (settings->json && settings->markdown)
        usage_error(&rank_verb, "choose --json or --markdown");
    return (tare_rank_options){.size = sizeof(tare_rank_options),
                               .labels = settings->labels.count > 0 ? settings->labels.words
                                                                    : words.words,
                               .by = settings->by,
                               .criteria = all.items,
                               .criterion_count = all.count,
                               .all_metrics = settings->all_metrics,
                               .scoring = min_max ? TARE_SCORING_MIN_MAX : TARE_SCORING_GEOMETRIC,
                               .confidence = isnan(settings->confidence) ? 0 : settings->confidence,
                               .pareto = settings->pareto != NULL,
                               .scaling = settings->scaling || settings->size_tag,
                               .size_tag = settings->size_tag};
}

static int print_standings(const tare_standings *standings, const rank_settings *settings)
{
    tare_report_options view = {.size = sizeof view,
                                .color = wants_color(stdout),
                                .omit_warnings = !settings->markdown,
                                .markdown = settings->markdown};
    char *text;

    if (deliver(settings->json ? tare_standings_to_json(&text, standings)
                               : tare_report_standings(&text, standings, &view),
                &text, NULL) != EXIT_DONE)
        return EXIT_ERROR;
    for (size_t i = 0; tare_standings_warning_at(standings, i); i++)
        print_warning(tare_standings_warning_at(standings, i));
    return EXIT_DONE;
}

static bool has_results(const tare_standings *standings)
{
    const tare_ranking *ranking;

    for (size_t i = 0; (ranking = tare_standings_ranking_at(standings, i)); i++) {
        if (tare_ranking_entry_at(ranking, 0)->rank > 0)
            return true;
    }
    return tare_standings_curve_at(standings, 0);
}

static int print_refusal(const char *message)
{
    bool needs_direction = strstr(message, "give its direction");

    return print_error(arena_printf("%s%s", message,
                                    needs_direction ? " with --lower NAME or --higher NAME" : ""));
}

static int rank_runs(const tare_run *const *runs, size_t count, const tare_rank_options *options,
                     const rank_settings *settings)
{
    tare_standings *standings;
    if (tare_rank(&standings, runs, count, options) != TARE_OK)
        return print_refusal(tare_last_error());

    tare_html_options page = {.size = sizeof page, .standings = standings};
    char *text;
    int result = print_standings(standings, settings);
    if (settings->html_path)
        result |= deliver(tare_report_html(&text, count == 1 ? *runs : NULL, &page), &text,
                          settings->html_path);
    for (size_t i = 0; i < count; i++)
        print_warnings(runs[i]);
    if (result == EXIT_DONE && !has_results(standings)) {
        print_warning("there is no value to rank");
        result = EXIT_UNDECIDED;
    }
    tare_standings_free(standings);
    return result;
}

static int rank_main(int argc, char **argv)
{
    rank_settings settings = {.confidence = NAN};
    store_settings store = {0};
    word_list words = parse_options(&rank_verb, (void *[]){&settings, &store}, argc, argv);
    tare_rank_options options = plan_ranking(&settings, words);
    tare_run **runs = arena_allocate(words.count, sizeof(tare_run *));
    int result = EXIT_DONE;

    for (size_t i = 0; result == EXIT_DONE && i < words.count; i++)
        result = open_run(&runs[i], words.words[i], &store);
    if (result == EXIT_DONE)
        result = rank_runs((const tare_run *const *)runs, words.count, &options, &settings);
    for (size_t i = 0; i < words.count; i++)
        tare_run_free(runs[i]);
    return result;
}

const verb rank_verb = {
    .name = "rank",
    .operands = "RUN...",
    .summary = "Rank contenders, with gaps within noise marked as ties",
    .description = "Ranks the contenders at each benchmark, and overall. They are the RUNs if "
                   "there are several, or else the values of a tag, or else the names within a "
                   "scenario. What failed or is missing is listed without a rank, and the exit "
                   "status is 3 if that leaves nothing.",
    .example = "tare rank results.json --metric throughput --by framework",
    .groups = {&rank_options, &store_options},
    .main = rank_main,
};
