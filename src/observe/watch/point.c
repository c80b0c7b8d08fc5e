/* A watch as a Point. Its times count from the start of the monitor. */
#include <stdlib.h>
#include <string.h>

#include "core/model/builtins.h"
#include "core/model/point.h"
#include "observe/alert/alert_words.h"
#include "observe/watch/watch.h"

static tare_status add_fed(tare_run *run, tare_point *point, const tare_gauge_state *gauge,
                           const tare_downsampled_series *chart, double start_s)
{
    double times[2 * TARE_MOST_SPANS], values[2 * TARE_MOST_SPANS];
    tare_series series = {sizeof series, gauge->name, gauge->unit, times, values, 0};

    for (const tare_span *span = chart->spans; span < chart->spans + chart->count; span++) {
        bool low_first = span->low_at_s < span->high_at_s;
        for (int i = 0; span->first_s >= start_s && i < 1 + (span->low < span->high); i++) {
            bool low = low_first == (i == 0);
            times[series.count] = (low ? span->low_at_s : span->high_at_s) - start_s;
            values[series.count++] = low ? span->low : span->high;
        }
    }
    /* A fed name never displaces what was measured. */
    if (series.count == 0 || tare_point_metric(point, gauge->name))
        return TARE_OK;

    tare_metric_def def = {.size = sizeof def,
                           .name = gauge->name,
                           .unit = gauge->unit,
                           .description = "The mean of the values that the program fed in"};
    if (strcmp(gauge->name, "throughput") == 0)
        def.direction = TARE_DIRECTION_HIGHER;
    if (strcmp(gauge->name, "step_time") == 0)
        def.direction = TARE_DIRECTION_LOWER;
    if (!tare_run_metric_def(run, def.name))
        TARE_TRY(tare_run_define_metric(run, &def));
    TARE_TRY(tare_point_set_value(point, def.name,
                                  tare_downsampled_between(chart, start_s, INFINITY).mean));
    return tare_point_set_series(point, &series);
}

static tare_status add_leak(tare_run *run, tare_point *point, const tare_watch *watch)
{
    const tare_gauge_state *memory = tare_watch_gauge(watch, TARE_RESOURCE_MEMORY);
    tare_forecast leak = tare_watch_leak(watch);
    if (isnan(leak.seconds_left))
        return TARE_OK;

    TARE_TRY(tare_record_value(run, point, "leak_bytes_per_second", leak.growth_per_s, NULL));
    TARE_TRY(tare_record_value(run, point, "memory_left_time", leak.seconds_left, NULL));
    return tare_point_warn(
        point, "memory grew steadily for the last %s (%s), and would run out in about %s, at %s",
        tare_say_duration(leak.seen_for_s).text, tare_say_rate(leak.growth_per_s, 0, "B").text,
        tare_say_duration(leak.seconds_left).text, tare_format_quantity(memory->ceiling, "B").text);
}

static tare_status add_alerts(tare_point *point, const tare_watch *watch, double start_s)
{
    const size_t half = TARE_KEPT_ALERTS / 2;
    size_t lost = watch->alerts > TARE_KEPT_ALERTS ? watch->alerts - TARE_KEPT_ALERTS : 0;

    for (size_t i = 0; i < watch->kept.count; i++) {
        const tare_alert *alert =
            tare_list_at(&watch->kept, i < half ? i : half + (i + lost) % half);
        if (!alert || alert->time_s < start_s)
            continue;
        TARE_TRY(tare_point_add_event(
            point, &(tare_event){sizeof(tare_event), TARE_EVENT_ALERT, alert->metric,
                                 alert->time_s - start_s, alert->duration_s,
                                 tare_alert_severity_name(alert->severity), alert->message,
                                 isfinite(alert->value) ? alert->value : NAN, alert->limit}));
    }
    return lost ? tare_point_warn(point, "%zu alerts from the middle are not listed", lost)
                : TARE_OK;
}

static tare_status add_warnings(tare_point *point, const tare_watch *watch)
{
    tare_buffer lines = {0};
    char *text, *rest;

    tare_watch_add_warnings(&lines, watch);
    TARE_TRY(tare_buffer_finish(&text, &lines));
    tare_status status = TARE_OK;
    for (const char *line = strtok_r(text, "\n", &rest); line && status == TARE_OK;
         line = strtok_r(NULL, "\n", &rest))
        status = tare_point_add_warning(point, line);
    free(text);
    return status;
}

static tare_status add_findings(tare_run *run, tare_point *point, const tare_watch *watch)
{
    tare_monitor_summary summary = TARE_MONITOR_SUMMARY_INIT;

    TARE_TRY(tare_monitor_summarize(&summary, watch->monitor));
    double start_s = summary.start_s - watch->origin_s;
    for (size_t i = 0; i < watch->charts.count; i++) {
        tare_table_entry chart = watch->charts.entries[i];
        TARE_TRY(add_fed(run, point, tare_table_get(&watch->alerter.gauges, chart.key), chart.item,
                         start_s));
    }
    TARE_TRY(add_leak(run, point, watch));
    TARE_TRY(add_alerts(point, watch, start_s));
    return add_warnings(point, watch);
}

static tare_status add_watch(tare_point **out, tare_run *run, tare_watch *watch)
{
    if (!watch->monitor)
        return tare_fail(TARE_ERR_ARGUMENT, "the watch has never been started");

    /* Outside the lock, since it may start git. */
    TARE_TRY(tare_run_add_monitor(out, run, watch->name, watch->monitor));
    TARE_TRY(tare_watch_enter(watch));
    return tare_watch_leave(watch, add_findings(run, *out, watch));
}

tare_status tare_run_add_watch(tare_point **out, tare_run *run, tare_watch *watch)
{
    tare_point *point = NULL;
    tare_status status = tare_watch_take_control(watch);

    if (status == TARE_OK) {
        status = add_watch(&point, run, watch);
        pthread_mutex_unlock(&watch->control);
    }
    if (out)
        *out = status == TARE_OK ? point : NULL;
    return status;
}
