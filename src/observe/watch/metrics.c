/* The metrics that a watch knows, and the rules on them. */
#include <string.h>

#include "core/base/options.h"
#include "core/base/unit.h"
#include "observe/watch/watch.h"

/* Growth that ended this long ago is still reported, since a job frees its memory as it exits. */
static const double leak_memory_s = 3;

static const struct other_name {
    const char *name, *unit;
    tare_resource resource;
} other_names[] = {
    {"memory", "B", TARE_RESOURCE_MEMORY},
    {"cpu", "%", TARE_RESOURCE_CPU},
    {"gpu_memory", "B", TARE_RESOURCE_GPU_MEMORY},
    {"memory_rss_mb", "MiB", TARE_RESOURCE_RSS},
    {"memory_usage_mb", "MiB", TARE_RESOURCE_MEMORY},
    {"gpu_memory_mb", "MiB", TARE_RESOURCE_GPU_MEMORY},
    {"gpu_memory_utilization", "", TARE_RESOURCE_GPU_MEMORY}, /* as a share of the ceiling */
};

static const tare_gauge_def usually_fed[] = {
    {sizeof(tare_gauge_def), "throughput", "items/s", 0},
    {sizeof(tare_gauge_def), "step_time", "s", 0},
    {sizeof(tare_gauge_def), "loss", "", 0},
};

static tare_status define(tare_watch *watch, const char *name, const char *unit, double ceiling)
{
    return tare_alerter_define(&watch->alerter,
                               &(tare_gauge_def){sizeof(tare_gauge_def), name, unit, ceiling});
}

tare_status tare_watch_define_builtins(tare_watch *watch)
{
    for (tare_resource each = 0; each < TARE_RESOURCE_COUNT; each++) {
        const tare_metric_def *def = tare_resource_def(each);
        bool is_share = each == TARE_RESOURCE_GPU_UTILIZATION ||
                        each == TARE_RESOURCE_GPU_THROTTLED || each == TARE_RESOURCE_CPU_THROTTLED;
        TARE_TRY(define(watch, def->name, def->unit, is_share ? 100 : 0));
    }
    for (size_t i = 0; i < TARE_COUNT_OF(other_names); i++)
        TARE_TRY(define(watch, other_names[i].name, other_names[i].unit, !*other_names[i].unit));
    watch->first_fed = watch->alerter.gauges.count;
    for (size_t i = 0; i < TARE_COUNT_OF(usually_fed); i++)
        TARE_TRY(tare_alerter_define(&watch->alerter, &usually_fed[i]));
    return TARE_OK;
}

tare_resource tare_watch_source_of(const tare_watch *watch, size_t index)
{
    if (index >= watch->first_fed)
        return TARE_RESOURCE_COUNT;
    return index < TARE_RESOURCE_COUNT ? (tare_resource)index
                                       : other_names[index - TARE_RESOURCE_COUNT].resource;
}

/* Memory runs out before its limit where other processes hold some. */
static double ceiling_of(tare_resource resource, const double *values)
{
    switch (resource) {
    case TARE_RESOURCE_MEMORY:
    case TARE_RESOURCE_RSS:
        return fmin(values[TARE_RESOURCE_MEMORY_LIMIT],
                    values[resource] + values[TARE_RESOURCE_MEMORY_AVAILABLE]);
    case TARE_RESOURCE_GPU_MEMORY:
    case TARE_RESOURCE_GPU_PROCESS_MEMORY:
        return values[TARE_RESOURCE_GPU_MEMORY_TOTAL];
    case TARE_RESOURCE_CPU:
        return values[TARE_RESOURCE_CPU_LIMIT];
    default:
        return NAN;
    }
}

static void observe(tare_watch *watch, size_t index, const double *values)
{
    tare_gauge_state *gauge = tare_watch_gauge(watch, index);
    tare_resource resource = tare_watch_source_of(watch, index);
    double ceiling = ceiling_of(resource, values), factor = 1;

    if (index >= TARE_RESOURCE_COUNT)
        factor = *gauge->unit ? tare_unit_of(gauge->unit).factor : ceiling;
    if (!isfinite(values[resource] / factor))
        return;
    if (ceiling > 0)
        gauge->ceiling = ceiling / factor;
    tare_gauge_observe(gauge, watch->sampled_s, values[resource] / factor, watch->alerter.listener);
}

void tare_watch_observe_resources(tare_watch *watch, const double *values)
{
    const tare_gauge_state *memory = tare_watch_gauge(watch, TARE_RESOURCE_MEMORY);

    for (size_t i = 0; i < watch->first_fed; i++)
        observe(watch, i, values);
    tare_alerter_advance(&watch->alerter, watch->sampled_s);

    tare_forecast leak = tare_forecast_from(&memory->past, memory->ceiling);
    if (!isnan(leak.growth_per_s)) {
        watch->leak = leak;
        watch->leak_seen_s = watch->sampled_s;
    }
}

tare_forecast tare_watch_leak(const tare_watch *watch)
{
    bool is_recent = watch->sampled_s - watch->leak_seen_s <= leak_memory_s;

    return is_recent ? watch->leak : (tare_forecast){NAN, NAN, NAN};
}

bool tare_watch_is_fed(const tare_watch *watch, const char *name)
{
    for (size_t i = 0; i < watch->first_fed; i++) {
        if (strcmp(tare_watch_gauge(watch, i)->name, name) == 0)
            return false;
    }
    return true;
}

tare_status tare_watch_define(tare_watch *watch, const tare_gauge_def *def)
{
    tare_gauge_def chosen = TARE_GAUGE_DEF_INIT(NULL);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, def));
    TARE_REQUIRE(chosen.name);
    TARE_TRY(tare_watch_enter(watch));

    return tare_watch_leave(
        watch, tare_watch_is_fed(watch, chosen.name)
                   ? tare_alerter_define(&watch->alerter, &chosen)
                   : tare_fail(TARE_ERR_ARGUMENT, "%s is a metric that tare samples", chosen.name));
}

static tare_status arm(tare_watch *watch, tare_gauge_state *gauge, const tare_armed_rule *armed)
{
    bool fed = tare_watch_is_fed(watch, gauge->name);
    bool needs_ceiling = armed->ceiling_share != 0 ||
                         (armed->rule.condition == TARE_FILLING && armed->rule.limit == 0);
    if (fed && needs_ceiling && isnan(gauge->ceiling))
        return tare_fail(TARE_ERR_ARGUMENT, "%s has no ceiling, so its rule needs a plain limit",
                         gauge->name);

    TARE_TRY(tare_gauge_set_rule(gauge, armed));
    if (!fed || armed->rule.condition != TARE_BELOW)
        return TARE_OK;
    for (size_t i = 0; i < gauge->rule_count; i++) {
        if (gauge->rules[i].rule.condition == TARE_SILENT)
            return TARE_OK;
    }
    return tare_gauge_set_rule(gauge, &(tare_armed_rule){.rule.condition = TARE_SILENT});
}

tare_status tare_watch_set_rule(tare_watch *watch, const tare_rule *rule)
{
    tare_armed_rule armed = {.rule = TARE_RULE_INIT(NULL)};
    tare_gauge_state *gauge;
    TARE_TRY(tare_options_copy(&armed.rule, sizeof armed.rule, rule));
    TARE_REQUIRE(armed.rule.metric);
    TARE_TRY(tare_watch_enter(watch));

    tare_status status = tare_alerter_find(&gauge, &watch->alerter, armed.rule.metric);
    return tare_watch_leave(watch, status == TARE_OK ? arm(watch, gauge, &armed) : status);
}

tare_status tare_watch_parse_rule(tare_watch *watch, const char *text)
{
    tare_armed_rule armed;
    tare_gauge_state *gauge;
    TARE_REQUIRE(text);
    TARE_TRY(tare_watch_enter(watch));

    tare_status status = tare_read_rule(&gauge, &armed, &watch->alerter, text);
    return tare_watch_leave(watch, status == TARE_OK ? arm(watch, gauge, &armed) : status);
}

bool tare_watch_gauge_at(tare_gauge *out, tare_watch *watch, size_t index)
{
    if (tare_watch_enter(watch) != TARE_OK)
        return false;

    const tare_gauge_state *gauge = out ? tare_watch_gauge(watch, index) : NULL;
    tare_gauge described = gauge ? tare_gauge_describe(gauge) : (tare_gauge)TARE_GAUGE_INIT;
    tare_watch_leave(watch, TARE_OK);
    return gauge && tare_options_fill(out, &described) == TARE_OK;
}
