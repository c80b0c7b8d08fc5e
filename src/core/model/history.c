#include "core/model/history.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/unit.h"
#include "core/model/identity.h"
#include "core/model/map.h"
#include "core/model/schema.h"

typedef struct owned_trend {
    tare_trend view; /* first, so that each leads to the other */
    tare_map tags;
    size_t capacity;
} owned_trend;

struct tare_history {
    tare_list runs;
    tare_table trends;
};

tare_status tare_history_new(tare_history **out)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    return *out ? TARE_OK : tare_fail_memory();
}

static void free_trend(void *owned)
{
    const tare_trend *trend = owned;
    const void *parts[] = {trend->name,   trend->scenario, trend->metric, trend->unit,
                           trend->values, trend->lower,    trend->upper,  trend->runs};

    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++)
        free((void *)parts[i]);
    tare_map_clear(&((owned_trend *)owned)->tags);
    free(owned);
}

void tare_history_free(tare_history *history)
{
    if (!history)
        return;
    tare_list_clear(&history->runs, free);
    tare_table_clear(&history->trends, free_trend);
    free(history);
}

tare_status tare_history_begin_run(tare_history *history, const tare_run_info *info)
{
    tare_run_info *copy;

    TARE_TRY(tare_record_copy(&copy, &tare_run_info_schema, info));
    return tare_list_push(&history->runs, copy, free);
}

static tare_status make_key(char **out, const tare_trend *trend)
{
    tare_buffer key = {0};

    tare_add_identity(&key, trend->name, trend->scenario, trend->tags);
    tare_buffer_add(&key, "/");
    tare_buffer_add(&key, trend->metric);
    return tare_buffer_finish(out, &key);
}

static owned_trend *new_trend(const tare_trend *wanted)
{
    owned_trend *trend = calloc(1, sizeof *trend);
    if (!trend)
        return NULL;

    tare_trend *view = &trend->view;
    *view = (tare_trend){.name = strdup(wanted->name),
                         .scenario = strdup(wanted->scenario),
                         .tags = &trend->tags,
                         .metric = strdup(wanted->metric),
                         .unit = strdup("")};
    if (view->name && view->scenario && view->metric && view->unit &&
        tare_map_update(&trend->tags, wanted->tags) == TARE_OK)
        return trend;
    free_trend(trend);
    return NULL;
}

tare_status tare_history_open_trend(tare_trend **out, tare_history *history,
                                    const tare_trend *wanted)
{
    tare_status status = TARE_OK;
    char *key;
    TARE_TRY(make_key(&key, wanted));

    if (!tare_table_get(&history->trends, key))
        status = tare_table_put(&history->trends, key, new_trend(wanted), free_trend);
    *out = tare_table_get(&history->trends, key);
    free(key);
    return status;
}

tare_status tare_trend_define(tare_trend *trend, const char *unit, tare_direction direction)
{
    trend->direction = direction;
    if (strcmp(trend->unit, unit) == 0)
        return TARE_OK;

    char *copy = strdup(unit);
    if (!copy)
        return tare_fail_memory();
    /* Values that had no unit are taken to be in the one that they are given later. */
    double ratio = *trend->unit ? tare_unit_ratio(trend->unit, unit) : 1;
    free((void *)trend->unit);
    trend->unit = copy;
    if (isnan(ratio))
        trend->count = 0;
    for (size_t i = 0; i < trend->count; i++) {
        ((double *)trend->values)[i] *= ratio;
        ((double *)trend->lower)[i] *= ratio;
        ((double *)trend->upper)[i] *= ratio;
    }
    return TARE_OK;
}

static tare_status grow(owned_trend *trend)
{
    tare_trend *view = &trend->view;
    const double **columns[] = {&view->values, &view->lower, &view->upper};

    for (size_t i = 0; i < TARE_COUNT_OF(columns); i++) {
        size_t capacity = trend->capacity;
        TARE_TRY(tare_reserve(columns[i], &capacity, view->count + 1, sizeof(double)));
    }
    return tare_reserve(&view->runs, &trend->capacity, view->count + 1, sizeof(size_t));
}

tare_status tare_trend_append(tare_trend *trend, size_t run, double value, double lower,
                              double upper)
{
    if (trend->count > 0 && trend->runs[trend->count - 1] == run)
        trend->count--;
    if (trend->count == ((owned_trend *)trend)->capacity)
        TARE_TRY(grow((owned_trend *)trend));

    size_t at = trend->count++;
    ((double *)trend->values)[at] = value;
    ((double *)trend->lower)[at] = lower;
    ((double *)trend->upper)[at] = upper;
    ((size_t *)trend->runs)[at] = run;
    return TARE_OK;
}

static tare_trend trend_of(const tare_point *point, const char *metric)
{
    const tare_point_info *info = tare_point_get_info(point);

    return (tare_trend){.name = info->name,
                        .scenario = info->scenario,
                        .tags = tare_point_tags(point),
                        .metric = metric};
}

static tare_status add_point(tare_history *history, const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, metric->name);
        tare_trend wanted = trend_of(point, metric->name), *trend;

        TARE_TRY(tare_history_open_trend(&trend, history, &wanted));
        if (def)
            TARE_TRY(tare_trend_define(trend, def->unit, def->direction));
        TARE_TRY(tare_trend_append(trend, history->runs.count - 1, metric->value, metric->lower,
                                   metric->upper));
    }
    return TARE_OK;
}

tare_status tare_history_add_run(tare_history *history, const tare_run *run)
{
    TARE_REQUIRE(history);
    TARE_REQUIRE(run);

    TARE_TRY(tare_history_begin_run(history, tare_run_get_info(run)));
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        if (tare_point_get_info(point)->status == TARE_OUTCOME_OK)
            TARE_TRY(add_point(history, run, point));
    }
    return TARE_OK;
}

const tare_run_info *tare_history_run_at(const tare_history *history, size_t index)
{
    return history ? tare_list_at(&history->runs, index) : NULL;
}

const tare_trend *tare_history_trend_at(const tare_history *history, size_t index)
{
    return history ? tare_table_at(&history->trends, index) : NULL;
}

const tare_trend *tare_history_trend(const tare_history *history, const tare_point *point,
                                     const char *metric)
{
    char *key;
    if (!history || !point || !metric)
        return NULL;

    tare_trend wanted = trend_of(point, metric);
    if (make_key(&key, &wanted) != TARE_OK)
        return NULL;
    const tare_trend *trend = tare_table_get(&history->trends, key);
    free(key);
    return trend;
}
