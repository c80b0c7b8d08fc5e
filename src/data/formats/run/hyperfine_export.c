/* A Run as hyperfine's JSON and CSV, for the scripts that read those. */
#include "data/formats/run/hyperfine_export.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/options.h"
#include "core/json/json_writer.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "data/formats/run/csv_cell.h"

static const char *const figure_names[] = {"mean",   "stddev", "median", "user",
                                           "system", "min",    "max"};

static double figure_at(const tare_hyperfine_row *row, size_t index)
{
    const tare_summary *time = &row->time;
    const double figures[] = {time->mean,
                              time->stddev,
                              time->median,
                              tare_point_value(row->point, "user_time"),
                              tare_point_value(row->point, "system_time"),
                              time->min,
                              time->max};

    return figures[index];
}

/* A metric that the Point lacks gives zeros. */
static void put_counts(tare_json_writer *json, const char *key, const tare_metric *metric,
                       size_t runs)
{
    tare_json_open_member(json, key, '[');
    for (size_t i = 0; i < runs; i++)
        tare_json_count(json, metric && i < metric->sample_count
                                  ? (size_t)fmin(fmax(metric->samples[i], 0), 0x1p53)
                                  : 0);
    tare_json_close(json, ']');
}

static void write_result(tare_json_writer *json, const tare_hyperfine_row *row)
{
    const tare_metric *time = tare_point_metric(row->point, "time"),
                      *peak = tare_point_metric(row->point, "peak_rss_bytes");

    tare_json_open(json, '{');
    tare_json_put_text(json, "command", tare_point_get_info(row->point)->name);
    for (size_t i = 0; i < TARE_COUNT_OF(figure_names); i++)
        tare_json_put_number(json, figure_names[i], figure_at(row, i));
    tare_json_open_member(json, "times", '[');
    for (size_t i = 0; i < time->sample_count; i++)
        tare_json_number(json, time->samples[i]);
    tare_json_close(json, ']');
    if (peak)
        put_counts(json, "memory_usage_byte", peak, time->sample_count);
    put_counts(json, "exit_codes", tare_point_metric(row->point, "exit_code"), time->sample_count);
    if (tare_map_key_at(tare_point_tags(row->point), 0)) {
        tare_json_key(json, "parameters");
        tare_json_texts(json, tare_point_tags(row->point));
    }
    tare_json_close(json, '}');
}

static void write_json(tare_buffer *out, const tare_hyperfine_row *rows, size_t count)
{
    tare_json_writer json = {0};

    tare_json_open(&json, '{');
    tare_json_open_member(&json, "results", '[');
    for (size_t i = 0; i < count; i++)
        write_result(&json, &rows[i]);
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    *out = json.out;
}

static void end_line(tare_buffer *out)
{
    if (!out->failed)
        out->text[out->length - 1] = '\n';
}

static int by_key(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A negative number is no formula, and scripts read it as a number. */
static void add_parameter(tare_buffer *out, const char *value)
{
    if (*value == '-' && !value[1 + strspn(value + 1, "0123456789.")])
        tare_buffer_printf(out, "%s,", value);
    else
        tare_csv_add_text(out, value);
}

static void write_lines(tare_buffer *out, const tare_hyperfine_row *rows, size_t count,
                        const tare_list *keys)
{
    tare_buffer heading = {0};

    tare_buffer_add(out, "command,");
    for (size_t k = 0; k < TARE_COUNT_OF(figure_names); k++)
        tare_csv_add_text(out, figure_names[k]);
    for (size_t k = 0; k < keys->count; k++) {
        tare_buffer_printf(&heading, "parameter_%s", (char *)keys->items[k]);
        tare_csv_add_text(out, heading.text);
        out->failed |= heading.failed;
        tare_buffer_clear(&heading);
    }
    end_line(out);
    for (size_t i = 0; i < count; i++) {
        tare_csv_add_text(out, tare_point_get_info(rows[i].point)->name);
        for (size_t k = 0; k < TARE_COUNT_OF(figure_names); k++)
            tare_csv_add_number(out, figure_at(&rows[i], k), ",");
        for (size_t k = 0; k < keys->count; k++)
            add_parameter(out, tare_point_tag(rows[i].point, keys->items[k]));
        end_line(out);
    }
}

static tare_status write_csv(tare_buffer *out, const tare_hyperfine_row *rows, size_t count)
{
    tare_map parameters = {0};
    tare_list keys = {0};
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < count; i++)
        status = tare_map_update(&parameters, tare_point_tags(rows[i].point));
    for (size_t i = 0; status == TARE_OK && i < parameters.values.count; i++)
        status = tare_list_push(&keys, parameters.values.entries[i].key, tare_keep);
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, by_key);
    write_lines(out, rows, count, &keys);
    tare_list_clear(&keys, tare_keep);
    tare_map_clear(&parameters);
    return status;
}

static tare_status write_rows(tare_buffer *out, tare_hyperfine_row *rows, const tare_run *run,
                              const tare_hyperfine_options *options)
{
    const tare_point *point;
    size_t count = 0;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_metric *time = tare_point_metric(point, "time");
        if (!time || time->sample_count == 0 ||
            tare_point_get_info(point)->status != TARE_OUTCOME_OK)
            continue;
        rows[count] = (tare_hyperfine_row){point, .position = i};
        TARE_TRY(tare_summarize(&rows[count++].time, time->samples, time->sample_count));
    }
    if (options->format == TARE_HYPERFINE_JSON)
        write_json(out, rows, count);
    else if (options->format == TARE_HYPERFINE_CSV)
        return write_csv(out, rows, count);
    else if (count > 0)
        return tare_write_hyperfine_table(out, rows, count, options);
    return TARE_OK;
}

tare_status tare_run_to_hyperfine(char **out, const tare_run *run,
                                  const tare_hyperfine_options *options)
{
    tare_hyperfine_options chosen = TARE_HYPERFINE_OPTIONS_INIT;
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if ((unsigned)chosen.format > TARE_HYPERFINE_SUMMARY)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a format of hyperfine's",
                         (int)chosen.format);

    tare_hyperfine_row *rows = calloc(tare_run_point_count(run) + 1, sizeof *rows);
    tare_status status = rows ? write_rows(&text, rows, run, &chosen) : tare_fail_memory();
    free(rows);
    if (status == TARE_OK)
        return tare_buffer_finish(out, &text);
    tare_buffer_clear(&text);
    return status;
}
