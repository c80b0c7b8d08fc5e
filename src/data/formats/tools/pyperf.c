/* pyperf's JSON, which pyperformance writes too. Metadata is kept at the highest level that all
 * runs below agree on: the file, the benchmark or the run. */
#include <string.h>

#include "data/formats/format.h"

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    const tare_json *run = tare_json_length(tare_json_get(first_row, "runs"))
                               ? tare_json_item(tare_json_get(first_row, "runs"), 0)
                               : NULL;

    (void)head;
    return tare_json_get(run, "values") || tare_json_get(run, "warmups") ||
           tare_json_get(run, "samples");
}

/* The metadata that has `key`, or NULL. Before version 6 the keys had other names. */
static const tare_json *metadata_with(const char *key, const tare_place *row)
{
    const tare_json *runs = tare_json_get(row->value, "runs");
    const tare_json *levels[] = {
        tare_json_get(tare_json_length(runs) ? tare_json_item(runs, 0) : NULL, "metadata"),
        tare_json_get(row->value, "metadata"), tare_json_get(row->value, "common_metadata"),
        tare_json_get(row->parent->parent->value, "metadata")};

    for (size_t i = 0; i < TARE_COUNT_OF(levels); i++) {
        if (tare_json_get(levels[i], key))
            return levels[i];
    }
    return NULL;
}

static const char *text_of(const char *key, const tare_place *row)
{
    return tare_json_get_text(metadata_with(key, row), key);
}

static tare_status describe(tare_run_builder *builder, const tare_place *row)
{
    static const char *const facts[][2] = {{"machine", "hostname"},
                                           {"cpu", "cpu_model_name"},
                                           {"cpu_count", "cpu_count"},
                                           {"python", "python_version"}};

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++)
        TARE_TRY(tare_copy_member(tare_run_environment(builder->run), facts[i][0],
                                  metadata_with(facts[i][1], row), facts[i][1]));
    return tare_builder_describe(builder, text_of("date", row), text_of("commit_id", row),
                                 text_of("commit_branch", row));
}

static tare_metric_spec spec_of(const char *unit)
{
    if (!unit || strcmp(unit, "second") == 0)
        return TARE_TIME_IN("s");
    return strcmp(unit, "byte") == 0 ? (tare_metric_spec){"peak_bytes", "B", TARE_DIRECTION_LOWER}
                                     : (tare_metric_spec){"value", "", TARE_DIRECTION_INFO};
}

static tare_status read_row(tare_json_import *import, const tare_place *row)
{
    const tare_json *runs = tare_json_get(row->value, "runs");
    const char *name = text_of("name", row);
    tare_run_builder *builder = &import->builder;
    tare_entry *entry;
    if (!name)
        return tare_place_refuse(row, "its metadata has no name: is the file truncated?");

    TARE_TRY(row->index == 0 ? describe(builder, row) : TARE_OK);
    TARE_TRY(tare_builder_new_entry(&entry, builder, name, "benchmark"));
    for (size_t i = 0; i < tare_json_length(runs); i++) {
        const tare_json *run = tare_json_item(runs, i), *values = tare_json_get(run, "values");
        TARE_TRY(tare_sample_each(builder, entry, spec_of(text_of("unit", row)),
                                  values ? values : tare_json_get(run, "samples")));
    }
    return entry->has_samples
               ? TARE_OK
               : tare_entry_end(entry, TARE_OUTCOME_SKIPPED, "it was only calibrated");
}

const tare_file_format tare_pyperf_format = {
    .name = "pyperf", .rows_key = "benchmarks", .recognise = recognise, .read_row = read_row};
