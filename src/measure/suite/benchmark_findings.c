#include "measure/suite/benchmark_findings.h"

#include <string.h>

#include "analyze/gate/limits.h"
#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/map.h"
#include "core/model/point.h"

static const tare_point_info *info_of(const tare_benchmark_comparison *benchmark, size_t side)
{
    return tare_point_get_info(tare_benchmark_result(benchmark, side));
}

static tare_status add_finding(tare_run *run, const tare_benchmark_comparison *benchmark,
                               const char *metric, tare_comparison finding)
{
    const tare_point *point = tare_benchmark_listed(benchmark),
                     *old = benchmark->listed[TARE_BASELINE];
    tare_limit limit;
    TARE_TRY(tare_benchmark_limit(&limit, benchmark, metric, NULL));
    if (limit.ignore)
        return TARE_OK;

    finding.name = tare_point_get_info(point)->name;
    if (old && strcmp(tare_point_get_info(old)->name, finding.name) != 0)
        finding.baseline = tare_point_get_info(old)->name;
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
    const tare_point *point = tare_benchmark_listed(benchmark);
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
    if (tare_benchmark_conflict(benchmark))
        return add_skip_reason(run, benchmark, metric, TARE_VERDICT_INCOMPARABLE, false,
                               "measured in another way", tare_benchmark_conflict(benchmark));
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
        if (tare_benchmark_judged_def(benchmark, TARE_BASELINE, def->name) &&
            !(compared && compared->turns))
            TARE_TRY(add_skip_reason(run, benchmark, def->name, TARE_VERDICT_MISSING, false,
                                     "no longer given with its unit and a direction", NULL));
    }
    return TARE_OK;
}

/* Bounds hold whatever the baseline, so also for a metric that is not compared. */
static tare_status enforce_other_bounds(tare_run *run, const tare_benchmark_comparison *benchmark)
{
    const tare_point *point = tare_benchmark_result(benchmark, TARE_CANDIDATE);
    bool is_comparable = tare_benchmark_is_comparable(benchmark);
    const tare_metric *metric;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        const char *unit = tare_unit_in(benchmark->latest.results[TARE_CANDIDATE], metric->name);
        tare_comparison finding = TARE_COMPARISON_INIT;
        tare_limit limit;
        char reason[100];
        TARE_TRY(tare_benchmark_limit(&limit, benchmark, metric->name, unit));
        finding.value = metric->value;
        if (!(is_comparable && tare_table_get(&benchmark->metrics, metric->name)) &&
            tare_limit_enforce(&finding, &limit, unit, reason, sizeof reason))
            TARE_TRY(add_finding(run, benchmark, metric->name, finding));
    }
    return TARE_OK;
}

/* A sample is a block's mean, so the interval covers what differs between processes. */
static tare_status add_point(tare_run *run, const tare_benchmark_comparison *benchmark)
{
    static const char *const rates[] = {"items_per_second", "bytes_per_second"};
    const tare_point *latest = tare_benchmark_result(benchmark, TARE_CANDIDATE);
    tare_point *point;

    TARE_TRY(tare_run_copy_point(&point, run, benchmark->latest.results[TARE_CANDIDATE], latest));
    TARE_TRY(
        tare_map_update(tare_point_tags(point), tare_point_tags(tare_benchmark_listed(benchmark))));
    if (info_of(benchmark, TARE_CANDIDATE)->status != TARE_OUTCOME_OK)
        return TARE_OK;
    for (size_t i = 0; i < benchmark->metrics.count; i++) {
        const tare_doubles *values =
            &((tare_metric_comparison *)benchmark->metrics.entries[i].item)->candidate_values;
        if (values->count > 0)
            TARE_TRY(tare_point_set_samples(point, benchmark->metrics.entries[i].key,
                                            values->values, values->count));
    }
    for (size_t i = 0; !benchmark->latest.has_results_only && i < TARE_COUNT_OF(rates); i++) {
        if (!tare_table_get(&benchmark->metrics, rates[i]))
            TARE_TRY(tare_record_rate(run, point, rates[i],
                                      tare_point_value(latest, rates[i]) *
                                          tare_point_value(latest, "time")));
    }
    return TARE_OK;
}

tare_status tare_benchmark_record(tare_run *run, tare_benchmark_comparison *benchmark,
                                  double round_s)
{
    if (tare_benchmark_result(benchmark, TARE_CANDIDATE))
        TARE_TRY(add_point(run, benchmark));
    TARE_TRY(enforce_other_bounds(run, benchmark));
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
