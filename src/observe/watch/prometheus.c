/* A watch as a file for node_exporter's textfile collector. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/file.h"
#include "observe/alert/alert_words.h"
#include "observe/watch/exposition.h"
#include "observe/watch/watch.h"

static void expose_one(tare_exposition *text, const char *name, const char *help, double value)
{
    tare_expose_family(text, name, help);
    tare_expose(text, NULL, value);
}

static void expose_readings(tare_exposition *text, const tare_watch *watch)
{
    const tare_gauge_state *gauge;

    for (tare_resource each = 0; each < TARE_RESOURCE_COUNT; each++) {
        gauge = tare_watch_gauge(watch, each);
        /* A resource that the last sample lacked is unknown, not unchanged. */
        expose_one(text, gauge->name, tare_resource_def(each)->description,
                   gauge->last_s >= watch->sampled_s ? gauge->latest : NAN);
    }
    tare_expose_family(text, "fed", "The latest value of a metric that the program feeds in");
    for (size_t i = 0; i < watch->charts.count; i++) {
        gauge = tare_table_get(&watch->alerter.gauges, watch->charts.entries[i].key);
        tare_expose(text, (const char *[]){"metric", gauge->name, "unit", gauge->unit, NULL},
                    gauge->latest);
    }
    expose_one(text, "memory_left_seconds", "Until steady growth would use up the memory",
               tare_watch_leak(watch).seconds_left);
}

static void expose_rules(tare_exposition *text, const tare_gauge_state *gauge)
{
    for (tare_condition condition = TARE_ABOVE; condition <= TARE_FILLING; condition++) {
        double severity = NAN;
        for (size_t i = 0; i < gauge->rule_count; i++) {
            if (gauge->rules[i].rule.condition == condition)
                severity = fmax(severity, gauge->rules[i].breach.announced);
        }
        tare_expose(text,
                    (const char *[]){"metric", gauge->name, "condition",
                                     tare_condition_name(condition), NULL},
                    severity);
    }
}

static tare_status render(char **out, const tare_watch *watch)
{
    tare_exposition text = {.source = watch->name};
    tare_watch_counts counts = tare_watch_count_all(watch);

    expose_one(&text, "watching", "1 while sampling, and 0 after", watch->sampling);
    expose_one(&text, "written_timestamp_seconds", "When this was written", (double)time(NULL));
    expose_readings(&text, watch);
    tare_expose_family(&text, "alert_severity", "0 if quiet, then 1 (info) to 4 (critical)");
    for (size_t i = 0; tare_watch_gauge(watch, i); i++)
        expose_rules(&text, tare_watch_gauge(watch, i));
    expose_one(&text, "alerts_total", "Alerts and recoveries", (double)counts.alerts);
    expose_one(&text, "alerts_dropped_total", "Alerts that a slow handler missed",
               (double)counts.dropped);
    expose_one(&text, "handler_failures_total", "Alerts that a handler failed on",
               (double)counts.failed);
    return tare_buffer_finish(out, &text.out);
}

void tare_watch_export(tare_watch *watch)
{
    char *text;

    if (!watch->exporter || render(&text, watch) != TARE_OK)
        return;
    watch->exported_s = watch->sampled_s;
    tare_queue_post(watch->exporter, text, strlen(text) + 1);
    free(text);
}

static tare_status replace_file(void *path, const void *text, const atomic_bool *abandoned)
{
    (void)abandoned;
    return tare_file_replace(path, text, strlen(text));
}

static tare_status open_exporter(tare_watch *watch, const char *path)
{
    if (watch->exporter)
        return tare_fail(TARE_ERR_ARGUMENT, "the watch has a Prometheus file already");

    /* The full path, in case the program changes its directory. */
    char *full = realpath(path, NULL);
    if (!full && !(full = strdup(path)))
        return tare_fail_memory();
    return tare_queue_open(&watch->exporter, (tare_recipient){replace_file, free, full}, 1);
}

tare_status tare_watch_add_prometheus(tare_watch *watch, const char *path)
{
    char *text;
    TARE_REQUIRE(path);
    TARE_TRY(tare_watch_enter(watch));
    TARE_TRY(tare_watch_leave(watch, render(&text, watch)));

    tare_status status = tare_file_replace(path, text, strlen(text));
    free(text);
    TARE_TRY(status);
    TARE_TRY(tare_watch_enter(watch));
    return tare_watch_leave(watch, open_exporter(watch, path));
}
