/* A Run to JSON. */
#include <stdlib.h>
#include <string.h>
#include <tare/json.h>

#include "core/base/file.h"
#include "core/json/json_writer.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/schema.h"
#include "data/formats/run/run_json.h"

typedef enum map_values {
    ONLY_TEXT,
    ANY_JSON
} map_values;

static void write_map(tare_json_writer *json, const char *name, const tare_map *map,
                      map_values values)
{
    const char *key;

    tare_json_open_member(json, name, '{');
    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++) {
        const tare_map_value *value = tare_table_at(&map->values, i);
        tare_json_key(json, key);
        if (value->is_json && values == ANY_JSON)
            tare_json_verbatim(json, value->text);
        else
            tare_json_text(json, value->text);
    }
    tare_json_close(json, '}');
}

static bool is_absent(const tare_field *field, const void *record)
{
    switch (field->type) {
    case TARE_FIELD_NUMBER:
        return isnan(TARE_MEMBER(double, record, field->offset));
    case TARE_FIELD_COUNT:
        return TARE_MEMBER(size_t, record, field->offset) == 0;
    case TARE_FIELD_CHOICE:
        return TARE_MEMBER(unsigned, record, field->offset) == 0;
    default:
        return !TARE_MEMBER(const void *, record, field->offset);
    }
}

static void write_array(tare_json_writer *json, const tare_field *field, const void *record,
                        size_t length)
{
    tare_json_open_one_line(json, '[');
    for (size_t i = 0; i < length; i++) {
        if (field->type == TARE_FIELD_NUMBERS)
            tare_json_number(json, TARE_MEMBER(const double *, record, field->offset)[i]);
        else
            tare_json_count(json, TARE_MEMBER(const uint32_t *, record, field->offset)[i]);
    }
    tare_json_close(json, ']');
}

static void write_fields(tare_json_writer *json, const tare_schema *schema, const void *record)
{
    for (const tare_field *field = schema->fields; field->key; field++) {
        if (field->presence == TARE_OPTIONAL && is_absent(field, record))
            continue;
        if (field->type == TARE_FIELD_TAGS) {
            write_map(json, field->key, TARE_MEMBER(tare_map *, record, field->offset), ONLY_TEXT);
            continue;
        }

        tare_json_key(json, field->key);
        if (field->type == TARE_FIELD_TEXT)
            tare_json_text(json, TARE_MEMBER(const char *, record, field->offset));
        else if (field->type == TARE_FIELD_NUMBER)
            tare_json_number(json, TARE_MEMBER(double, record, field->offset));
        else if (field->type == TARE_FIELD_COUNT)
            tare_json_count(json, TARE_MEMBER(size_t, record, field->offset));
        else if (field->type == TARE_FIELD_CHOICE)
            tare_json_text(json, field->choices[TARE_MEMBER(unsigned, record, field->offset)]);
        else
            write_array(json, field, record, TARE_MEMBER(size_t, record, schema->length_offset));
    }
}

/* `key` is NULL inside an array. */
static void write_record(tare_json_writer *json, const char *key, const tare_schema *schema,
                         const void *record)
{
    if (key)
        tare_json_key(json, key);
    tare_json_open(json, '{');
    write_fields(json, schema, record);
    tare_json_close(json, '}');
}

void tare_json_comparison(tare_json_writer *json, const tare_comparison *comparison)
{
    write_record(json, NULL, &tare_comparison_schema, comparison);
}

static void write_timeline(tare_json_writer *json, const tare_point *point)
{
    const tare_series *series;
    const tare_event *event;

    if (tare_point_series_at(point, 0)) {
        tare_json_open_member(json, "series", '{');
        for (size_t i = 0; (series = tare_point_series_at(point, i)); i++)
            write_record(json, series->name, &tare_series_schema, series);
        tare_json_close(json, '}');
    }
    if (tare_point_event_at(point, 0)) {
        tare_json_open_member(json, "events", '[');
        for (size_t i = 0; (event = tare_point_event_at(point, i)); i++)
            write_record(json, NULL, &tare_event_schema, event);
        tare_json_close(json, ']');
    }
}

static void write_point(tare_json_writer *json, const tare_point *point)
{
    const tare_metric *metric;
    const char *warning;

    tare_json_open(json, '{');
    write_fields(json, &tare_point_info_schema, tare_point_get_info(point));
    write_map(json, "tags", tare_point_tags(point), ONLY_TEXT);
    if (tare_map_key_at(tare_point_conditions(point), 0))
        write_map(json, "conditions", tare_point_conditions(point), ONLY_TEXT);

    tare_json_open_member(json, "metrics", '{');
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        write_record(json, metric->name, &tare_metric_schema, metric);
    tare_json_close(json, '}');
    write_map(json, "unavailable", tare_point_unavailable(point), ONLY_TEXT);
    write_timeline(json, point);

    tare_json_open_member(json, "warnings", '[');
    for (size_t i = 0; (warning = tare_point_warning_at(point, i)); i++)
        tare_json_text(json, warning);
    tare_json_close(json, ']');
    tare_json_close(json, '}');
}

void tare_json_explanations(tare_json_writer *json, const tare_run *run)
{
    if (!tare_run_explanation_at(run, 0) && !tare_run_attribution_at(run, 0))
        return;

    tare_json_open_member(json, "attribution", '[');
    for (size_t i = 0; tare_run_attribution_at(run, i); i++)
        write_record(json, NULL, &tare_attribution_schema, tare_run_attribution_at(run, i));
    tare_json_close(json, ']');
    tare_json_open_member(json, "explanations", '[');
    for (size_t i = 0; tare_run_explanation_at(run, i); i++)
        write_record(json, NULL, &tare_explanation_schema, tare_run_explanation_at(run, i));
    tare_json_close(json, ']');
}

void tare_json_run_members(tare_json_writer *json, const tare_run *run)
{
    const tare_metric_def *def;
    const tare_comparison *comparison;

    tare_json_put_count(json, "format_version", TARE_RUN_FORMAT_VERSION);
    if (tare_run_stated_kind(run))
        tare_json_put_text(json, "kind", tare_run_stated_kind(run));
    write_fields(json, &tare_run_info_schema, tare_run_get_info(run));
    if (tare_run_job(run))
        write_record(json, "job", &tare_job_schema, tare_run_job(run));
    write_map(json, "environment", tare_run_environment(run), ANY_JSON);
    write_map(json, "metadata", tare_run_metadata(run), ANY_JSON);

    tare_json_open_member(json, "metric_defs", '{');
    for (size_t i = 0; (def = tare_run_metric_def_at(run, i)); i++)
        write_record(json, def->name, &tare_metric_def_schema, def);
    tare_json_close(json, '}');

    tare_json_open_member(json, "points", '[');
    for (size_t i = 0; i < tare_run_point_count(run); i++)
        write_point(json, tare_run_point_at(run, i));
    tare_json_close(json, ']');

    if (tare_run_comparison_at(run, 0)) {
        tare_json_open_member(json, "comparisons", '[');
        for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++)
            tare_json_comparison(json, comparison);
        tare_json_close(json, ']');
    }
    tare_json_explanations(json, run);
    if (tare_run_warning_at(run, 0)) {
        tare_json_open_member(json, "warnings", '[');
        for (size_t i = 0; tare_run_warning_at(run, i); i++)
            tare_json_text(json, tare_run_warning_at(run, i));
        tare_json_close(json, ']');
    }
}

tare_status tare_run_to_json(char **out, const tare_run *run)
{
    tare_json_writer json = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);

    tare_json_open(&json, '{');
    tare_json_run_members(&json, run);
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}

tare_status tare_run_save(const tare_run *run, const char *path)
{
    char *text;
    TARE_REQUIRE(path);
    TARE_TRY(tare_run_to_json(&text, run));

    tare_status status = tare_file_replace(path, text, strlen(text));
    free(text);
    return status;
}
