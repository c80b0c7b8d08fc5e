/* The Bencher Metric Format. Each member is a benchmark: in version 0 an object of measures, and in
 * version 1 an array of their sets, each with its parameters. */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

/* The file has no units, but Bencher defines those of its own measures. */
static const struct {
    const char *slug;
    tare_metric_spec spec;
} built_in[] = {{"latency", {"time", "ns", TARE_DIRECTION_LOWER}},
                {"throughput", {"throughput", "ops/s", TARE_DIRECTION_HIGHER}},
                {"build-time", {"build_time", "s", TARE_DIRECTION_LOWER}},
                {"file-size", {"file_size", "B", TARE_DIRECTION_LOWER}}};

static bool is_benchmark(const tare_json *value)
{
    if (tare_json_length(value) > 0)
        return tare_json_get(tare_json_item(value, 0), "measures");
    for (tare_json_member at = tare_json_first(value); at.key; at = tare_json_next(at)) {
        if (!tare_json_get(at.value, "value"))
            return false;
    }
    return tare_json_first(value).key;
}

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    for (tare_json_member at = tare_json_first(head); at.key; at = tare_json_next(at)) {
        if (!is_benchmark(at.value))
            return false;
    }
    return !first_row && tare_json_first(head).key;
}

static tare_metric_spec spec_of(const char *slug)
{
    for (size_t i = 0; i < TARE_COUNT_OF(built_in); i++) {
        if (tare_is_one_of(slug, built_in[i].slug))
            return built_in[i].spec;
    }
    return (tare_metric_spec){strcmp(slug, "time") == 0 ? "time_measure" : slug, "",
                              TARE_DIRECTION_INFO};
}

/* A figure other than "value", such as "p99", is a metric of its own. */
static tare_status read_figure(tare_run_builder *builder, tare_entry *entry,
                               tare_json_member measure, const char *figure)
{
    double lower = tare_json_get_number(measure.value, "lower_value"),
           upper = tare_json_get_number(measure.value, "upper_value");
    tare_metric_spec spec = spec_of(measure.key);
    tare_metric summary = TARE_METRIC_INIT;
    char name[200];

    summary.value = tare_json_get_number(measure.value, figure);
    if (strcmp(figure, "value") != 0) {
        tare_format(name, sizeof name, "%s_%s", figure, spec.name);
        spec.name = name;
    } else if (lower <= summary.value &&
               summary.value <= upper) { /* some files hold deviations there */
        summary.lower = lower;
        summary.upper = upper;
    }
    return tare_builder_summary(builder, entry, spec, &summary);
}

static tare_status read_measures(tare_run_builder *builder, const char *name,
                                 const tare_json *measures)
{
    tare_entry *entry;
    TARE_TRY(tare_builder_entry(&entry, builder, name, "benchmark"));

    for (tare_json_member measure = tare_json_first(measures); measure.key;
         measure = tare_json_next(measure)) {
        for (tare_json_member at = tare_json_first(measure.value); at.key;
             at = tare_json_next(at)) {
            if (!tare_is_one_of(at.key, "lower_value|upper_value"))
                TARE_TRY(read_figure(builder, entry, measure, at.key));
        }
    }
    return TARE_OK;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    for (tare_json_member at = tare_json_first(head->value); at.key; at = tare_json_next(at)) {
        tare_place sets = {at.value, head, at.key, 0};
        if (tare_json_kind_of(at.value) != TARE_JSON_ARRAY)
            TARE_TRY(read_measures(&import->builder, at.key, at.value));
        for (size_t i = 0; i < tare_json_length(at.value); i++) {
            tare_place set = tare_place_item(&sets, i);
            TARE_TRY(tare_place_read_map(&import->builder.tags, &set, "parameters"));
            TARE_TRY(read_measures(&import->builder, at.key, tare_json_get(set.value, "measures")));
        }
    }
    return TARE_OK;
}

const tare_file_format tare_bencher_format = {
    .name = "bencher", .looseness = 3, .recognise = recognise, .read_head = read_head};
