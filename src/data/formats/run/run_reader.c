/* A Run from JSON: tare's own files, and calibrax's, which are a subset of them. */
#include <tare/json.h>

#include "core/model/kind.h"
#include "core/model/map.h"
#include "data/formats/format.h"
#include "data/formats/json_outline.h"
#include "data/formats/run/markdown_reader.h"
#include "data/formats/run/run_json.h"

/* Stores a record that was read at `place` in its owner, which is a Run or a Point. */
typedef tare_status store_record(void *owner, tare_any_record *record, const tare_place *place);

static tare_status read_one(void *owner, const tare_place *place, const tare_schema *schema,
                            store_record *store)
{
    tare_any_record record;
    bool keyed = schema == &tare_metric_def_schema;
    tare_status status = tare_record_read(&record, schema, place, keyed ? place->key : NULL);

    if (status == TARE_OK)
        status = store(owner, &record, place);
    tare_record_release(&record, schema);
    return status;
}

static tare_status read_array_of(void *owner, const tare_place *parent, const char *key,
                                 const tare_schema *schema, store_record *store)
{
    tare_place array;

    TARE_TRY(tare_place_enter(&array, parent, key, TARE_JSON_ARRAY));
    for (size_t i = 0; i < tare_json_length(array.value); i++) {
        tare_place item = tare_place_item(&array, i);
        TARE_TRY(read_one(owner, &item, schema, store));
    }
    return TARE_OK;
}

static tare_status read_object_of(void *owner, const tare_place *parent, const char *key,
                                  const tare_schema *schema, store_record *store)
{
    tare_place object;

    TARE_TRY(tare_place_enter(&object, parent, key, TARE_JSON_OBJECT));
    for (tare_json_member at = tare_json_first(object.value); at.key; at = tare_json_next(at))
        TARE_TRY(read_one(owner, &(tare_place){at.value, &object, at.key, 0}, schema, store));
    return TARE_OK;
}

static tare_status store_metric(void *point, tare_any_record *record, const tare_place *place)
{
    record->metric.name = place->key;
    return tare_point_set_metric(point, &record->metric);
}

tare_status tare_read_metrics(tare_point *point, const tare_place *object)
{
    return read_object_of(point, object, "metrics", &tare_metric_schema, store_metric);
}

static tare_status store_series(void *point, tare_any_record *record, const tare_place *place)
{
    record->series.name = place->key;
    return tare_point_set_series(point, &record->series);
}

static tare_status store_event(void *point, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_point_add_event(point, &record->event));
}

/* Those of the Point, or without one, of the Run. */
static tare_status read_warnings(tare_run *run, tare_point *point, const tare_place *place)
{
    tare_place warnings;

    TARE_TRY(tare_place_enter(&warnings, place, "warnings", TARE_JSON_ARRAY));
    for (size_t i = 0; i < tare_json_length(warnings.value); i++) {
        tare_place item = tare_place_item(&warnings, i);
        TARE_TRY(tare_place_expect(&item, TARE_JSON_TEXT));
        const char *text = tare_json_as_text(item.value);
        TARE_TRY(point ? tare_point_add_warning(point, text) : tare_run_add_warning(run, text));
    }
    return TARE_OK;
}

static tare_status store_point(void *run, tare_any_record *record, const tare_place *place)
{
    const tare_point_info *info = &record->point_info;
    tare_point *point;

    TARE_TRY(tare_run_add_point(&point, run, info->name, info->scenario));
    TARE_TRY(tare_point_set_info(point, info));
    TARE_TRY(tare_place_read_map(tare_point_tags(point), place, "tags"));
    TARE_TRY(tare_place_read_map(tare_point_conditions(point), place, "conditions"));
    TARE_TRY(read_warnings(run, point, place));
    TARE_TRY(tare_read_metrics(point, place));
    TARE_TRY(tare_place_read_map(tare_point_unavailable(point), place, "unavailable"));
    TARE_TRY(read_object_of(point, place, "series", &tare_series_schema, store_series));
    return read_array_of(point, place, "events", &tare_event_schema, store_event);
}

static tare_status store_comparison(void *run, tare_any_record *record, const tare_place *place)
{
    tare_map tags = {0};
    tare_comparison comparison = record->comparison;
    tare_status status = tare_place_read_map(&tags, place, "tags");

    comparison.tags = &tags;
    if (status == TARE_OK)
        status = tare_run_add_comparison(run, &comparison);
    tare_map_clear(&tags);
    return status;
}

static tare_status store_attribution(void *run, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_run_add_attribution(run, &record->attribution));
}

static tare_status store_explanation(void *run, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_run_add_explanation(run, &record->explanation));
}

static tare_status store_metric_def(void *run, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_run_define_metric(run, &record->metric_def));
}

tare_status tare_read_metric_defs(tare_run *run, const tare_place *object)
{
    return read_object_of(run, object, "metric_defs", &tare_metric_def_schema, store_metric_def);
}

static tare_status store_job(void *run, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_run_set_job(run, &record->job));
}

static tare_status store_info(void *run, tare_any_record *record, const tare_place *place)
{
    return tare_place_error(place, tare_run_set_info(run, &record->run_info));
}

static tare_status check_version(const tare_place *root)
{
    tare_place version;
    TARE_TRY(tare_place_enter(&version, root, "format_version", TARE_JSON_NUMBER));

    double number = version.value ? tare_json_as_number(version.value) : 1;
    if (number == TARE_RUN_FORMAT_VERSION)
        return TARE_OK;
    return tare_fail(TARE_ERR_FORMAT, "format_version is %g, but tare " TARE_VERSION " reads %d%s",
                     number, TARE_RUN_FORMAT_VERSION,
                     number > TARE_RUN_FORMAT_VERSION ? ": upgrade tare" : "");
}

static tare_status read_run(tare_run *run, const tare_json *document)
{
    tare_place root = {.value = document}, job;

    TARE_TRY(tare_place_expect(&root, TARE_JSON_OBJECT));
    TARE_TRY(check_version(&root));
    TARE_TRY(read_one(run, &root, &tare_run_info_schema, store_info));
    TARE_TRY(tare_run_set_kind(run, tare_json_get_text(document, "kind")));
    TARE_TRY(tare_place_enter(&job, &root, "job", TARE_JSON_OBJECT));
    if (job.value)
        TARE_TRY(read_one(run, &job, &tare_job_schema, store_job));
    TARE_TRY(tare_place_read_map(tare_run_environment(run), &root, "environment"));
    TARE_TRY(tare_place_read_map(tare_run_metadata(run), &root, "metadata"));
    TARE_TRY(tare_read_metric_defs(run, &root));
    TARE_TRY(read_array_of(run, &root, "points", &tare_point_info_schema, store_point));
    TARE_TRY(read_warnings(run, NULL, &root));
    TARE_TRY(read_array_of(run, &root, "attribution", &tare_attribution_schema, store_attribution));
    TARE_TRY(
        read_array_of(run, &root, "explanations", &tare_explanation_schema, store_explanation));
    return read_array_of(run, &root, "comparisons", &tare_comparison_schema, store_comparison);
}

static tare_status conclude(tare_status status, tare_run **out, const char *source)
{
    if (status == TARE_OK) {
        tare_run_infer_kind(*out);
        return TARE_OK;
    }
    tare_run_free(*out);
    *out = NULL;
    return tare_fail(status, "%s: %s", source ? source : "JSON", tare_last_error());
}

tare_status tare_run_from_json(tare_run **out, const char *text, size_t length, const char *source)
{
    tare_json *document;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(text);

    tare_status status = tare_json_parse(&document, text, length, TARE_JSON_MOST_DEPTH);
    if (status == TARE_OK)
        status = tare_run_new(out);
    if (status == TARE_OK)
        status = read_run(*out, document);
    tare_json_free(document);
    return conclude(status, out, source);
}

static tare_status read_outlined(tare_run *run, tare_json_outline *outline)
{
    tare_place root = {0}, rows = {.parent = &root, .key = outline->rows_key};
    tare_json *value;
    bool found = true;
    if (outline->is_truncated)
        return tare_fail(TARE_ERR_FORMAT, "the JSON stops short");
    if (outline->end > TARE_JSON_MOST_BYTES)
        return tare_fail(TARE_ERR_FORMAT, "larger than the limit of %d MiB",
                         TARE_JSON_MOST_BYTES >> 20);

    tare_status status = tare_json_parse_part(&value, &outline->head);
    if (status == TARE_OK)
        status = read_run(run, value);
    for (size_t i = 0; status == TARE_OK && found; i++) {
        tare_json_free(value);
        status = tare_json_next_row(&value, &found, outline);
        if (status == TARE_OK && found)
            status = read_one(run, &(tare_place){value, &rows, NULL, i}, &tare_point_info_schema,
                              store_point);
    }
    tare_json_free(value);
    return status;
}

tare_status tare_run_from_own_json(tare_run **out, const char *text, const char *source)
{
    tare_json_outline outline = tare_json_outline_at(text, 0);

    TARE_TRY(tare_run_new(out));
    return conclude(read_outlined(*out, &outline), out, source);
}

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    (void)first_row;
    return tare_json_get(head, "points") || tare_json_get(head, "format_version");
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    import->builder.has_id = true;
    return read_run(import->builder.run, head->value);
}

static tare_status read_row(tare_json_import *import, const tare_place *row)
{
    return read_one(import->builder.run, row, &tare_point_info_schema, store_point);
}

const tare_file_format tare_run_format = {.name = "tare",
                                          .rows_key = "points",
                                          .recognise = recognise,
                                          .read_head = read_head,
                                          .read_row = read_row,
                                          .recognise_table = tare_is_own_markdown,
                                          .read_table = tare_read_own_markdown};
