/* Google Benchmark's JSON. */
#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    const tare_json *time;

    if (!first_row)
        return tare_json_get(head, "context") && tare_json_get(head, "benchmarks");
    return tare_json_find(&time, first_row, "real_time") || tare_json_get(first_row, "run_type");
}

/* Programs add keys of their own to the context, with no agreed names. */
static const char *find_text(const tare_json *context, const char *keys)
{
    for (tare_json_member at = tare_json_first(context); at.key; at = tare_json_next(at)) {
        if (tare_is_one_of(at.key, keys))
            return tare_json_get_text(context, at.key);
    }
    return NULL;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const tare_json *context = tare_json_get(head->value, "context");
    const char *build = find_text(context, "library_build_type|build_type");
    tare_run *run = import->builder.run;

    TARE_TRY(tare_builder_describe(&import->builder, tare_json_get_text(context, "date"),
                                   find_text(context, "commit|commit_hash|git_commit|git_sha"),
                                   find_text(context, "branch|git_branch")));
    TARE_TRY(tare_copy_member(tare_run_environment(run), "machine", context, "host_name"));
    TARE_TRY(tare_copy_member(tare_run_environment(run), "cpu_count", context, "num_cpus"));
    for (tare_json_member at = tare_json_first(context); at.key; at = tare_json_next(at)) {
        if (tare_json_kind_of(at.value) == TARE_JSON_TEXT &&
            !tare_is_one_of(at.key, "date|host_name|source_format"))
            TARE_TRY(tare_map_put_value(tare_run_metadata(run), at.key, at.value));
    }
    return tare_google_warn(run, build && tare_is_one_of(build, "debug"),
                            tare_json_is_true(context, "cpu_scaling_enabled"));
}

static tare_status read_row(tare_json_import *import, const tare_place *place)
{
    const tare_json *json = place->value;
    tare_google_reader *reader = &import->google;
    tare_google_row row = {.next_name = tare_json_get_text(import->next_row, "name"),
                           .run_name = tare_json_get_text(json, "run_name"),
                           .run_type = tare_json_get_text(json, "run_type"),
                           .aggregate_name = tare_json_get_text(json, "aggregate_name"),
                           .time_unit = tare_json_get_text(json, "time_unit"),
                           .iterations = tare_json_get_number(json, "iterations"),
                           .is_first = tare_json_get_number(json, "repetition_index") == 0};
    char instance[64];

    tare_format(instance, sizeof instance, "%g/%g", tare_json_get_number(json, "family_index"),
                tare_json_get_number(json, "per_family_instance_index"));
    row.instance = tare_json_get(json, "family_index") ? instance : NULL;
    if (tare_json_is_true(json, "error_occurred")) {
        row.outcome = TARE_OUTCOME_FAILED;
        row.message = tare_json_get_text(json, "error_message");
    } else if (tare_json_is_true(json, "skipped")) {
        row.outcome = TARE_OUTCOME_SKIPPED;
        row.message = tare_json_get_text(json, "skip_message");
    }
    TARE_TRY(tare_place_text(&row.name, place, "name"));
    TARE_TRY(tare_place_error(place, tare_google_begin_row(reader, &row)));

    if (tare_google_wants(reader, "real_time"))
        TARE_TRY(tare_google_add(reader, "real_time", tare_json_get_number(json, "real_time")));
    for (tare_json_member at = tare_json_first(json); at.key; at = tare_json_next(at)) {
        bool is_number = tare_json_kind_of(at.value) == TARE_JSON_NUMBER ||
                         !isnan(tare_json_to_number(at.value));
        if (is_number && !tare_is_one_of(at.key, "real_time|run_name") &&
            tare_google_wants(reader, at.key))
            TARE_TRY(tare_google_add(reader, at.key, tare_json_to_number(at.value)));
    }
    return TARE_OK;
}

const tare_file_format tare_google_format = {.name = "google-benchmark",
                                             .looseness = 1,
                                             .rows_key = "benchmarks",
                                             .recognise = recognise,
                                             .read_head = read_head,
                                             .read_row = read_row,
                                             .recognise_table = tare_is_google_csv,
                                             .read_table = tare_read_google_csv,
                                             .recognise_text = tare_is_google_console,
                                             .read_text = tare_read_google_console};
