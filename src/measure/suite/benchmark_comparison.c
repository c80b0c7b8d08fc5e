#include "measure/suite/benchmark_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analyze/gate/limits.h"
#include "core/model/builtins.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "core/model/rules.h"

/* A tool's own figure covers many calls, so `same` need not wait for more pairs of them. */
enum {
    SAMPLES_IN_A_RESULT = TARE_FEWEST_PAIRS_FOR_SAME / TARE_FEWEST_PAIRS
};

const tare_point *tare_benchmark_result(const tare_benchmark_comparison *benchmark, size_t side)
{
    return tare_run_point_at(benchmark->latest.results[side], 0);
}

const tare_point *tare_benchmark_listed(const tare_benchmark_comparison *benchmark)
{
    return benchmark->listed[benchmark->listed[TARE_CANDIDATE] ? TARE_CANDIDATE : TARE_BASELINE];
}

static bool has_run(const tare_benchmark_comparison *benchmark, size_t side)
{
    return tare_point_get_info(tare_benchmark_result(benchmark, side))->status == TARE_OUTCOME_OK;
}

const char *tare_benchmark_conflict(const tare_benchmark_comparison *benchmark)
{
    return tare_map_next_conflict(
        tare_point_conditions(tare_benchmark_result(benchmark, TARE_BASELINE)),
        tare_point_conditions(tare_benchmark_result(benchmark, TARE_CANDIDATE)), &(size_t){0});
}

bool tare_benchmark_is_comparable(const tare_benchmark_comparison *benchmark)
{
    return (benchmark->latest.turns > 0 || benchmark->latest.has_results_only) &&
           has_run(benchmark, TARE_BASELINE) && has_run(benchmark, TARE_CANDIDATE) &&
           !tare_benchmark_conflict(benchmark);
}

static const tare_measure_options *options_of(const tare_benchmark_comparison *benchmark)
{
    return &benchmark->workers->session->options;
}

tare_status tare_benchmark_limit(tare_limit *out, const tare_benchmark_comparison *benchmark,
                                 const char *metric, const char *unit)
{
    return tare_limits_find(out, options_of(benchmark)->rules, NAN,
                            tare_point_get_info(tare_benchmark_listed(benchmark))->name, metric,
                            unit);
}

const tare_metric_def *tare_benchmark_judged_def(const tare_benchmark_comparison *benchmark,
                                                 size_t side, const char *name)
{
    const tare_metric_def *def = tare_run_metric_def(benchmark->latest.results[side], name);
    bool is_own = def && strcmp(def->group, TARE_OWN_METRICS) == 0;

    return is_own && def->direction != TARE_DIRECTION_INFO &&
                   tare_point_metric(tare_benchmark_result(benchmark, side), name)
               ? def
               : NULL;
}

/* The candidate's direction is the one that counts. */
static bool is_contested(const tare_benchmark_comparison *benchmark, const char *name)
{
    const tare_metric_def *old =
                              tare_run_metric_def(benchmark->latest.results[TARE_BASELINE], name),
                          *def = tare_benchmark_judged_def(benchmark, TARE_CANDIDATE, name);

    return old && def && strcmp(old->unit, def->unit) == 0;
}

static tare_status add_score(tare_benchmark_comparison *benchmark, const tare_metric_def *def,
                             tare_policy policy)
{
    double margin = options_of(benchmark)->margin;
    tare_metric_comparison *compared;
    tare_limit limit;
    TARE_TRY(tare_benchmark_limit(&limit, benchmark, def->name, def->unit));
    if (limit.ignore)
        return TARE_OK;

    policy.threshold = isnan(limit.threshold) ? policy.threshold : limit.threshold;
    policy.margin = margin > 0 ? margin : fmax(2 * policy.threshold, TARE_DEFAULT_MARGIN);
    TARE_TRY(tare_metric_comparison_new(&compared, &policy, def->direction));
    tare_metric_set_limit(compared, &limit, def->unit);
    return tare_table_put(&benchmark->metrics, def->name, compared, tare_metric_comparison_free);
}

static tare_status open_scores(tare_benchmark_comparison *benchmark, tare_policy policy)
{
    static const tare_metric_def time = {sizeof time, "time", "s", TARE_DIRECTION_LOWER};
    const tare_run *result = benchmark->latest.results[TARE_CANDIDATE];
    const tare_metric_def *def;
    bool is_timed = !benchmark->latest.has_results_only;
    size_t count = is_timed;

    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++)
        count += is_contested(benchmark, def->name);
    policy.family_size *= count;
    if (is_timed)
        TARE_TRY(add_score(benchmark, &time, policy));
    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++) {
        if (is_contested(benchmark, def->name))
            TARE_TRY(add_score(benchmark, def, policy));
    }
    return TARE_OK;
}

/* A direction in the rules makes any metric one to judge, such as a counter of Google Benchmark. */
static tare_status apply_directions(tare_run *result, const tare_rules *rules)
{
    for (size_t i = 0; tare_run_metric_def_at(result, i); i++) {
        tare_metric_def def = *tare_run_metric_def_at(result, i);
        const tare_metric_def *ruled = tare_rules_metric_def(rules, def.name);
        if (!ruled || strcmp(def.name, "time") == 0)
            continue;
        def.direction = ruled->direction;
        def.unit = *def.unit || !ruled->unit ? def.unit : ruled->unit;
        def.group = TARE_OWN_METRICS;
        TARE_TRY(tare_run_define_metric(result, &def));
    }
    return TARE_OK;
}

static tare_status add_values(const tare_benchmark_comparison *benchmark, const char *name,
                              tare_metric_comparison *compared)
{
    const tare_paired_block *block = &benchmark->latest;
    double baseline = tare_point_value(tare_benchmark_result(benchmark, TARE_BASELINE), name);
    double candidate = tare_point_value(tare_benchmark_result(benchmark, TARE_CANDIDATE), name);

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
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(apply_directions(benchmark->latest.results[i], options_of(benchmark)->rules));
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

void tare_benchmark_comparison_free(void *benchmark)
{
    tare_table_clear(&((tare_benchmark_comparison *)benchmark)->metrics,
                     tare_metric_comparison_free);
    tare_block_clear(&((tare_benchmark_comparison *)benchmark)->latest);
    free(benchmark);
}
