#include "analyze/gate/limits.h"

#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/pattern.h"
#include "core/base/unit.h"
#include "core/model/rules.h"
#include "core/stats/verdict.h"

/* The limits that cover a name and a metric, in their order. NULL stands for any of either. */
typedef struct limit_search {
    const tare_rules *rules;
    const char *name, *metric;
    tare_pattern_search by[2], *fewer;
    size_t number; /* of the latest */
} limit_search;

static void begin_search(limit_search *self, const tare_rules *rules, const char *name,
                         const char *metric)
{
    self->rules = rules;
    self->name = name;
    self->metric = metric;
    if (rules && name)
        tare_pattern_search_begin(&self->by[0], &rules->names, name);
    if (rules && metric)
        tare_pattern_search_begin(&self->by[1], &rules->metrics, metric);
    self->fewer = &self->by[rules && (!name || (metric && self->by[1].count < self->by[0].count))];
}

static const tare_limit *next_limit(limit_search *self)
{
    const tare_limit *limit = NULL;

    while (self->rules &&
           (limit = tare_list_at(&self->rules->limits,
                                 self->number = tare_pattern_search_next(self->fewer)))) {
        if ((!self->name || tare_pattern_matches(limit->name, self->name)) &&
            (!self->metric || tare_pattern_matches(limit->metric, self->metric)))
            break;
    }
    return limit;
}

static void mark_limits(bool *used, const tare_rules *rules, const char *name, const char *metric)
{
    limit_search search;

    for (begin_search(&search, rules, name, metric); next_limit(&search);)
        used[search.number] = true;
}

/* A Point that failed has no metrics. What one side lacks has a comparison, and may have no Point.
 */
static void mark_used(bool *used, const tare_rules *rules, const tare_run *run)
{
    const tare_comparison *finding;
    const tare_point *point;
    const tare_metric *metric;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (!tare_point_metric_at(point, 0))
            mark_limits(used, rules, tare_point_get_info(point)->name, NULL);
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++)
            mark_limits(used, rules, tare_point_get_info(point)->name, metric->name);
    }
    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        if (finding->pairs == 0)
            mark_limits(used, rules, finding->name, NULL);
    }
}

tare_status tare_limits_verify(const tare_rules *rules, const tare_run *const *runs, size_t count)
{
    const tare_limit *limit;
    if (!rules || rules->limits.count == 0)
        return TARE_OK;

    bool *used = calloc(rules->limits.count, sizeof *used);
    if (!used)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        mark_used(used, rules, runs[i]);
    for (size_t i = 0; (limit = tare_list_at(&rules->limits, i)) && (used[i] || limit->ignore);)
        i++;
    free(used);
    return !limit ? TARE_OK
                  : tare_fail(TARE_ERR_ARGUMENT,
                              "the limit on name '%s' and metric '%s' matches nothing in either "
                              "run: correct it or remove it",
                              limit->name ? limit->name : "*", limit->metric ? limit->metric : "*");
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
    limit_search search;

    *out = (tare_limit)TARE_LIMIT_INIT;
    out->threshold = threshold;
    for (begin_search(&search, rules, name, metric); (limit = next_limit(&search));) {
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
    limit_search search;
    bool ignores = false;

    for (begin_search(&search, rules, name, NULL); (limit = next_limit(&search));)
        ignores = limit->ignore && (ignores || tare_pattern_matches(limit->metric, ""));
    return ignores;
}

bool tare_limits_bound_any(const tare_rules *rules, const char *name)
{
    const tare_limit *limit;
    limit_search search;

    for (begin_search(&search, rules, name, NULL); (limit = next_limit(&search));) {
        if (tare_limit_has_bounds(limit))
            return true;
    }
    return false;
}

bool tare_limits_ask_for(const tare_rules *rules, const char *metric)
{
    const tare_limit *limit;
    limit_search search;

    for (begin_search(&search, rules, NULL, metric); (limit = next_limit(&search));) {
        if (!limit->ignore && limit->metric)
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
