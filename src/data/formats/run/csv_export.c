/* A Run as CSV (RFC 4180) in the long form. */
#include <tare/export.h>

#include "core/json/json_writer.h"
#include "core/model/schema.h"
#include "data/formats/run/csv_cell.h"

static const char header[] = "run,timestamp,commit,branch,name,scenario,tags,status,metric,value,"
                             "unit,direction,lower,upper,n,stddev\n";

static void add_tags(tare_buffer *out, const tare_map *tags)
{
    tare_json_writer json = {0};

    tare_json_texts(&json, tags);
    tare_csv_add_text(out, json.out.text);
    out->failed |= json.out.failed;
    tare_buffer_clear(&json.out);
}

static void add_row(tare_buffer *out, const tare_run *run, const tare_point *point,
                    const tare_metric *metric)
{
    const tare_run_info *source = tare_run_get_info(run);
    const tare_point_info *info = tare_point_get_info(point);
    const tare_metric_def *def = metric->name ? tare_run_metric_def(run, metric->name) : NULL;
    size_t n = metric->n ? metric->n : metric->sample_count;

    tare_csv_add_text(out, source->id);
    tare_csv_add_text(out, source->timestamp);
    tare_csv_add_text(out, source->commit);
    tare_csv_add_text(out, source->branch);
    tare_csv_add_text(out, info->name);
    tare_csv_add_text(out, info->scenario);
    add_tags(out, tare_point_tags(point));
    tare_csv_add_text(out, tare_outcome_name(info->status));
    tare_csv_add_text(out, metric->name);
    tare_csv_add_number(out, metric->value, ",");
    tare_csv_add_text(out, def ? def->unit : NULL);
    tare_csv_add_text(out, def ? tare_direction_name(def->direction) : NULL);
    tare_csv_add_number(out, metric->lower, ",");
    tare_csv_add_number(out, metric->upper, ",");
    tare_csv_add_number(out, n ? (double)n : NAN, ",");
    tare_csv_add_number(out, metric->stddev, "\n");
}

static void add_point(tare_buffer *out, const tare_run *run, const tare_point *point)
{
    const tare_map *unavailable = tare_point_unavailable(point);
    const tare_metric *metric = tare_point_metric_at(point, 0);
    tare_metric absent = TARE_METRIC_INIT;

    if (tare_point_get_info(point)->status != TARE_OUTCOME_OK ||
        (!metric && !tare_map_key_at(unavailable, 0))) {
        add_row(out, run, point, &absent);
        return;
    }
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        add_row(out, run, point, metric);
    for (size_t i = 0; (absent.name = tare_map_key_at(unavailable, i)); i++)
        add_row(out, run, point, &absent);
}

tare_status tare_run_to_csv(char **out, const tare_run *run, bool with_header)
{
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);

    tare_buffer_add(&text, with_header ? header : "");
    for (size_t i = 0; i < tare_run_point_count(run); i++)
        add_point(&text, run, tare_run_point_at(run, i));
    return tare_buffer_finish(out, &text);
}
