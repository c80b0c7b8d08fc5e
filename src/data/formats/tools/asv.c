/* A result file of airspeed velocity: one commit on one machine, in one environment. Version 1 has
 * a number or an object for each benchmark, and version 2 an array in the order of
 * "result_columns". */
#include <string.h>

#include "data/formats/date.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

typedef struct asv_benchmark {
    const tare_json *head, *value;
    const char *name;
} asv_benchmark;

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    (void)first_row;
    return tare_json_get(head, "commit_hash") &&
           tare_json_kind_of(tare_json_get(head, "results")) == TARE_JSON_OBJECT;
}

static const tare_json *item_or_null(const tare_json *array, size_t index)
{
    return index < tare_json_length(array) ? tare_json_item(array, index) : NULL;
}

static const tare_json *field_of(const asv_benchmark *self, const char *key)
{
    const tare_json *columns = tare_json_get(self->head, "result_columns");

    for (size_t i = 0; i < tare_json_length(columns); i++) {
        const tare_json *column = tare_json_item(columns, i);
        if (tare_json_kind_of(column) == TARE_JSON_TEXT &&
            strcmp(tare_json_as_text(column), key) == 0)
            return item_or_null(self->value, i);
    }
    if (tare_json_kind_of(self->value) == TARE_JSON_OBJECT)
        return tare_json_get(self->value, key);
    return strcmp(key, "result") == 0 ? self->value : NULL;
}

/* The units are in another file, but asv itself goes by how the name begins. */
static tare_metric_spec spec_of(const char *name)
{
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;

    if (tare_starts_with(last, "time") || tare_starts_with(last, "Time"))
        return TARE_TIME_IN("s");
    if (tare_starts_with(last, "peakmem_") || tare_starts_with(last, "PeakMem"))
        return (tare_metric_spec){"peak_rss_bytes", "B", TARE_DIRECTION_LOWER};
    if (tare_starts_with(last, "mem_") || tare_starts_with(last, "Mem"))
        return (tare_metric_spec){"object_bytes", "B", TARE_DIRECTION_LOWER};
    return (tare_metric_spec){"value", "", TARE_DIRECTION_INFO};
}

/* Results are in the order of the parameters' product, so the last one changes fastest. */
static void add_parameters(tare_buffer *name, const tare_json *lists, size_t index, size_t stride)
{
    for (size_t i = 0; i < tare_json_length(lists); i++) {
        const tare_json *list = tare_json_item(lists, i);
        stride /= tare_json_length(list);
        const tare_json *value = tare_json_item(list, index / stride % tare_json_length(list));
        tare_buffer_printf(name, "%s%s", i ? ", " : "(",
                           tare_json_kind_of(value) == TARE_JSON_TEXT ? tare_json_as_text(value)
                                                                      : "?");
    }
    tare_buffer_add(name, tare_json_length(lists) ? ")" : "");
}

/* A folder of results has a file for each environment, and those are different series. */
static tare_status tag_environment(tare_map *tags, const tare_json *head)
{
    const tare_json *requirements = tare_json_get(head, "requirements");

    if (tare_json_get(head, "env_name"))
        return tare_copy_member(tags, "environment", head, "env_name");
    for (tare_json_member at = tare_json_first(requirements); at.key; at = tare_json_next(at))
        TARE_TRY(tare_copy_member(tags, at.key, requirements, at.key));
    return tare_copy_member(tags, "python", head, "python");
}

static tare_status read_result(tare_run_builder *builder, const asv_benchmark *self,
                               const char *name, size_t index)
{
    const tare_json *results = field_of(self, "result"), *version = field_of(self, "version");
    const tare_json *result =
        tare_json_kind_of(results) == TARE_JSON_ARRAY ? item_or_null(results, index) : results;
    tare_metric summary = TARE_METRIC_INIT;
    tare_entry *entry;

    TARE_TRY(tag_environment(&builder->tags, self->head));
    TARE_TRY(tare_builder_new_entry(&entry, builder, name, "benchmark"));
    version = version ? version
                      : tare_json_get(tare_json_get(self->head, "benchmark_version"), self->name);
    if (version) /* a hash of its code: asv does not compare across a change of that */
        TARE_TRY(
            tare_map_put_value(tare_point_conditions(entry->point), "benchmark_version", version));
    summary.value = tare_json_to_number(result);
    if (isnan(summary.value))
        return tare_entry_end(entry, result ? TARE_OUTCOME_SKIPPED : TARE_OUTCOME_FAILED, NULL);
    summary.lower = tare_json_to_number(item_or_null(field_of(self, "stats_ci_99_a"), index));
    summary.upper = tare_json_to_number(item_or_null(field_of(self, "stats_ci_99_b"), index));
    if (!isfinite(summary.upper - summary.lower))
        summary.lower = summary.upper = NAN;
    return tare_builder_summary(builder, entry, spec_of(self->name), &summary);
}

static tare_status read_benchmark(tare_run_builder *builder, const asv_benchmark *self,
                                  tare_buffer *name)
{
    const tare_json *lists = field_of(self, "params"), *results = field_of(self, "result");
    double product = 1;

    for (size_t i = 0; i < tare_json_length(lists); i++)
        product *= (double)tare_json_length(tare_json_item(lists, i));
    if (tare_json_kind_of(results) == TARE_JSON_ARRAY ? product != (double)tare_json_length(results)
                                                      : product > 1 && results)
        return tare_fail(TARE_ERR_FORMAT, "the results of '%.100s' do not match its parameters",
                         self->name);

    for (size_t i = 0; i < tare_count_of(product); i++) {
        tare_buffer_rewind(name);
        tare_buffer_add(name, self->name);
        add_parameters(name, lists, i, tare_count_of(product));
        TARE_TRY(name->failed ? tare_fail_memory() : read_result(builder, self, name->text, i));
    }
    return TARE_OK;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    static const char *const facts[][2] = {
        {"machine", "machine"}, {"cpu", "cpu"}, {"architecture", "arch"}, {"python", "python"}};
    tare_timestamp date = tare_date_of_seconds(tare_json_get_number(head->value, "date") / 1000);
    tare_run_builder *builder = &import->builder;
    tare_buffer name = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++)
        TARE_TRY(tare_copy_member(tare_run_environment(builder->run), facts[i][0],
                                  tare_json_get(head->value, "params"), facts[i][1]));

    tare_status status = tare_builder_describe(
        builder, date.text, tare_json_get_text(head->value, "commit_hash"), NULL);
    for (tare_json_member at = tare_json_first(tare_json_get(head->value, "results"));
         status == TARE_OK && at.key; at = tare_json_next(at))
        status = read_benchmark(builder, &(asv_benchmark){head->value, at.value, at.key}, &name);
    tare_buffer_clear(&name);
    return status;
}

const tare_file_format tare_asv_format = {
    .name = "asv", .recognise = recognise, .read_head = read_head};
