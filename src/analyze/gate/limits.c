#include "analyze/gate/limits.h"

#include "core/base/number.h"
#include "core/base/pattern.h"
#include "core/base/unit.h"
#include "core/model/rules.h"
#include "core/stats/verdict.h"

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

/* What one side lacks has a comparison, and may have no Point. */
static bool covers_any(const tare_limit *limit, const tare_run *run)
{
    const tare_comparison *finding;

    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        if (covers_point(limit, tare_run_point_at(run, i)))
            return true;
    }
    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        if (finding->pairs == 0 && tare_pattern_matches(limit->name, finding->name))
            return true;
    }
    return false;
}

static const tare_limit *limit_at(const tare_rules *rules, size_t index)
{
    return rules ? tare_list_at(&rules->limits, index) : NULL;
}

tare_status tare_limits_verify(const tare_rules *rules, const tare_run *const *runs, size_t count)
{
    const tare_limit *limit;

    for (size_t i = 0; (limit = limit_at(rules, i)); i++) {
        bool is_used = limit->ignore;
        for (size_t k = 0; k < count && !is_used; k++)
            is_used = covers_any(limit, runs[k]);
        if (!is_used)
            return tare_fail(TARE_ERR_ARGUMENT,
                             "the limit on name '%s' and metric '%s' matches nothing in either "
                             "run: correct it or remove it",
                             limit->name ? limit->name : "*", limit->metric ? limit->metric : "*");
    }
    return TARE_OK;
}

double tare_rules_threshold(const tare_rules *rules, double otherwise)
{
    return rules && !isnan(rules->threshold) ? rules->threshold : otherwise;
}

static void overlay(double *setting, double value)
{
    if (!isnan(value))
        *setting = value;
}

tare_status tare_limits_find(tare_limit *out, const tare_rules *rules, double threshold,
                             const char *name, const char *metric, const char *unit)
{
    const tare_limit *limit;

    *out = (tare_limit)TARE_LIMIT_INIT;
    out->threshold = threshold;
    for (size_t i = 0; (limit = limit_at(rules, i)); i++) {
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

bool tare_limits_ignore_whole(const tare_rules *rules, const char *name)
{
    const tare_limit *limit;
    bool ignores = false;

    for (size_t i = 0; (limit = limit_at(rules, i)); i++) {
        if (tare_pattern_matches(limit->name, name))
            ignores = limit->ignore && (ignores || tare_pattern_matches(limit->metric, ""));
    }
    return ignores;
}

bool tare_limits_bound_any(const tare_rules *rules, const char *name)
{
    const tare_limit *limit;

    for (size_t i = 0; (limit = limit_at(rules, i)); i++) {
        if (tare_limit_has_bounds(limit) && tare_pattern_matches(limit->name, name))
            return true;
    }
    return false;
}

bool tare_limits_ask_for(const tare_rules *rules, const char *metric)
{
    const tare_limit *limit;

    for (size_t i = 0; (limit = limit_at(rules, i)); i++) {
        if (!limit->ignore && limit->metric && tare_pattern_matches(limit->metric, metric))
            return true;
    }
    return false;
}

void tare_limit_tolerate(tare_comparison *finding, const tare_limit *limit, double difference)
{
    if (!(fabs(difference) <= limit->tolerance) || finding->pairs < TARE_FEWEST_PAIRS)
        return;

    finding->reason =
        finding->verdict == TARE_VERDICT_SAME ? NULL : "the change is within its tolerance";
    finding->verdict = TARE_VERDICT_SAME;
    finding->gate = finding->gate == TARE_GATE_NONE ? TARE_GATE_NONE : TARE_GATE_PASSED;
    finding->severity = TARE_SEVERITY_NONE;
}

bool tare_limit_enforce(tare_comparison *finding, const tare_limit *limit, const char *unit,
                        char *reason, size_t size)
{
    bool too_high = finding->value > limit->max;
    if (!too_high && !(finding->value < limit->min))
        return false;

    tare_format(reason, size, "%s its limit of %s", too_high ? "above" : "below",
                tare_format_quantity(too_high ? limit->max : limit->min, unit).text);
    finding->reason = reason;
    finding->verdict = TARE_VERDICT_WORSE;
    finding->gate = TARE_GATE_FAILED;
    if (finding->severity < TARE_SEVERITY_MAJOR)
        finding->severity = TARE_SEVERITY_MAJOR;
    return true;
}
