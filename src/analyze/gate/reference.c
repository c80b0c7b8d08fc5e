/* What each case is compared with, and how much results vary from one Run to the next. Samples of
 * one Run cannot show that, so it comes from the history or, failing that, from the suite. */
#include <stdlib.h>
#include <string.h>

#include "analyze/gate/baseline_level.h"
#include "analyze/gate/case.h"
#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/unit.h"
#include "core/stats/sample.h"

static const double least_dof = 3;
/* More scatter than this between two Runs is a real change to the suite, not noise. */
static const double widest_suite_scatter = 0.1;
/* A baseline this many deviations from its historical level is taken to be deliberate. */
static const double stray_deviations = 2.5;
static const double spike_deviations = 6;

enum {
    FEWEST_FOR_SUITE = 20
};

/* The cases of one metric, whose variances are pooled. */
typedef struct metric_group {
    tare_case **cases;
    size_t count;
    tare_baseline_level *levels;
    tare_doubles distances; /* of each case's history from its levels, case after case */
} metric_group;

static double scaled(const tare_case *each, double value)
{
    return each->relative ? log(value) : value;
}

static bool is_all_positive(const tare_case *each)
{
    for (size_t i = 0; each->trend && i < each->trend->count; i++) {
        if (each->trend->values[i] <= 0)
            return false;
    }
    return each->after.value > 0 && !(each->before.value <= 0);
}

/* How many of the history's Runs came no later than the baseline. */
static size_t runs_until_baseline(const tare_check_state *check)
{
    const char *id = tare_run_get_info(check->baseline)->id;
    const tare_run_info *info;

    for (size_t i = 0; (info = tare_history_run_at(check->options.history, i)); i++) {
        if (strcmp(info->id, id) == 0)
            return i + 1;
    }
    return 0;
}

static tare_status read_level(metric_group *group, size_t index, size_t known_runs)
{
    const tare_case *each = group->cases[index];
    const tare_trend *trend = each->trend;
    size_t first = group->distances.count, known = 0;
    if (!trend)
        return TARE_OK;

    for (size_t i = 0; i < trend->count; i++) {
        double value = scaled(each, trend->values[i] * each->trend_factor);
        TARE_TRY(tare_doubles_push(&group->distances, value));
        known += trend->runs[i] < known_runs;
    }
    return tare_find_level(&group->levels[index], group->distances.values + first, trend->count,
                           known, each->relative ? 0.02 : 0);
}

static tare_status shrink(metric_group *group)
{
    tare_spread *spreads = calloc(group->count, sizeof *spreads);
    if (!spreads)
        return tare_fail_memory();

    for (size_t i = 0; i < group->count; i++)
        spreads[i] = group->levels[i].spread;
    if (group->cases[0]->relative)
        tare_shrink_spreads(spreads, group->count);
    for (size_t i = 0; i < group->count; i++)
        group->cases[i]->between_runs = spreads[i];
    free(spreads);
    return TARE_OK;
}

/* The leave-one-out standardised residual: a new Run has no part in the deviation either. */
static double surprise_of(double distance, tare_spread spread)
{
    double squares = spread.variance * spread.dof, own = distance * distance;

    return sqrt(own * (spread.dof - 1) / fmax(squares - own, squares / 2));
}

/* Standardises the residuals. A Run in which many benchmarks were far off shows a disturbed
 * machine, not heavy tails, so its `balance` ends above 0. */
static void weigh_runs(double *balance, metric_group *group)
{
    double *size = group->distances.values;

    for (size_t i = 0; i < group->count; i++) {
        const tare_case *each = group->cases[i];
        bool is_known = each->between_runs.variance > 0 && each->between_runs.dof >= least_dof;
        for (size_t k = 0; each->trend && k < each->trend->count; k++, size++) {
            *size = is_known ? surprise_of(*size, each->between_runs) : NAN;
            balance[each->trend->runs[k]] += *size > 3 ? 3 : -is_known;
        }
    }
}

/* Spikes in only one or two benchmarks are not applied to the others. */
static tare_spikes describe_spikes(double *peaks, size_t count, size_t values)
{
    if (count < 3)
        return (tare_spikes){0, 0};
    tare_sort(peaks, count);
    return (tare_spikes){(double)(count - 2) / (double)values, 1.5 * peaks[count - 3]};
}

static tare_status fit_extremes(metric_group *group, size_t run_count)
{
    if (!group->distances.values)
        return TARE_OK;

    double *balance = calloc(run_count + group->count, sizeof *balance);
    if (!balance)
        return tare_fail_memory();

    double *peaks = balance + run_count, *sizes = group->distances.values;
    size_t kept = 0, spiky = 0;
    weigh_runs(balance, group);
    for (size_t i = 0, next = 0; i < group->count; i++) {
        const tare_trend *trend = group->cases[i]->trend;
        double peak = 0;
        for (size_t k = 0; trend && k < trend->count; k++, next++) {
            if (balance[trend->runs[k]] < 0 && !isnan(sizes[next]))
                peak = fmax(peak, sizes[kept++] = sizes[next]);
        }
        if (peak > spike_deviations && group->cases[i]->between_runs.dof >= 10)
            peaks[spiky++] = peak;
    }

    tare_spikes spikes = describe_spikes(peaks, spiky, kept);
    tare_tails tails = tare_fit_tails(sizes, kept);
    for (size_t i = 0; i < group->count; i++) {
        group->cases[i]->tails = tails;
        group->cases[i]->spikes = spikes;
    }
    free(balance);
    return TARE_OK;
}

static void adopt_level(tare_case *each, const tare_baseline_level *level, bool follow_history)
{
    double stray = fabs(scaled(each, each->before.value) - level->value);
    bool agrees = level->spread.dof >= least_dof &&
                  stray <= stray_deviations * sqrt(each->between_runs.variance);
    bool is_baseline = stray <= 1e-12 * fmax(1, fabs(level->value));

    each->result.runs = 1;
    if (level->runs == 0 || !(agrees || follow_history))
        return;
    each->result.runs = level->runs;
    if (!is_baseline)
        each->result.baseline_value = each->relative ? exp(level->value) : level->value;
}

/* Most of a suite is unchanged by any one commit, so the scatter of its ratios is noise. */
static tare_status learn_from_suite(metric_group *group)
{
    double *ratios = malloc(group->count * sizeof *ratios);
    if (!ratios)
        return tare_fail_memory();

    for (size_t i = 0; i < group->count; i++)
        ratios[i] = log(group->cases[i]->after.value / group->cases[i]->result.baseline_value);
    double median = tare_select_quantile(ratios, group->count, 0.5);
    double scatter =
        fmin(tare_robust_deviation(ratios, group->count, median), widest_suite_scatter);
    free(ratios);

    for (size_t i = 0; scatter > 0 && i < group->count; i++) {
        tare_case *each = group->cases[i];
        if (each->result.basis == TARE_BASIS_HISTORY)
            continue;
        /* The median absolute deviation is 37% as efficient as the variance. */
        each->between_runs = (tare_spread){scatter * scatter / 2, 0.37 * (double)group->count};
        each->result.basis = TARE_BASIS_SUITE;
    }
    return TARE_OK;
}

static tare_status estimate_noise(metric_group *group, const tare_check_state *check,
                                  size_t known_runs)
{
    size_t run_count = 0;

    while (tare_history_run_at(check->options.history, run_count))
        run_count++;
    for (size_t i = 0; i < group->count; i++)
        TARE_TRY(read_level(group, i, known_runs));
    TARE_TRY(shrink(group));
    TARE_TRY(fit_extremes(group, run_count));

    for (size_t i = 0; i < group->count; i++) {
        tare_case *each = group->cases[i];
        adopt_level(each, &group->levels[i], check->options.follow_history);
        each->result.basis =
            each->between_runs.dof >= least_dof ? TARE_BASIS_HISTORY : TARE_BASIS_SAMPLES;
    }
    bool is_suite = group->count >= FEWEST_FOR_SUITE && group->cases[0]->relative;
    return is_suite ? learn_from_suite(group) : TARE_OK;
}

static bool follows_the_clock(const tare_case *each)
{
    const char *base = tare_unit_of(each->unit).base, *per = strrchr(base, '/');

    return strcmp(per ? per + 1 : base, "s") == 0;
}

/* What stalls the machine shows in every time and rate, also in one that few benchmarks have. */
static void share_spikes(tare_case **cases, size_t count)
{
    tare_spikes widest = {0, 0};

    for (size_t i = 0; i < count; i++) {
        if (cases[i]->spikes.height > widest.height && follows_the_clock(cases[i]))
            widest = cases[i]->spikes;
    }
    for (size_t i = 0; widest.height > 0 && i < count; i++) {
        if (follows_the_clock(cases[i]))
            cases[i]->spikes = widest;
    }
}

static int by_family(const void *a, const void *b)
{
    const tare_case *left = *(tare_case *const *)a, *right = *(tare_case *const *)b;
    int order = strcmp(left->result.metric, right->result.metric);

    return order ? order : left->relative - right->relative;
}

tare_status tare_find_references(const tare_check_state *check)
{
    size_t known_runs = check->options.follow_history ? SIZE_MAX : runs_until_baseline(check);
    tare_case **cases = calloc(check->cases.count + 1, sizeof(tare_case *));
    tare_baseline_level *levels = calloc(check->cases.count + 1, sizeof *levels);
    tare_status status = cases && levels ? TARE_OK : tare_fail_memory();
    size_t count = 0;

    for (size_t i = 0; status == TARE_OK && i < check->cases.count; i++) {
        tare_case *each = check->cases.items[i];
        each->relative = is_all_positive(each);
        if (each->comparable)
            cases[count++] = each;
    }
    if (count > 0)
        qsort(cases, count, sizeof(tare_case *), by_family);
    for (size_t first = 0, end = 0; status == TARE_OK && first < count; first = end) {
        while (end < count && by_family(&cases[first], &cases[end]) == 0)
            end++;
        metric_group group = {
            .cases = cases + first, .count = end - first, .levels = levels + first};
        status = estimate_noise(&group, check, known_runs);
        free(group.distances.values);
    }
    share_spikes(cases, count);
    free(cases);
    free(levels);
    return status;
}
