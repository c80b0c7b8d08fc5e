/* hyperfine's JSON, which says nothing about the machine or the day. */
#include "data/formats/tools/hyperfine.h"
#include "core/base/number.h"

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    return tare_json_kind_of(tare_json_get(head, "results")) == TARE_JSON_ARRAY &&
           (!first_row || tare_json_get(first_row, "times") || tare_json_get(first_row, "command"));
}

/* With --ignore-failure, the times of failed runs are among the others. */
static tare_status check_exit_codes(tare_entry *entry, const tare_json *codes)
{
    size_t failures = 0, runs = tare_json_length(codes);
    char reason[80];

    for (size_t i = 0; i < runs; i++)
        failures += tare_json_to_number(tare_json_item(codes, i)) != 0;
    if (failures == 0)
        return TARE_OK;
    tare_format(reason, sizeof reason, "%zu of %zu runs did not exit with status 0", failures,
                runs);
    return tare_entry_end(entry, TARE_OUTCOME_FAILED, reason);
}

static tare_status read_times(tare_run_builder *builder, tare_entry *entry, const tare_json *row)
{
    double user = tare_json_get_number(row, "user"), system = tare_json_get_number(row, "system");
    tare_metric summary = TARE_METRIC_INIT;

    summary.value = tare_json_get_number(row, "mean");
    summary.stddev = tare_json_get_number(row, "stddev");
    TARE_TRY(tare_builder_summary(builder, entry, TARE_TIME_IN("s"), &summary));
    TARE_TRY(tare_sample_each(builder, entry, TARE_TIME_IN("s"), tare_json_get(row, "times")));
    if (isnan(user + system))
        return TARE_OK;
    TARE_TRY(tare_builder_value(
        builder, entry, (tare_metric_spec){"cpu_time", "s", TARE_DIRECTION_LOWER}, user + system));
    TARE_TRY(tare_builder_value(builder, entry, (tare_metric_spec){"user_time", "s", 0}, user));
    return tare_builder_value(builder, entry, (tare_metric_spec){"system_time", "s", 0}, system);
}

/* hyperfine gives the highest peak of any child so far, which is surely a command's own only for
 * the first. */
static tare_status read_memory(tare_run_builder *builder, tare_entry *entry, const tare_place *row)
{
    const tare_json *peaks = tare_json_get(row->value, "memory_usage_byte");
    double peak = 0;

    for (size_t i = 0; i < tare_json_length(peaks); i++)
        peak = fmax(peak, tare_json_to_number(tare_json_item(peaks, i)));
    if (peak == 0)
        return TARE_OK;
    return tare_builder_value(
        builder, entry,
        row->index == 0 ? (tare_metric_spec){"peak_rss_bytes", "B", TARE_DIRECTION_LOWER}
                        : (tare_metric_spec){"peak_rss_so_far_bytes", "B", TARE_DIRECTION_INFO},
        peak);
}

static tare_status read_row(tare_json_import *import, const tare_place *row)
{
    tare_run_builder *builder = &import->builder;
    const char *command;
    tare_entry *entry;

    TARE_TRY(tare_place_text(&command, row, "command"));
    TARE_TRY(tare_place_read_map(&builder->tags, row, "parameters"));
    TARE_TRY(tare_copy_member(&builder->tags, "parameter", row->value, "parameter"));
    TARE_TRY(tare_builder_new_entry(&entry, builder, command, "command"));
    TARE_TRY(check_exit_codes(entry, tare_json_get(row->value, "exit_codes")));
    TARE_TRY(read_times(builder, entry, row->value));
    return read_memory(builder, entry, row);
}

const tare_file_format tare_hyperfine_format = {.name = "hyperfine",
                                                .looseness = 1,
                                                .rows_key = "results",
                                                .recognise = recognise,
                                                .read_row = read_row,
                                                .recognise_table = tare_is_hyperfine_table,
                                                .explain_columns = tare_explain_hyperfine_table,
                                                .recognise_text = tare_is_hyperfine_markup,
                                                .read_text = tare_read_hyperfine_markup};
