#include "measure/suite/benchmark_comparison.h"

#include <string.h>

#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/map.h"
#include "core/model/point.h"

static const tare_point *point_of(const tare_bout *bout, size_t side)
{
    return tare_run_point_at(bout->latest.results[side], 0);
}

static const tare_point_info *info_of(const tare_bout *bout, size_t side)
{
    return tare_point_get_info(point_of(bout, side));
}

static const char *conflict_of(const tare_bout *bout)
{
    return tare_map_next_conflict(tare_point_conditions(point_of(bout, TARE_BASELINE)),
                                  tare_point_conditions(point_of(bout, TARE_CANDIDATE)),
                                  &(size_t){0});
}

bool tare_bout_is_comparable(const tare_bout *bout)
{
    return bout->latest.turns > 0 && info_of(bout, TARE_BASELINE)->status == TARE_OUTCOME_OK &&
           info_of(bout, TARE_CANDIDATE)->status == TARE_OUTCOME_OK && !conflict_of(bout);
}

/* Of a metric that the benchmark set itself, or else NULL. */
static const tare_metric_def *own_def(const tare_bout *bout, size_t side, const char *name)
{
    const tare_metric_def *def = tare_run_metric_def(bout->latest.results[side], name);

    return def && strcmp(def->group, TARE_OWN_METRICS) == 0 ? def : NULL;
}

static bool is_contested(const tare_bout *bout, const char *name)
{
    const tare_metric_def *old = own_def(bout, TARE_BASELINE, name),
                          *def = own_def(bout, TARE_CANDIDATE, name);

    return old && def && def->direction != TARE_DIRECTION_INFO && strcmp(old->unit, def->unit) == 0;
}

static tare_status add_score(tare_bout *bout, const char *name, const tare_standard *standard,
                             tare_direction direction)
{
    tare_metric_comparison *score;

    TARE_TRY(tare_metric_comparison_new(&score, standard, direction));
    return tare_table_put(&bout->scores, name, score, tare_metric_comparison_free);
}

static tare_status open_scores(tare_bout *bout, tare_standard standard)
{
    const tare_run *result = bout->latest.results[TARE_CANDIDATE];
    const tare_metric_def *def;
    size_t count = 1;

    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++)
        count += is_contested(bout, def->name);
    standard.family_size *= count;
    TARE_TRY(add_score(bout, "time", &standard, TARE_DIRECTION_LOWER));
    for (size_t i = 0; (def = tare_run_metric_def_at(result, i)); i++) {
        if (is_contested(bout, def->name))
            TARE_TRY(add_score(bout, def->name, &standard, def->direction));
    }
    return TARE_OK;
}

static tare_status add_values(const tare_bout *bout, const char *name,
                              tare_metric_comparison *score)
{
    const tare_visit *visit = &bout->latest;
    double baseline = tare_point_value(point_of(bout, TARE_BASELINE), name);
    double candidate = tare_point_value(point_of(bout, TARE_CANDIDATE), name);

    if (strcmp(name, "time") == 0)
        return tare_metric_comparison_add(score, visit->mean_s[TARE_BASELINE],
                                          visit->mean_s[TARE_CANDIDATE], visit->log_ratio,
                                          visit->turns);
    return isnan(baseline + candidate)
               ? TARE_OK
               : tare_metric_comparison_add(score, baseline, candidate, NAN, visit->turns);
}

tare_status tare_bout_add(tare_bout *bout, tare_visit *visit, const tare_standard *standard)
{
    tare_visit_clear(&bout->latest);
    bout->latest = *visit;
    *visit = (tare_visit){0};
    bout->settled = true;
    if (!tare_bout_is_comparable(bout))
        return TARE_OK;

    if (bout->scores.count == 0)
        TARE_TRY(open_scores(bout, *standard));
    for (size_t i = 0; i < bout->scores.count; i++) {
        tare_metric_comparison *score = bout->scores.entries[i].item;
        bool settled;
        TARE_TRY(add_values(bout, bout->scores.entries[i].key, score));
        tare_metric_comparison_finding(&settled, score);
        bout->settled &= settled || score->turns == 0;
    }
    return TARE_OK;
}

static tare_status add_finding(tare_run *run, const tare_bout *bout, const char *metric,
                               tare_comparison finding)
{
    const tare_point *point =
        bout->listed[bout->listed[TARE_CANDIDATE] ? TARE_CANDIDATE : TARE_BASELINE];

    finding.name = tare_point_get_info(point)->name;
    finding.scenario = tare_point_get_info(point)->scenario;
    finding.tags = tare_point_tags(point);
    finding.metric = metric;
    return tare_run_add_comparison(run, &finding);
}

static tare_status add_excuse(tare_run *run, const tare_bout *bout, const char *metric,
                              tare_verdict verdict, bool is_harmless, const char *heading,
                              const char *cause)
{
    tare_comparison finding = TARE_COMPARISON_INIT;
    char reason[TARE_ERROR_SIZE];

    tare_format(reason, sizeof reason, "%s%s%s", heading, *heading && cause ? ": " : "",
                cause ? cause : "");
    finding.verdict = verdict;
    finding.gate = is_harmless ? TARE_GATE_NONE : TARE_GATE_UNDECIDED;
    finding.reason = reason;
    return add_finding(run, bout, metric, finding);
}

static tare_status explain_no_contest(tare_run *run, const tare_bout *bout)
{
    const tare_point_info *old = info_of(bout, TARE_BASELINE), *now = info_of(bout, TARE_CANDIDATE);

    if (!bout->listed[TARE_CANDIDATE])
        return add_excuse(run, bout, "time", TARE_VERDICT_MISSING, false, "only in the baseline",
                          NULL);
    if (!bout->listed[TARE_BASELINE])
        return add_excuse(run, bout, "time", TARE_VERDICT_NEW, true, "not in the baseline", NULL);
    if (!now)
        return add_excuse(run, bout, "time", TARE_VERDICT_INCONCLUSIVE, false, "not reached", NULL);
    if (now->status == TARE_OUTCOME_FAILED)
        return add_excuse(run, bout, "time", TARE_VERDICT_FAILED, false, "", now->reason);
    if (now->status == TARE_OUTCOME_SKIPPED && old->status == TARE_OUTCOME_OK)
        return add_excuse(run, bout, "time", TARE_VERDICT_MISSING, false, "skipped", now->reason);
    if (now->status == TARE_OUTCOME_SKIPPED)
        return add_excuse(run, bout, "time", TARE_VERDICT_INCOMPARABLE, true, "skipped",
                          now->reason);
    if (old->status != TARE_OUTCOME_OK)
        return add_excuse(run, bout, "time", TARE_VERDICT_NEW, true,
                          old->status == TARE_OUTCOME_FAILED ? "the baseline failed"
                                                             : "the baseline skipped it",
                          old->reason);
    return add_excuse(run, bout, "time", TARE_VERDICT_INCOMPARABLE, false,
                      "measured in another way", conflict_of(bout));
}

/* A figure that the baseline was judged on must not drop out unseen. */
static tare_status list_lost_metrics(tare_run *run, const tare_bout *bout)
{
    const tare_metric_def *def;

    for (size_t i = 0; (def = tare_run_metric_def_at(bout->latest.results[TARE_BASELINE], i));
         i++) {
        const tare_metric_comparison *score = tare_table_get(&bout->scores, def->name);
        if (own_def(bout, TARE_BASELINE, def->name) && def->direction != TARE_DIRECTION_INFO &&
            tare_point_metric(point_of(bout, TARE_BASELINE), def->name) && !(score && score->turns))
            TARE_TRY(add_excuse(run, bout, def->name, TARE_VERDICT_MISSING, false,
                                "no longer given with its unit and a direction", NULL));
    }
    return TARE_OK;
}

/* A sample is a visit's mean, so the interval covers what differs between processes. */
static tare_status add_point(tare_run *run, const tare_bout *bout)
{
    static const char *const rates[] = {"items_per_second", "bytes_per_second"};
    const tare_point *latest = point_of(bout, TARE_CANDIDATE);
    tare_point *point;

    TARE_TRY(tare_run_copy_point(&point, run, bout->latest.results[TARE_CANDIDATE], latest));
    if (info_of(bout, TARE_CANDIDATE)->status != TARE_OUTCOME_OK)
        return TARE_OK;
    for (size_t i = 0; i < bout->scores.count; i++) {
        const tare_doubles *values =
            &((tare_metric_comparison *)bout->scores.entries[i].item)->candidate_values;
        if (values->count > 0)
            TARE_TRY(tare_point_set_samples(point, bout->scores.entries[i].key, values->values,
                                            values->count));
    }
    for (size_t i = 0; i < TARE_COUNT_OF(rates); i++)
        TARE_TRY(tare_record_rate(run, point, rates[i],
                                  tare_point_value(latest, rates[i]) *
                                      tare_point_value(latest, "time")));
    return TARE_OK;
}

tare_status tare_bout_record(tare_run *run, tare_bout *bout)
{
    if (point_of(bout, TARE_CANDIDATE))
        TARE_TRY(add_point(run, bout));
    if (!tare_bout_is_comparable(bout))
        return explain_no_contest(run, bout);
    for (size_t i = 0; i < bout->scores.count; i++) {
        tare_metric_comparison *score = bout->scores.entries[i].item;
        if (score->turns > 0)
            TARE_TRY(add_finding(run, bout, bout->scores.entries[i].key,
                                 tare_metric_comparison_finding(NULL, score)));
    }
    return list_lost_metrics(run, bout);
}

void tare_bout_clear(tare_bout *bout)
{
    tare_table_clear(&bout->scores, tare_metric_comparison_free);
    tare_visit_clear(&bout->latest);
}
