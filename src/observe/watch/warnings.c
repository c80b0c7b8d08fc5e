/* What a watch could not do. */
#include "observe/watch/watch.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Rates need a second sample, and a process may take up a GPU later. */
static bool is_known_at_once(tare_resource resource)
{
    return resource >= TARE_RESOURCE_GPU_MEMORY && resource != TARE_RESOURCE_GPU_PROCESS_MEMORY;
}

static void warn_of_idle_rules(tare_buffer *lines, const tare_watch *watch, size_t index)
{
    const tare_gauge_state *gauge = tare_watch_gauge(watch, index);
    tare_resource resource = tare_watch_source_of(watch, index);
    tare_resource_stats stats = TARE_RESOURCE_STATS_INIT;

    if (gauge->readings + gauge->not_finite > 0) {
        for (size_t i = 0; i < gauge->rule_count; i++) {
            if (isnan(tare_gauge_limit(gauge, &gauge->rules[i])))
                tare_buffer_printf(lines, "a rule on %s cannot fire: its ceiling is not known\n",
                                   gauge->name);
        }
    } else if (resource == TARE_RESOURCE_COUNT) {
        if (!watch->sampling)
            tare_buffer_printf(lines, "%s has a rule, but was never fed\n", gauge->name);
    } else if ((!watch->sampling || is_known_at_once(resource)) &&
               tare_monitor_stats(&stats, watch->monitor, resource) == TARE_OK &&
               *stats.unavailable) {
        tare_buffer_printf(lines, "the rule on %s cannot fire: %s\n", gauge->name,
                           stats.unavailable);
    }
}

static void warn_of_handlers(tare_buffer *lines, const tare_watch *watch)
{
    size_t dropped = tare_watch_count_all(watch).dropped;

    for (size_t i = 0; i < watch->handlers.count; i++) {
        tare_queue_counts tally = tare_queue_count(watch->handlers.items[i]);
        if (tally.failed)
            tare_buffer_printf(lines, "a handler failed on %zu alert%s: %s\n", tally.failed,
                               plural(tally.failed), tally.last_error);
        if (tally.waiting && !watch->sampling)
            tare_buffer_printf(lines, "a handler had not finished %zu alert%s at the end\n",
                               tally.waiting, plural(tally.waiting));
    }
    if (dropped)
        tare_buffer_printf(lines, "slow handlers missed %zu alert%s\n", dropped, plural(dropped));
    if (watch->exporter && tare_queue_count(watch->exporter).failed)
        tare_buffer_printf(lines, "%s\n", tare_queue_count(watch->exporter).last_error);
}

void tare_watch_add_warnings(tare_buffer *lines, const tare_watch *watch)
{
    const tare_gauge_state *gauge;

    for (size_t i = 0; (gauge = tare_watch_gauge(watch, i)); i++) {
        if (gauge->rule_count > 0 && watch->monitor)
            warn_of_idle_rules(lines, watch, i);
        if (gauge->not_finite)
            tare_buffer_printf(lines, "%s was not a finite number %zu time%s\n", gauge->name,
                               gauge->not_finite, plural(gauge->not_finite));
    }
    warn_of_handlers(lines, watch);
    if (watch->bad_lines)
        tare_buffer_printf(lines, "%zu fed line%s could not be read, beginning with %s\n",
                           watch->bad_lines, plural(watch->bad_lines), watch->first_bad_line);
}

tare_status tare_watch_warnings(char **out, tare_watch *watch)
{
    tare_buffer lines = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_watch_enter(watch));

    tare_watch_add_warnings(&lines, watch);
    return tare_watch_leave(watch, tare_buffer_finish(out, &lines));
}
