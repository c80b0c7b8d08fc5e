/* github-action-benchmark: the custom JSON that it takes, which is an array of results, and the
 * data.js in which it keeps the history of each suite. */
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/table/sheet.h"
#include "data/formats/text.h"

static const char assignment[] = "window.BENCHMARK_DATA";

static bool is_history(const tare_json *head)
{
    return tare_json_get(head, "lastUpdate") && tare_json_get(head, "entries");
}

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    const tare_json *value;

    (void)first_row;
    return is_history(head) ||
           (tare_json_get_text(head, "name") && tare_json_get_text(head, "unit") &&
            tare_json_find(&value, head, "value"));
}

static bool continues(const tare_run *run, const tare_json *head)
{
    (void)run;
    return !is_history(head);
}

/* People write "Megabytes" and "ns/iter". Go's results once had all their other figures in it. */
static const char *read_unit(char *out, size_t size, const char *given)
{
    static const char *const words[][2] = {
        {"kilobytes", "kB"},   {"megabytes", "MB"},    {"gigabytes", "GB"},   {"percent", "%"},
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}};

    tare_format(out, size, "%.*s", (int)strcspn(given, "\t"), given);
    char *slash = strchr(out, '/');
    if (slash && tare_is_one_of(slash, "/iter|/op"))
        *slash = '\0';
    for (size_t i = 0; i < TARE_COUNT_OF(words); i++) {
        if (tare_is_one_of(out, words[i][0]))
            return words[i][1];
    }
    return tare_known_unit(out) ? tare_known_unit(out) : out;
}

/* The action's input `tool` says which way is better, and only data.js has that. */
static tare_direction direction_of(const char *unit, const char *tool)
{
    tare_direction own = tare_direction_of_unit(unit);

    if (tool && tare_starts_with(tool, "custom"))
        return tare_is_one_of(tool, "customBiggerIsBetter") ? TARE_DIRECTION_HIGHER
                                                            : TARE_DIRECTION_LOWER;
    return tool && own == TARE_DIRECTION_INFO ? TARE_DIRECTION_LOWER : own;
}

/* A Run defines each metric once, so a metric is named for its unit. "range" is free text. */
static tare_status read_result(tare_run_builder *builder, const tare_place *result,
                               const char *suite, const char *tool)
{
    const char *name, *given;
    tare_entry *entry;
    char text[48];
    TARE_TRY(tare_place_text(&name, result, "name"));
    TARE_TRY(tare_place_text(&given, result, "unit"));

    const char *unit = read_unit(text, sizeof text, given), *base = tare_unit_of(unit).base;
    tare_metric_spec spec = {strcmp(base, "s") == 0                     ? "time"
                             : strcmp(base, "B") == 0                   ? "bytes"
                             : *base && !tare_is_one_of(base, "time|%") ? base
                                                                        : "value",
                             unit, direction_of(unit, tool)};
    entry = tare_builder_find(builder, name, suite);
    if (!entry || tare_table_get(&entry->metrics, spec.name))
        TARE_TRY(tare_builder_new_entry(&entry, builder, name, suite));
    return tare_builder_value(builder, entry, spec,
                              tare_json_to_number(tare_json_get(result->value, "value")));
}

/* The id does not depend on the rest of the file, so a longer history adds only its new Runs. */
static tare_status read_entry(tare_run_builder *builder, const tare_place *entry, const char *suite)
{
    const char *commit = tare_json_get_text(tare_json_get(entry->value, "commit"), "id");
    tare_timestamp date = tare_date_of_seconds(tare_json_get_number(entry->value, "date") / 1000);
    const char *parts[] = {suite, commit ? commit : "", date.text};
    tare_source *source = builder->source;
    tare_place results;

    TARE_TRY(tare_place_enter(&results, entry, "benches", TARE_JSON_ARRAY));
    if (tare_json_length(results.value) == 0)
        return TARE_OK;
    if (tare_run_point_count(builder->run) > 0) {
        builder->may_be_empty = true;
        TARE_TRY(tare_builder_deliver(builder));
        TARE_TRY(tare_builder_open(builder, source, "github-action-benchmark"));
    }
    builder->digest = (tare_digest){0};
    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++)
        tare_digest_add(&builder->digest, parts[i], strlen(parts[i]));
    TARE_TRY(tare_builder_describe(builder, date.text, commit, NULL));
    for (size_t i = 0; i < tare_json_length(results.value); i++) {
        tare_place result = tare_place_item(&results, i);
        TARE_TRY(read_result(builder, &result, suite, tare_json_get_text(entry->value, "tool")));
    }
    return TARE_OK;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    tare_place suites = {tare_json_get(head->value, "entries"), head, "entries", 0};
    if (!is_history(head->value))
        return read_result(&import->builder, head, "benchmark", NULL);

    for (tare_json_member at = tare_json_first(suites.value); at.key; at = tare_json_next(at)) {
        tare_place entries = {at.value, &suites, at.key, 0};
        for (size_t i = 0; i < tare_json_length(at.value); i++) {
            tare_place entry = tare_place_item(&entries, i);
            TARE_TRY(read_entry(&import->builder, &entry,
                                strcmp(at.key, "Benchmark") == 0 ? "benchmark" : at.key));
        }
    }
    return TARE_OK;
}

static bool recognise_text(const char *text)
{
    return tare_starts_with(text + strspn(text, " \t\n"), assignment);
}

static tare_status read_text(tare_source *source)
{
    char *text = source->text.text, *end = strrchr(text, '}');

    if (end && end[1] == ';')
        end[1] = ' ';
    return tare_read_json(source, strcspn(text, "{["));
}

const tare_file_format tare_github_action_format = {.name = "github-action-benchmark",
                                                    .looseness = 1,
                                                    .recognise = recognise,
                                                    .read_head = read_head,
                                                    .continues = continues,
                                                    .recognise_text = recognise_text,
                                                    .read_text = read_text};
