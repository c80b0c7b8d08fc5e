/* Metrics that the program feeds in, by a call or as lines of text. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "observe/watch/watch.h"

#define SEPARATORS " \t\r,="

static tare_status find_or_define(tare_gauge_state **out, tare_watch *watch, const char *name)
{
    if (!tare_table_get(&watch->alerter.gauges, name))
        TARE_TRY(tare_alerter_define(&watch->alerter, &(tare_gauge_def)TARE_GAUGE_DEF_INIT(name)));
    return tare_alerter_find(out, &watch->alerter, name);
}

static tare_status feed(tare_watch *watch, const char *name, double value)
{
    tare_downsampled_series *chart = tare_table_get(&watch->charts, name);
    tare_gauge_state *gauge;

    TARE_TRY(find_or_define(&gauge, watch, name));
    if (!chart) {
        if (!tare_watch_is_fed(watch, name))
            return tare_fail(TARE_ERR_ARGUMENT, "%s is a metric that tare samples", name);
        chart = calloc(1, sizeof *chart);
        TARE_TRY(tare_table_put(&watch->charts, name, chart, free));
        chart->even = true;
    }

    double now_s = tare_watch_now_s(watch);
    if (isfinite(value))
        tare_downsampled_add(chart, now_s, value);
    tare_gauge_observe(gauge, now_s, value, watch->alerter.listener);
    return TARE_OK;
}

tare_status tare_watch_feed(tare_watch *watch, const char *metric, double value)
{
    TARE_REQUIRE(metric);
    TARE_TRY(tare_watch_enter(watch));

    return tare_watch_leave(watch, feed(watch, metric, value));
}

static tare_status read_line(tare_watch *watch)
{
    char *rest, *end;

    if (watch->line_length > TARE_LONGEST_FEED_LINE)
        return tare_fail(TARE_ERR_FORMAT, "longer than the limit of %d bytes",
                         TARE_LONGEST_FEED_LINE);
    if (memchr(watch->line, 0, watch->line_length))
        return tare_fail(TARE_ERR_FORMAT, "it holds a zero byte");

    watch->line[watch->line_length] = 0;
    for (const char *name = strtok_r(watch->line, SEPARATORS, &rest); name && *name != '#';
         name = strtok_r(NULL, SEPARATORS, &rest)) {
        const char *number = strtok_r(NULL, " \t\r=", &rest);
        double value = number ? tare_read_double(number, &end) : NAN;
        if (!number || end == number || (*end && strcmp(end, ",") != 0))
            return tare_fail(TARE_ERR_FORMAT, "expected a number after '%.64s', found '%.64s'",
                             name, number ? number : "");
        TARE_TRY(feed(watch, name, value));
    }
    return TARE_OK;
}

static void end_line(tare_watch *watch)
{
    watch->lines++;
    if (read_line(watch) != TARE_OK && watch->bad_lines++ == 0)
        tare_format(watch->first_bad_line, sizeof watch->first_bad_line, "line %zu: %s",
                    watch->lines, tare_last_error());
    watch->line_length = 0;
}

tare_status tare_watch_feed_text(tare_watch *watch, const char *bytes, size_t length)
{
    TARE_REQUIRE(bytes);
    TARE_TRY(tare_watch_enter(watch));

    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n')
            end_line(watch);
        else if (watch->line_length <= TARE_LONGEST_FEED_LINE)
            watch->line[watch->line_length++] = bytes[i];
    }
    return tare_watch_leave(watch, TARE_OK);
}
