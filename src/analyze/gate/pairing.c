/* Which results of two Runs belong together, and why some cannot be compared. */
#include <stdlib.h>
#include <string.h>

#include "analyze/gate/case.h"
#include "analyze/gate/limits.h"
#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/model/builtins.h"
#include "core/model/identity.h"
#include "core/model/map.h"
#include "core/model/metric_uncertainty.h"
#include "core/model/rules.h"

static tare_status identify(char **out, const tare_point *point, const tare_rules *rules)
{
    const tare_point_info *info = tare_point_get_info(point);
    tare_buffer key = {0};

    tare_add_identity(&key, tare_rules_latest_name(rules, info->name), info->scenario,
                      tare_point_tags(point));
    return tare_buffer_finish(out, &key);
}

static tare_status index_points(tare_table *index, const tare_run *run, const tare_rules *rules)
{
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < tare_run_point_count(run); i++) {
        char *key;
        TARE_TRY(identify(&key, tare_run_point_at(run, i), rules));
        status = tare_table_put(index, key, tare_run_point_at(run, i), tare_keep);
        free(key);
    }
    return status;
}

static tare_status look_up(const tare_point **out, const tare_table *index, const tare_point *point,
                           const tare_rules *rules)
{
    char *key;

    TARE_TRY(identify(&key, point, rules));
    *out = tare_table_get(index, key);
    free(key);
    return TARE_OK;
}

static tare_outcome outcome_of(const tare_point *point)
{
    return tare_point_get_info(point)->status;
}

/* The unit is that of the Run where it has one, and the direction that of the rules. */
static tare_status define_metric(const tare_metric_def **out, tare_check_state *check,
                                 const char *name)
{
    const tare_rules *rules = check->options.rules;
    const tare_metric_def *ruled = rules ? tare_table_get(&rules->metric_defs, name) : NULL;
    const tare_metric_def *found = tare_run_metric_def(check->current, name);

    found = found ? found : tare_run_metric_def(check->baseline, name);
    if (!tare_run_metric_def(check->result, name) && (found || ruled)) {
        tare_metric_def def = found ? *found : *ruled;
        def.direction = ruled ? ruled->direction : def.direction;
        TARE_TRY(tare_run_define_metric(check->result, &def));
    }
    *out = tare_run_metric_def(check->result, name);
    return TARE_OK;
}

/* Leaves *out NULL for what the rules ignore. */
static tare_status open_case(tare_case **out, tare_check_state *check, const tare_point *point,
                             const char *metric)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_metric_def *def;
    tare_limit limit;
    *out = NULL;
    TARE_TRY(define_metric(&def, check, metric));
    TARE_TRY(tare_limits_find(&limit, check->options.rules, check->options.threshold, info->name,
                              metric,
                              def                                ? def->unit
                              : tare_point_metric(point, metric) ? ""
                                                                 : NULL));
    if (limit.ignore)
        return TARE_OK;

    tare_case *each = malloc(sizeof *each);
    TARE_TRY(tare_list_push(&check->cases, each, free));
    *each = (tare_case){.result = TARE_COMPARISON_INIT,
                        .point = point,
                        .limit = limit,
                        .unit = def ? def->unit : "",
                        .direction = def ? def->direction : TARE_DIRECTION_INFO};
    each->result.name = info->name;
    each->result.scenario = info->scenario;
    each->result.tags = tare_point_tags(point);
    each->result.metric = metric;
    *out = each;
    return TARE_OK;
}

static void settle(tare_case *each, tare_verdict verdict, tare_gate gate, const char *reason)
{
    if (!each)
        return;
    each->result.verdict = verdict;
    each->result.gate = gate;
    each->result.reason = reason;
}

/* A benchmark that is missing altogether is listed once, not for each metric. */
static const char *headline_of(const tare_point *point)
{
    const tare_metric *first = point ? tare_point_metric_at(point, 0) : NULL;

    return !first || tare_point_metric(point, "time") ? "time" : first->name;
}

static bool find_conflict(tare_case *each, const tare_point *before)
{
    const tare_map *now = tare_point_conditions(each->point);
    const tare_map *then = before ? tare_point_conditions(before) : NULL;
    const char *key = tare_map_next_conflict(now, then, &(size_t){0});

    if (key)
        tare_format(each->reason, sizeof each->reason, "its %.40s was %.60s, and is now %.60s", key,
                    tare_map_get(then, key), tare_map_get(now, key));
    return key;
}

/* A value that has no unit is taken to be in the other Run's. */
static double factor_from(const char *unit, const tare_case *each)
{
    return *unit && *each->unit ? tare_unit_ratio(unit, each->unit) : 1;
}

static void attach_trend(tare_case *each, const tare_history *history, const tare_point *before)
{
    const tare_trend *trend = tare_history_trend(history, each->point, each->result.metric);

    trend = trend ? trend : tare_history_trend(history, before, each->result.metric);
    each->trend_factor = trend ? factor_from(trend->unit, each) : NAN;
    each->trend = trend && trend->count > 0 && !isnan(each->trend_factor) ? trend : NULL;
}

/* `factor` converts the metric's unit. */
static tare_estimate estimate_of(const tare_metric *metric, double factor)
{
    return (tare_estimate){metric->value * factor,
                           tare_uncertainty_times(tare_uncertainty_of(metric), factor),
                           fmax(1, fmax((double)metric->n, (double)metric->sample_count))};
}

static void pair_metric(tare_case *each, const tare_check_state *check, const tare_point *before,
                        const tare_metric *metric)
{
    const tare_metric *earlier = before && outcome_of(before) == TARE_OUTCOME_OK
                                     ? tare_point_metric(before, metric->name)
                                     : NULL;
    const char *earlier_unit = tare_unit_in(check->baseline, metric->name);
    double factor = factor_from(earlier_unit, each);

    each->after = estimate_of(metric, 1);
    each->before =
        earlier ? estimate_of(earlier, factor) : (tare_estimate){NAN, TARE_UNKNOWN_NOISE};
    each->result.value = metric->value;
    each->result.baseline_value = each->before.value;
    if (before && strcmp(tare_point_get_info(before)->name, each->result.name) != 0)
        each->result.baseline = tare_point_get_info(before)->name;
    attach_trend(each, check->options.history, before);

    if (!earlier && !(each->trend && check->options.follow_history)) {
        settle(each, TARE_VERDICT_NEW, TARE_GATE_NONE,
               before ? "the baseline has no value for it" : NULL);
    } else if (each->direction == TARE_DIRECTION_INFO) {
        settle(each, TARE_VERDICT_INCOMPARABLE, TARE_GATE_NONE,
               "nothing says whether higher or lower is better");
    } else if (earlier && isnan(factor)) {
        tare_format(each->reason, sizeof each->reason, "it was in %.60s, and is now in %.60s",
                    earlier_unit, each->unit);
        settle(each, TARE_VERDICT_INCOMPARABLE, TARE_GATE_UNDECIDED, each->reason);
    } else if (find_conflict(each, before)) {
        settle(each, TARE_VERDICT_INCOMPARABLE, TARE_GATE_UNDECIDED, each->reason);
    } else {
        each->comparable = true;
    }
}

static void drop_last_case(tare_check_state *check)
{
    free(check->cases.items[--check->cases.count]);
}

static tare_status pair_metrics(tare_check_state *check, const tare_point *before,
                                const tare_point *after)
{
    const tare_metric *metric;
    tare_case *each;

    for (size_t i = 0; (metric = tare_point_metric_at(after, i)); i++) {
        TARE_TRY(open_case(&each, check, after, metric->name));
        if (!each)
            continue;
        pair_metric(each, check, before, metric);

        bool is_info = each->direction == TARE_DIRECTION_INFO &&
                       tare_run_metric_def(check->result, metric->name);
        bool is_echo = !before && !each->comparable;
        if ((is_echo ? strcmp(metric->name, headline_of(after)) != 0 : is_info) &&
            !tare_limit_has_bounds(&each->limit))
            drop_last_case(check);
    }
    for (size_t i = 0; before && (metric = tare_point_metric_at(before, i)); i++) {
        if (tare_point_metric(after, metric->name))
            continue;
        TARE_TRY(open_case(&each, check, after, metric->name));
        settle(each, TARE_VERDICT_MISSING, TARE_GATE_UNDECIDED,
               tare_map_get(tare_point_unavailable(after), metric->name));
        if (each && each->direction == TARE_DIRECTION_INFO)
            drop_last_case(check);
    }
    return TARE_OK;
}

static tare_status pair_point(tare_check_state *check, const tare_point *before,
                              const tare_point *after)
{
    const tare_point_info *info = tare_point_get_info(after);
    bool ran_before = before && outcome_of(before) == TARE_OUTCOME_OK;
    tare_case *each;
    TARE_TRY(tare_check_interrupt());
    if (info->status == TARE_OUTCOME_OK && tare_point_metric_at(after, 0))
        return pair_metrics(check, before, after);

    TARE_TRY(open_case(&each, check, after, headline_of(before)));
    if (info->status == TARE_OUTCOME_FAILED) {
        settle(each, TARE_VERDICT_FAILED, TARE_GATE_UNDECIDED, info->reason);
    } else if (each) {
        const char *cause = info->reason
                                ? info->reason
                                : tare_map_get(tare_point_unavailable(after), each->result.metric);
        tare_format(each->reason, sizeof each->reason, "%s%s%s",
                    info->status == TARE_OUTCOME_OK ? "it has no value" : "it was skipped",
                    cause ? ": " : "", cause ? cause : "");
        ran_before = ran_before && tare_point_metric_at(before, 0);
        settle(each, ran_before ? TARE_VERDICT_MISSING : TARE_VERDICT_INCOMPARABLE,
               ran_before ? TARE_GATE_UNDECIDED : TARE_GATE_NONE, each->reason);
    }
    return TARE_OK;
}

static tare_status pair_all(tare_check_state *check, const tare_table *earlier,
                            const tare_table *later)
{
    const tare_rules *rules = check->options.rules;
    const tare_point *point, *other;
    tare_case *each;

    for (size_t i = 0; (point = tare_run_point_at(check->current, i)); i++) {
        TARE_TRY(look_up(&other, earlier, point, rules));
        TARE_TRY(pair_point(check, other, point));
    }
    for (size_t i = 0; (point = tare_table_at(earlier, i)); i++) {
        if (tare_table_get(later, earlier->entries[i].key) ||
            outcome_of(point) == TARE_OUTCOME_SKIPPED)
            continue;
        TARE_TRY(open_case(&each, check, point, headline_of(point)));
        settle(each, TARE_VERDICT_MISSING, TARE_GATE_UNDECIDED, NULL);
    }
    return TARE_OK;
}

tare_status tare_pair_points(tare_check_state *check)
{
    const tare_rules *rules = check->options.rules;
    tare_table earlier = {0}, later = {0};
    tare_status status =
        tare_limits_verify(rules, (const tare_run *[]){check->baseline, check->current}, 2);

    if (status == TARE_OK)
        status = index_points(&earlier, check->baseline, rules);
    if (status == TARE_OK)
        status = index_points(&later, check->current, rules);
    if (status == TARE_OK)
        status = pair_all(check, &earlier, &later);
    tare_table_clear(&earlier, tare_keep);
    tare_table_clear(&later, tare_keep);
    return status;
}

static tare_status remeasure(tare_list *remeasured, tare_case *each, const tare_table *index,
                             const tare_run *rerun)
{
    const tare_point *point;
    TARE_TRY(look_up(&point, index, each->point, NULL));

    const tare_metric *metric = point ? tare_point_metric(point, each->result.metric) : NULL;
    double factor = factor_from(tare_unit_in(rerun, each->result.metric), each);
    if (!metric || outcome_of(point) != TARE_OUTCOME_OK || isnan(factor) ||
        (each->relative && metric->value <= 0))
        return TARE_OK;
    each->after = estimate_of(metric, factor);
    each->result.first_value = each->result.value;
    each->result.value = each->after.value;
    return tare_list_push(remeasured, each, tare_keep);
}

tare_status tare_pair_rerun(tare_list *remeasured, const tare_list *suspects, const tare_run *rerun)
{
    tare_table index = {0};
    tare_status status = index_points(&index, rerun, NULL);

    for (size_t i = 0; status == TARE_OK && i < suspects->count; i++)
        status = remeasure(remeasured, suspects->items[i], &index, rerun);
    tare_table_clear(&index, tare_keep);
    return status;
}
