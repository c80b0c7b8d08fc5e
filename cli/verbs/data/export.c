/* tare export */
#include <string.h>

#include "options/storing.h"
#include "terminal/output.h"

typedef enum export_format {
    AS_JSON,
    AS_CSV,
    AS_MARKDOWN
} export_format;

typedef struct export_settings {
    const char *format;
    bool json;
} export_settings;

static const option_group export_options = {
    "Output",
    (const option_spec[]){
        {"format", 'f', "FORMAT", OPTION_TEXT, offsetof(export_settings, format),
         "json (the default), csv or markdown."},
        {"json", 0, NULL, OPTION_FLAG, offsetof(export_settings, json),
         "Print one JSON document: the Run, or an array of them in place of lines."},
        {0},
    },
};

static export_format plan_format(const export_settings *settings)
{
    if (!settings->format || strcmp(settings->format, "json") == 0)
        return AS_JSON;
    if (settings->json)
        usage_error(&export_verb, "--json cannot be combined with --format %s", settings->format);
    if (strcmp(settings->format, "csv") == 0)
        return AS_CSV;
    if (strcmp(settings->format, "markdown") == 0 || strcmp(settings->format, "md") == 0)
        return AS_MARKDOWN;
    usage_error(&export_verb, "--format takes json, csv or markdown, not '%s'", settings->format);
}

/* Releases the Run. */
static tare_status print_as(export_format format, tare_run *run, bool is_first)
{
    char *text;
    tare_status status = format == AS_JSON  ? tare_run_to_json(&text, run)
                         : format == AS_CSV ? tare_run_to_csv(&text, run, is_first)
                                            : tare_run_to_markdown(&text, run);

    if (status == TARE_OK)
        printf("%s%s", format == AS_MARKDOWN && !is_first ? "\n" : "", text);
    tare_free(text);
    tare_run_free(run);
    return status;
}

static tare_status print_tables(tare_store *store, const tare_query *query, export_format format)
{
    const tare_run_summary *summary;
    tare_listing *listing;
    tare_run *run;
    tare_status status = tare_store_list(&listing, store, query);

    for (size_t i = 0; status == TARE_OK && (summary = tare_listing_at(listing, i)); i++) {
        status = tare_store_load_id(&run, store, summary->id);
        if (status == TARE_OK)
            status = print_as(format, run, i == 0);
    }
    tare_listing_free(listing);
    return status;
}

static tare_status print_line(void *context, const char *line)
{
    (void)context;
    fputs(line, stdout);
    return TARE_OK;
}

static tare_status print_item(void *count, const char *line)
{
    fputs((*(size_t *)count)++ == 0 ? "[\n" : ",", stdout);
    return print_line(NULL, line);
}

static tare_status print_array(tare_store *store, const tare_query *query)
{
    size_t count = 0;
    tare_status status = tare_store_export(store, query, print_item, &count);

    if (status == TARE_OK)
        puts(count == 0 ? "[]" : "]");
    return status;
}

static int export_store(const store_settings *where, const tare_query *query, export_format format,
                        bool as_array)
{
    tare_store *store;
    if (open_store(&store, where) != EXIT_DONE)
        return EXIT_ERROR;

    tare_status status = format != AS_JSON ? print_tables(store, query, format)
                         : as_array        ? print_array(store, query)
                                           : tare_store_export(store, query, print_line, NULL);
    tare_store_close(store);
    return exit_for(status);
}

static int export_main(int argc, char **argv)
{
    export_settings settings = {0};
    query_settings choice = {0};
    store_settings where = {0};
    word_list words =
        parse_options(&export_verb, (void *[]){&settings, &choice, &where}, argc, argv);
    export_format format = plan_format(&settings);
    tare_query query = plan_query(&export_verb, &choice);
    if (words.count == 0)
        return export_store(&where, &query, format, settings.json);
    if (words.count > 1 || query.branch || query.machine || query.last || *query.tags)
        usage_error(&export_verb, "name one run, or else choose stored runs with options");

    tare_run *run;
    if (open_run(&run, words.words[0], &where) != EXIT_DONE)
        return EXIT_ERROR;
    print_warnings(run);
    return exit_for(print_as(format, run, true));
}

const verb export_verb = {
    .name = "export",
    .operands = "[RUN]",
    .summary = "Write a run, or the whole store, as JSON, CSV or Markdown",
    .description = "Writes RUN to standard output. Without RUN it writes every stored run, or "
                   "those chosen, oldest first. JSON then has a Run on each line, and 'tare "
                   "import' rebuilds the store from it, with its baselines and aliases.",
    .example = "tare export --branch main --format csv > history.csv",
    .groups = {&export_options, &query_options, &store_options},
    .main = export_main,
};
