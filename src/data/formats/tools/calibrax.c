/* calibrax's BenchmarkResult, which becomes a Run of one Point. */
#include "core/base/number.h"
#include "core/model/point.h"
#include "data/formats/date.h"
#include "data/formats/format.h"

typedef struct reading {
    const char *key;
    tare_metric_spec spec;
    double factor;
} reading;

static const reading timings[] = {
    {"first_batch_time", {"first_batch_time", "s", TARE_DIRECTION_INFO}, 1},
    {"wall_clock_sec", {"wall_time", "s", TARE_DIRECTION_INFO}, 1},
    {"compilation_time_sec", {"compilation_time", "s", TARE_DIRECTION_INFO}, 1},
    {0}};

static const reading resources[] = {
    {"peak_rss_mb", {"peak_rss_bytes", "MiB", TARE_DIRECTION_LOWER}, 1},
    {"mean_rss_mb", {"mean_rss_bytes", "MiB", TARE_DIRECTION_INFO}, 1},
    {"memory_growth_mb", {"memory_growth_bytes", "MiB", TARE_DIRECTION_INFO}, 1},
    {"peak_gpu_mem_mb", {"peak_gpu_memory_bytes", "MiB", TARE_DIRECTION_LOWER}, 1},
    {"mean_gpu_util", {"gpu_utilization", "%", TARE_DIRECTION_INFO}, 1},
    {"mean_gpu_clock_mhz", {"gpu_clock", "Hz", TARE_DIRECTION_INFO}, 1e6},
    {"mean_gpu_power_w", {"gpu_power", "W", TARE_DIRECTION_INFO}, 1},
    {0}};

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    const tare_json *timing;

    (void)first_row;
    return tare_json_get(head, "name") &&
           (tare_json_find(&timing, head, "timing") || tare_json_get(head, "metrics"));
}

/* A metric that the result gives itself keeps its name. */
static tare_status read_each(tare_run_builder *builder, tare_entry *entry, const tare_json *object,
                             const reading *readings)
{
    for (const reading *at = readings; at->key; at++) {
        if (tare_json_get(object, at->key) && !tare_point_metric(entry->point, at->spec.name))
            TARE_TRY(tare_builder_value(builder, entry, at->spec,
                                        tare_json_get_number(object, at->key) * at->factor));
    }
    return TARE_OK;
}

static tare_status read_timing(tare_run_builder *builder, tare_entry *entry,
                               const tare_json *timing)
{
    const tare_json *times = tare_json_get(timing, "per_batch_times");
    double wall_s = tare_json_get_number(timing, "wall_clock_sec"), timed_s = 0;

    TARE_TRY(
        tare_builder_value(builder, entry, TARE_TIME_IN("s"), NAN)); /* unless there are batches */
    TARE_TRY(tare_sample_each(builder, entry, TARE_TIME_IN("s"), times));
    for (size_t i = 0; i < tare_json_length(times); i++)
        timed_s += tare_json_to_number(tare_json_item(times, i));
    if (timed_s > 0 && timed_s < wall_s / 2)
        TARE_TRY(tare_point_warn(entry->point,
                                 "The batch times cover only %.0f%% of the wall clock: they leave "
                                 "out fetching and warm-up. Compare wall_time as well.",
                                 100 * timed_s / wall_s));
    return read_each(builder, entry, timing, timings);
}

static tare_status describe(tare_run_builder *builder, const tare_place *head)
{
    double seconds = fmax(0, tare_json_get_number(head->value, "timestamp"));
    tare_timestamp stamp = tare_read_date(tare_format_exactly(seconds).text, TARE_DAY_FIRST);
    tare_place metadata = {tare_json_get(head->value, "metadata"), head, "metadata", 0};

    TARE_TRY(tare_builder_describe(builder, stamp.text, NULL, NULL));
    TARE_TRY(tare_place_read_map(tare_run_metadata(builder->run), head, "metadata"));
    if (tare_json_first(tare_json_get(metadata.value, "environment")).key)
        TARE_TRY(tare_place_read_map(tare_run_environment(builder->run), &metadata, "environment"));
    return tare_copy_member(tare_run_metadata(builder->run), "config", head->value, "config");
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const char *name, *domain = tare_json_get_text(head->value, "domain");
    const tare_json *timing = tare_json_get(head->value, "timing");
    const tare_json *usage = tare_json_get(head->value, "resources");
    tare_run_builder *builder = &import->builder;
    tare_entry *entry;

    TARE_TRY(tare_place_text(&name, head, "name"));
    TARE_TRY(describe(builder, head));
    TARE_TRY(tare_place_read_map(&builder->tags, head, "tags"));
    TARE_TRY(tare_builder_entry(&entry, builder, name, domain ? domain : ""));
    TARE_TRY(tare_read_metrics(entry->point, head));
    if (timing && !tare_point_metric(entry->point, "time"))
        TARE_TRY(read_timing(builder, entry, timing));
    /* Without samples, the summary's zeros are not readings. */
    return tare_json_get_number(usage, "num_samples") > 0
               ? read_each(builder, entry, usage, resources)
               : TARE_OK;
}

const tare_file_format tare_calibrax_format = {
    .name = "calibrax", .looseness = 2, .recognise = recognise, .read_head = read_head};
