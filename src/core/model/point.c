#include "core/model/point.h"

#include <stdlib.h>
#include <string.h>
#include <tare/stats.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "core/model/map.h"
#include "core/model/schema.h"
#include "core/stats/sample.h"

struct tare_point {
    tare_point_info *info;
    tare_map tags, conditions, unavailable;
    tare_table metrics, series;
    tare_list events, warnings;
};

tare_status tare_point_new(tare_point **out, const char *name, const char *scenario)
{
    tare_point_info info = {.size = sizeof info, .name = name, .scenario = scenario};
    tare_point *point = calloc(1, sizeof *point);
    if (!point)
        return tare_fail_memory();

    tare_status status = tare_point_set_info(point, &info);
    if (status == TARE_OK)
        *out = point;
    else
        free(point);
    return status;
}

void tare_point_free(void *point)
{
    tare_point *own = point;

    free(own->info);
    tare_map_clear(&own->tags);
    tare_map_clear(&own->conditions);
    tare_map_clear(&own->unavailable);
    tare_table_clear(&own->metrics, free);
    tare_table_clear(&own->series, free);
    tare_list_clear(&own->events, free);
    tare_list_clear(&own->warnings, free);
    free(own);
}

const tare_point_info *tare_point_get_info(const tare_point *point)
{
    return point ? point->info : NULL;
}

tare_status tare_point_set_info(tare_point *point, const tare_point_info *info)
{
    TARE_REQUIRE(point);

    tare_point_info *replaced = point->info;
    TARE_TRY(tare_record_copy(&point->info, &tare_point_info_schema, info));
    free(replaced);
    return TARE_OK;
}

tare_status tare_point_set_outcome(tare_point *point, tare_outcome outcome, const char *reason)
{
    tare_point_info info = *point->info;

    info.status = outcome;
    info.reason = reason;
    return tare_point_set_info(point, &info);
}

bool tare_point_has_identity(const tare_point *point, const char *name, const char *scenario,
                             const tare_map *tags)
{
    return strcmp(point->info->name, name) == 0 && strcmp(point->info->scenario, scenario) == 0 &&
           tare_map_equal(&point->tags, tags);
}

tare_map *tare_point_tags(const tare_point *point)
{
    return point ? (tare_map *)&point->tags : NULL;
}

tare_map *tare_point_conditions(const tare_point *point)
{
    return point ? (tare_map *)&point->conditions : NULL;
}

tare_map *tare_point_unavailable(const tare_point *point)
{
    return point ? (tare_map *)&point->unavailable : NULL;
}

/* Statistics refuse what is not finite, so such samples are counted and left out. */
static size_t drop_unusable_samples(tare_metric *metric)
{
    double *samples = (double *)metric->samples;
    uint32_t *blocks = (uint32_t *)metric->blocks;
    size_t given = samples ? metric->sample_count : 0, kept = 0;

    for (size_t i = 0; i < given; i++) {
        if (!isfinite(samples[i]))
            continue;
        if (blocks)
            blocks[kept] = blocks[i];
        samples[kept++] = samples[i];
    }
    metric->sample_count = kept;
    if (kept == 0) {
        metric->samples = NULL;
        metric->blocks = NULL;
    }
    return given - kept;
}

tare_status tare_point_set_metric(tare_point *point, const tare_metric *metric)
{
    tare_metric *copy;
    TARE_REQUIRE(point);
    TARE_REQUIRE(metric);
    TARE_REQUIRE(metric->name);

    if (!isfinite(metric->value)) {
        TARE_TRY(tare_map_set(&point->unavailable, metric->name,
                              isnan(metric->value) ? "the value is not a number"
                                                   : "the value is infinite"));
        tare_table_remove(&point->metrics, metric->name, free);
        return TARE_OK;
    }

    TARE_TRY(tare_record_copy(&copy, &tare_metric_schema, metric));
    size_t dropped = drop_unusable_samples(copy);
    TARE_TRY(tare_table_put_named(&point->metrics, &copy->name, copy, free));
    tare_table_remove(&point->unavailable.values, copy->name, free);
    if (dropped > 0)
        return tare_point_warn(point, "Left out %zu of the samples of %s for not being finite.",
                               dropped, copy->name);
    return TARE_OK;
}

tare_status tare_point_set_value(tare_point *point, const char *name, double value)
{
    tare_metric metric = TARE_METRIC_INIT;

    metric.name = name;
    metric.value = value;
    return tare_point_set_metric(point, &metric);
}

tare_status tare_point_set_samples(tare_point *point, const char *name, const double *samples,
                                   size_t count)
{
    tare_interval mean;
    TARE_TRY(tare_serial_mean_interval(&mean, samples, count, 0.95));

    tare_metric metric = {.size = sizeof metric,
                          .name = name,
                          .value = mean.estimate,
                          .lower = mean.lower,
                          .upper = mean.upper,
                          .confidence = mean.confidence,
                          .stddev = sqrt(tare_variance(samples, count)),
                          .n = count,
                          .samples = samples,
                          .sample_count = count};
    return tare_point_set_metric(point, &metric);
}

const tare_metric *tare_point_metric(const tare_point *point, const char *name)
{
    return point && name ? tare_table_get(&point->metrics, name) : NULL;
}

const tare_metric *tare_point_metric_at(const tare_point *point, size_t index)
{
    return point ? tare_table_at(&point->metrics, index) : NULL;
}

tare_status tare_point_set_series(tare_point *point, const tare_series *series)
{
    tare_series *copy;
    TARE_REQUIRE(point);
    TARE_REQUIRE(series);
    TARE_REQUIRE(series->name);
    TARE_TRY(tare_record_copy(&copy, &tare_series_schema, series));
    return tare_table_put_named(&point->series, &copy->name, copy, free);
}

const tare_series *tare_point_series_at(const tare_point *point, size_t index)
{
    return point ? tare_table_at(&point->series, index) : NULL;
}

tare_status tare_point_add_event(tare_point *point, const tare_event *event)
{
    tare_event *copy;
    TARE_REQUIRE(point);
    TARE_TRY(tare_record_copy(&copy, &tare_event_schema, event));
    return tare_list_push(&point->events, copy, free);
}

const tare_event *tare_point_event_at(const tare_point *point, size_t index)
{
    return point ? tare_list_at(&point->events, index) : NULL;
}

tare_status tare_point_add_warning(tare_point *point, const char *text)
{
    TARE_REQUIRE(point);
    TARE_REQUIRE(text);
    return tare_list_push(&point->warnings, strdup(text), free);
}

tare_status tare_point_warn(tare_point *point, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    tare_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    return tare_point_add_warning(point, text);
}

const char *tare_point_warning_at(const tare_point *point, size_t index)
{
    return point ? tare_list_at(&point->warnings, index) : NULL;
}

double tare_point_value(const tare_point *point, const char *name)
{
    const tare_metric *metric = tare_point_metric(point, name);

    return metric ? metric->value : NAN;
}

bool tare_point_is_in(const tare_point *point, const char *scenario)
{
    return strcmp(tare_point_get_info(point)->scenario, scenario) == 0;
}

const char *tare_point_tag(const tare_point *point, const char *key)
{
    return tare_map_text(tare_point_tags(point), key);
}
