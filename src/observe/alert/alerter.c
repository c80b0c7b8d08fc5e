#include "observe/alert/alerter.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"

enum {
    DEFAULT_HISTORY = 100
};

void tare_alerter_clear(tare_alerter *alerter)
{
    tare_table_clear(&alerter->gauges, free);
}

tare_status tare_alerter_find(tare_gauge_state **out, const tare_alerter *alerter, const char *name)
{
    *out = tare_table_get(&alerter->gauges, name);
    if (*out)
        return TARE_OK;

    tare_buffer known = {0};
    for (size_t i = 0; i < alerter->gauges.count; i++)
        tare_buffer_printf(&known, "%s%s", i ? ", " : "", alerter->gauges.entries[i].key);
    tare_set_error("unknown metric '%.100s'. Define it first, or use one of: %s", name,
                   known.text ? known.text : "(none)");
    tare_buffer_clear(&known);
    return TARE_ERR_ARGUMENT;
}

static tare_status add_gauge(tare_gauge_state **out, tare_alerter *alerter, const char *name)
{
    TARE_TRY(tare_check_gauge_name(name));
    if (alerter->gauges.count == TARE_MOST_GAUGES)
        return tare_fail(TARE_ERR_ARGUMENT, "%s would pass the limit of %d metrics", name,
                         TARE_MOST_GAUGES);
    size_t history = alerter->history ? alerter->history : DEFAULT_HISTORY;
    *out = calloc(1, sizeof **out + history * sizeof(double));
    TARE_TRY(tare_table_put(&alerter->gauges, name, *out, free));
    memcpy((*out)->name, name, strlen(name) + 1);
    (*out)->history = history;
    (*out)->latest = NAN;
    (*out)->last_s = alerter->now_s;
    return TARE_OK;
}

tare_status tare_alerter_define(tare_alerter *alerter, const tare_gauge_def *def)
{
    tare_gauge_state *gauge = tare_table_get(&alerter->gauges, def->name);
    const char *unit = def->unit ? def->unit : "";
    if (strlen(unit) >= sizeof gauge->unit)
        return tare_fail(TARE_ERR_ARGUMENT, "the unit of %.100s is longer than %zu bytes",
                         def->name, sizeof gauge->unit - 1);
    if (!gauge)
        TARE_TRY(add_gauge(&gauge, alerter, def->name));
    memmove(gauge->unit, unit, strlen(unit) + 1);
    gauge->ceiling = def->ceiling > 0 && isfinite(def->ceiling) ? def->ceiling : NAN;
    return TARE_OK;
}

void tare_alerter_advance(tare_alerter *alerter, double time_s)
{
    alerter->now_s = time_s;
    for (size_t i = 0; i < alerter->gauges.count; i++)
        tare_gauge_advance(tare_table_at(&alerter->gauges, i), time_s, alerter->listener);
}
