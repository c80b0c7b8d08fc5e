#include "measure/suite/benchmark_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/map.h"
#include "core/model/point.h"

/* A tool's own figure covers many calls, so `same` need not wait for more pairs of them. */
enum {
    SAMPLES_IN_A_RESULT = TARE_FEWEST_PAIRS_FOR_SAME / TARE_FEWEST_PAIRS
};

static const tare_point *point_of(const tare_benchmark_comparison *benchmark, size_t side)
{
    return tare_run_point_at(benchmark->latest.results[side], 0);
}

static const tare_point_info *info_of(const tare_benchmark_comparison *benchmark, size_t side)
{
    return tare_point_get_info(point_of(benchmark, side));
}

static const char *conflict_of(const tare_benchmark_comparison *benchmark)
{
    return tare_map_next_conflict(tare_point_conditions(point_of(benchmark, TARE_BASELINE)),
                                  tare_point_conditions(point_of(benchmark, TARE_CANDIDATE)),
                                  &(size_t){0});
}

bool tare_benchmark_is_comparable(const tare_benchmark_comparison *benchmark)
{
    return (benchmark->latest.turns > 0 || benchmark->latest.has_results_only) &&
           info_of(benchmark, TARE_BASELINE)->status == TARE_OUTCOME_OK &&
           info_of(benchmark, TARE_CANDIDATE)->status == TARE_OUTCOME_OK && !conflict_of(benchmark);
}

/* Of a metric that the benchmark set itself, or else NULL. */
static const tare_metric_def *own_def(const tare_benchmark_comparison *benchmark, size_t side,
                                      const char *name)
{
    const tare_metric_def *def = tare_run_metric_def(benchmark->latest.results[side], name);

    return def && strcmp(def->group, TARE_OWN_METRICS) == 0 ? def : NULL;
}

static bool is_contested(const tare_benchmark_comparison *benchmark, const char *name)
{
    const tare_metric_def *old = own_def(benchmark, TARE_BASELINE, name),
                          *def = own_def(benchmark, TARE_CANDIDATE, name);

    return old && def && def->direction != TARE_DIRECTION_INFO && strcmp(old->unit, def->unit) == 0;
}

static tare_status add_score(tare_benchmark_comparison *benchmark, const char *name,
                             const tare_policy *policy, tare_direction direction)
{
    tare_metric_comparison *compared;

    TARE_TRY(tare_metric_comparison_new(&compared, policy, direction));
    return tare_table_put(&benchmark->metrics, name, compared, tare_metric_comparison_free);
}

static tare_status open_scores(tare_benchmark_comparison *benchmark, tare_policy policy)
{
    const tare_run *result = benchmark->latest.results[TARE_CANDIDATE];
    const tare_metric_def *def;
    bool is_timed = !benchmark->latest.has_results_only;
    size_t count = is_timed;

    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++)
        count += is_contested(benchmark, def->name);
    policy.family_size *= count;
    if (is_timed)
        TARE_TRY(add_score(benchmark, "time", &policy, TARE_DIRECTION_LOWER));
    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++) {
        if (is_contested(benchmark, def->name))
            TARE_TRY(add_score(benchmark, def->name, &policy, def->direction));
    }
    return TARE_OK;
}

static tare_status add_values(const tare_benchmark_comparison *benchmark, const char *name,
                              tare_metric_comparison *compared)
{
    const tare_paired_block *block = &benchmark->latest;
    double baseline = tare_point_value(point_of(benchmark, TARE_BASELINE), name);
    double candidate = tare_point_value(point_of(benchmark, TARE_CANDIDATE), name);

    if (strcmp(name, "time") == 0 && !block->has_results_only)
        return tare_metric_add_block(compared, block->mean_s[TARE_BASELINE],
                                     block->mean_s[TARE_CANDIDATE], block->log_ratio, block->turns);
    return isnan(baseline + candidate)
               ? TARE_OK
               : tare_metric_add_block(compared, baseline, candidate, NAN,
                                       block->has_results_only ? SAMPLES_IN_A_RESULT
                                                               : block->turns);
}

tare_status tare_benchmark_add_block(tare_benchmark_comparison *benchmark, tare_paired_block *block,
                                     const tare_policy *policy)
{
    tare_block_clear(&benchmark->latest);
    benchmark->latest = *block;
    *block = (tare_paired_block){0};
    benchmark->settled = true;
    if (!tare_benchmark_is_comparable(benchmark))
        return TARE_OK;

    if (benchmark->metrics.count == 0)
        TARE_TRY(open_scores(benchmark, *policy));
    for (size_t i = 0; i < benchmark->metrics.count; i++) {
        tare_metric_comparison *compared = benchmark->metrics.entries[i].item;
        TARE_TRY(add_values(benchmark, benchmark->metrics.entries[i].key, compared));
        tare_comparison costs = tare_metric_costs(compared);
        benchmark->settled &= compared->turns == 0 || (costs.verdict != TARE_VERDICT_INCONCLUSIVE &&
                                                       tare_is_precise(&costs, &compared->policy));
    }
    return TARE_OK;
}

static const tare_point *listed_point(const tare_benchmark_comparison *benchmark)
{
    return benchmark->listed[benchmark->listed[TARE_CANDIDATE] ? TARE_CANDIDATE : TARE_BASELINE];
}

static tare_status add_finding(tare_run *run, const tare_benchmark_comparison *benchmark,
                               const char *metric, tare_comparison finding)
{
    const tare_point *point = listed_point(benchmark);

    finding.name = tare_point_get_info(point)->name;
    finding.scenario = tare_point_get_info(point)->scenario;
    finding.tags = tare_point_tags(point);
    finding.metric = metric;
    return tare_run_add_comparison(run, &finding);
}

static tare_status add_skip_reason(tare_run *run, const tare_benchmark_comparison *benchmark,
                                   const char *metric, tare_verdict verdict, bool is_harmless,
                                   const char *heading, const char *cause)
{
    tare_comparison finding = TARE_COMPARISON_INIT;
    char reason[TARE_ERROR_SIZE];

    tare_format(reason, sizeof reason, "%s%s%s", heading, *heading && cause ? ": " : "",
                cause ? cause : "");
    finding.verdict = verdict;
    finding.gate = is_harmless ? TARE_GATE_NONE : TARE_GATE_UNDECIDED;
    finding.reason = reason;
    return add_finding(run, benchmark, metric, finding);
}

/* A benchmark that is not compared is listed once, not for each metric. */
static const char *main_metric(const tare_benchmark_comparison *benchmark)
{
    const tare_point *point = listed_point(benchmark);
    const tare_metric *first = tare_point_metric_at(point, 0);

    return !first || tare_point_metric(point, "time") ? "time" : first->name;
}

static tare_status explain_not_compared(tare_run *run, const tare_benchmark_comparison *benchmark)
{
    const tare_point_info *old = info_of(benchmark, TARE_BASELINE),
                          *now = info_of(benchmark, TARE_CANDIDATE);
    const char *metric = main_metric(benchmark);

    if (!benchmark->listed[TARE_CANDIDATE])
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_MISSING, false,
                               "only in the baseline", NULL);
    if (!benchmark->listed[TARE_BASELINE])
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_NEW, true,
                               "not in the baseline", NULL);
    if (!now)
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_INCONCLUSIVE, false,
                               "not reached", NULL);
    if (now->status == TARE_OUTCOME_FAILED)
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_FAILED, false, "", now->reason);
    if (now->status == TARE_OUTCOME_SKIPPED && old->status == TARE_OUTCOME_OK)
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_MISSING, false, "skipped",
                               now->reason);
    if (now->status == TARE_OUTCOME_SKIPPED)
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_INCOMPARABLE, true, "skipped",
                               now->reason);
    if (old->status != TARE_OUTCOME_OK)
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_NEW, true,
                               old->status == TARE_OUTCOME_FAILED ? "the baseline failed"
                                                                  : "the baseline skipped it",
                               old->reason);
    if (conflict_of(benchmark))
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_INCOMPARABLE, false,
                               "measured in another way", conflict_of(benchmark));
    return add_skip_reason(run, benchmark, metric, TARE_VERDICT_INCOMPARABLE, true,
                           "nothing says whether higher or lower is better", NULL);
}

/* A metric that the baseline has must not disappear unnoticed. */
static tare_status list_lost_metrics(tare_run *run, const tare_benchmark_comparison *benchmark)
{
    const tare_metric_def *def;

    for (size_t i = 0; (def = tare_run_metric_def_at(benchmark->latest.results[TARE_BASELINE], i));
         i++) {
        const tare_metric_comparison *compared = tare_table_get(&benchmark->metrics, def->name);
        if (own_def(benchmark, TARE_BASELINE, def->name) && def->direction != TARE_DIRECTION_INFO &&
            tare_point_metric(point_of(benchmark, TARE_BASELINE), def->name) &&
            !(compared && compared->turns))
            TARE_TRY(add_skip_reason(run, benchmark, def->name, TARE_VERDICT_MISSING, false,
                                     "no longer given with its unit and a direction", NULL));
    }
    return TARE_OK;
}

/* A sample is a block's mean, so the interval covers what differs between processes. */
static tare_status add_point(tare_run *run, const tare_benchmark_comparison *benchmark)
{
    static const char *const rates[] = {"items_per_second", "bytes_per_second"};
    const tare_point *latest = point_of(benchmark, TARE_CANDIDATE);
    tare_point *point;

    TARE_TRY(tare_run_copy_point(&point, run, benchmark->latest.results[TARE_CANDIDATE], latest));
    TARE_TRY(tare_map_update(tare_point_tags(point), tare_point_tags(listed_point(benchmark))));
    if (info_of(benchmark, TARE_CANDIDATE)->status != TARE_OUTCOME_OK)
        return TARE_OK;
    for (size_t i = 0; i < benchmark->metrics.count; i++) {
        const tare_doubles *values =
            &((tare_metric_comparison *)benchmark->metrics.entries[i].item)->candidate_values;
        if (values->count > 0)
            TARE_TRY(tare_point_set_samples(point, benchmark->metrics.entries[i].key,
                                            values->values, values->count));
    }
    for (size_t i = 0; !benchmark->latest.has_results_only && i < TARE_COUNT_OF(rates); i++)
        TARE_TRY(tare_record_rate(run, point, rates[i],
                                  tare_point_value(latest, rates[i]) *
                                      tare_point_value(latest, "time")));
    return TARE_OK;
}

tare_status tare_benchmark_record(tare_run *run, tare_benchmark_comparison *benchmark,
                                  double round_s)
{
    if (point_of(benchmark, TARE_CANDIDATE))
        TARE_TRY(add_point(run, benchmark));
    if (!tare_benchmark_is_comparable(benchmark))
        return explain_not_compared(run, benchmark);
    if (benchmark->metrics.count == 0)
        TARE_TRY(explain_not_compared(run, benchmark));
    for (size_t i = 0; i < benchmark->metrics.count; i++) {
        tare_metric_comparison *compared = benchmark->metrics.entries[i].item;
        if (compared->turns == 0)
            continue;
        tare_comparison finding = tare_metric_finding(compared);
        if (finding.verdict == TARE_VERDICT_INCONCLUSIVE && round_s > 0)
            finding.pair_time_s = round_s;
        TARE_TRY(add_finding(run, benchmark, benchmark->metrics.entries[i].key, finding));
    }
    return list_lost_metrics(run, benchmark);
}

void tare_benchmark_comparison_free(void *benchmark)
{
    tare_table_clear(&((tare_benchmark_comparison *)benchmark)->metrics,
                     tare_metric_comparison_free);
    tare_block_clear(&((tare_benchmark_comparison *)benchmark)->latest);
    free(benchmark);
}
