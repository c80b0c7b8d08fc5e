#include "measure/git/commit_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/base/seconds.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/stats/verdict.h"
#include "measure/git/sides.h"
#include "measure/suite/benchmark_list.h"

/* The budget of a repeated comparison, over what the first took. It ends sooner if it can. */
static const double repeat_factor = 5;

static double size_of(const tare_comparison *finding)
{
    return fabs(log(tare_comparison_evidence(finding).ratio));
}

/* The user's options, to change for one comparison. */
typedef struct commit_trial {
    tare_measure_options sampling;
    tare_suite_options suite_options;
    tare_command_metric *metrics;
    char *filters[2];
    const tare_bisect_options *options;
    const tare_checkout *const *sides;
} commit_trial;

static tare_status open_trial(commit_trial *out, const tare_bisect_options *options,
                              const tare_checkout *const *sides)
{
    *out = (commit_trial){TARE_MEASURE_OPTIONS_INIT, TARE_SUITE_OPTIONS_INIT, .options = options,
                          .sides = sides};
    TARE_TRY(tare_options_copy(&out->sampling, sizeof out->sampling, options->sampling));
    out->sampling.explain = false;
    return tare_options_copy(&out->suite_options, sizeof out->suite_options,
                             options->suite_options);
}

static tare_status filter_for(commit_trial *trial, const tare_comparison *loss)
{
    trial->suite_options.filters = (const char *const *)trial->filters;
    return tare_path_of(&trial->filters[0], loss->name, loss->scenario, loss->tags);
}

/* Until it is clear whether over half of the loss is there. */
static tare_status aim_at(commit_trial *trial, const tare_comparison *loss)
{
    tare_measure_options *sampling = &trial->sampling;

    sampling->gate = true;
    sampling->fail_above = expm1(size_of(loss) / 2);
    sampling->margin = expm1(size_of(loss) * 2 / 3);
    trial->metrics = calloc(sampling->metric_count + 1, sizeof *trial->metrics);
    if (!trial->metrics)
        return tare_fail_memory();

    size_t count = 0;
    for (size_t i = 0; i < sampling->metric_count; i++) {
        tare_command_metric *metric = &trial->metrics[count];
        TARE_TRY(tare_options_copy(metric, sizeof *metric, tare_options_at(sampling->metrics, i)));
        metric->size = sizeof *metric;
        metric->gate = true;
        metric->fail_above = sampling->fail_above;
        count += strcmp(metric->name, loss->metric) == 0;
    }
    sampling->metrics = trial->metrics;
    sampling->metric_count = count;
    return filter_for(trial, loss);
}

/* Replaces the Run, and leaves the trial ready for a longer one. */
static tare_status run_trial(tare_run **run, commit_trial *trial)
{
    const tare_bisect_options *options = trial->options;
    tare_sides_plan plan = {
        {0, NULL, options->command, options->suite, &trial->suite_options, &trial->sampling}, 1};
    double began_s = tare_now_s();

    tare_run_free(*run);
    TARE_TRY(tare_run_new(run));
    TARE_TRY(tare_compare_sides(*run, &plan, trial->sides, false));
    trial->sampling.max_time_s =
        repeat_factor * fmax(tare_now_s() - began_s, trial->sampling.max_time_s);
    return TARE_OK;
}

/* Of a command: what is gated, or else the primary metrics: its time and those that it reports. */
static bool is_followed(const tare_comparison *finding, const tare_run *run)
{
    if (tare_run_is(run, "suite_comparison"))
        return true;
    if (tare_run_gate(run) != TARE_GATE_NONE)
        return finding->gate != TARE_GATE_NONE;

    const tare_metric_def *def = tare_run_metric_def(run, finding->metric);
    return def && def->priority == TARE_PRIORITY_PRIMARY;
}

static tare_ends read_ends(const tare_run *run)
{
    const tare_comparison *finding;
    tare_ends ends = {0};

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        /* A suite's gate passes whatever is not worse, so there only the verdict tells. */
        bool is_cleared =
            finding->gate == TARE_GATE_PASSED && !tare_run_is(run, "suite_comparison");
        if (!is_followed(finding, run) || is_cleared)
            continue;
        if (finding->verdict == TARE_VERDICT_WORSE && !isnan(size_of(finding))) {
            ends.losses++;
            ends.loss = !ends.loss || size_of(finding) > size_of(ends.loss) ? finding : ends.loss;
        } else {
            ends.undecided += finding->verdict == TARE_VERDICT_INCONCLUSIVE ||
                              finding->gate >= TARE_GATE_UNDECIDED;
        }
    }
    return ends;
}

tare_status tare_compare_ends(tare_ends *out, tare_run **run, const tare_bisect_options *options,
                              const tare_checkout *good, const tare_checkout *bad)
{
    const tare_checkout *sides[] = {good, bad};
    commit_trial trial;
    TARE_TRY(open_trial(&trial, options, sides));
    TARE_TRY(run_trial(run, &trial));

    const tare_comparison *first = tare_run_comparison_at(*run, 0);
    if (options->command && first->verdict == TARE_VERDICT_INCOMPARABLE &&
        trial.sampling.metric_count == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%.200s: %s", first->name, first->reason);

    /* Every later step is measured against the loss, so its size must be known too. */
    *out = read_ends(*run);
    bool is_clear =
        out->loss ? tare_share_of(out->loss, out->loss).lower > 0.5 : out->undecided == 0;
    if (!is_clear && trial.sampling.max_samples == 0) {
        TARE_TRY(run_trial(run, &trial));
        *out = read_ends(*run);
    }
    return TARE_OK;
}

tare_loss_share tare_share_of(const tare_comparison *finding, const tare_comparison *loss)
{
    tare_comparison alike = *finding;

    alike.basis = loss->basis;
    tare_evidence own = tare_comparison_evidence(&alike);
    double whole = log(tare_comparison_evidence(loss).ratio);
    double lower = log(whole > 0 ? own.lower : own.upper),
           upper = log(whole > 0 ? own.upper : own.lower);
    return (tare_loss_share){log(own.ratio) / whole, lower / whole, upper / whole};
}

static tare_status find_same_metric(const tare_comparison **out, const tare_run *run,
                                    const tare_comparison *loss)
{
    const tare_comparison *finding;
    const char *reason = "it was not measured";

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        if (strcmp(finding->name, loss->name) != 0 || !tare_map_equal(finding->tags, loss->tags))
            continue;
        if (strcmp(finding->metric, loss->metric) == 0 && !isnan(finding->ratio)) {
            *out = finding;
            return TARE_OK;
        }
        reason = isnan(finding->ratio) && finding->reason ? finding->reason : reason;
    }
    return tare_fail(TARE_ERR_WORKLOAD, "%.200s: %s", loss->name, reason);
}

static tare_status measure_loss(const tare_comparison **out, tare_run **run, commit_trial *trial,
                                const tare_comparison *loss)
{
    *out = NULL;
    TARE_TRY(run_trial(run, trial));
    return find_same_metric(out, *run, loss);
}

tare_status tare_compare_commits(const tare_comparison **out, tare_run **run,
                                 const tare_bisect_options *options,
                                 const tare_checkout *const sides[2], const tare_comparison *loss,
                                 bool (*is_clear)(tare_loss_share share))
{
    commit_trial trial;
    TARE_TRY(open_trial(&trial, options, sides));

    tare_status status = aim_at(&trial, loss);
    if (status == TARE_OK)
        status = measure_loss(out, run, &trial, loss);
    if (status == TARE_OK && !is_clear(tare_share_of(*out, loss)) &&
        trial.sampling.max_samples == 0)
        status = measure_loss(out, run, &trial, loss);
    free(trial.metrics);
    free(trial.filters[0]);
    return status;
}

tare_status tare_explain_commits(tare_run **run, const tare_bisect_options *options,
                                 const tare_checkout *const sides[2], const tare_comparison *loss)
{
    commit_trial trial;
    TARE_TRY(open_trial(&trial, options, sides));
    trial.sampling.explain = true;

    tare_status status = filter_for(&trial, loss);
    if (status == TARE_OK)
        status = run_trial(run, &trial);
    free(trial.filters[0]);
    return status;
}
