#include "analyze/gate/limits.h"

#include "core/base/error.h"
#include "core/base/pattern.h"
#include "core/base/unit.h"
#include "core/model/rules.h"

static bool covers_point(const tare_limit *limit, const tare_point *point)
{
    const tare_metric *metric;

    if (!tare_pattern_matches(limit->name, tare_point_get_info(point)->name))
        return false;
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (tare_pattern_matches(limit->metric, metric->name))
            return true;
    }
    return !tare_point_metric_at(point, 0); /* it failed, which is reported as such */
}

static bool covers_any(const tare_limit *limit, const tare_run *run)
{
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        if (covers_point(limit, tare_run_point_at(run, i)))
            return true;
    }
    return false;
}

tare_status tare_limits_verify(const tare_rules *rules, const tare_run *baseline,
                               const tare_run *current)
{
    for (size_t i = 0; rules && i < rules->limits.count; i++) {
        const tare_limit *limit = rules->limits.items[i];
        if (!limit->ignore && !covers_any(limit, current) && !covers_any(limit, baseline))
            return tare_fail(TARE_ERR_ARGUMENT,
                             "the limit on name '%s' and metric '%s' matches nothing in either "
                             "run: correct it or remove it",
                             limit->name ? limit->name : "*", limit->metric ? limit->metric : "*");
    }
    return TARE_OK;
}

static void overlay(double *setting, double value)
{
    if (!isnan(value))
        *setting = value;
}

tare_status tare_limits_find(tare_limit *out, const tare_check_options *options, const char *name,
                             const char *metric, const char *unit)
{
    *out = (tare_limit)TARE_LIMIT_INIT;
    out->threshold = options->threshold;

    for (size_t i = 0; options->rules && i < options->rules->limits.count; i++) {
        const tare_limit *limit = options->rules->limits.items[i];
        if (!tare_pattern_matches(limit->name, name) ||
            !tare_pattern_matches(limit->metric, metric))
            continue;

        double factor = !unit ? NAN : limit->unit ? tare_unit_ratio(limit->unit, unit) : 1;
        if (unit && isnan(factor))
            return tare_fail(TARE_ERR_ARGUMENT,
                             "a limit on %s of '%s' is in '%s', but it is in '%s'", metric, name,
                             limit->unit, unit);
        out->ignore = limit->ignore;
        overlay(&out->threshold, limit->threshold);
        overlay(&out->tolerance, limit->tolerance * factor);
        overlay(&out->max, limit->max * factor);
        overlay(&out->min, limit->min * factor);
    }
    return TARE_OK;
}
