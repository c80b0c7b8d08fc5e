/* Change-point detection: remove cycles and spikes, find the steps, then the bends between them. */
#include <tare/changes.h>

#include <stdlib.h>
#include <string.h>

#include "analyze/history/bends.h"
#include "analyze/history/cycle.h"
#include "analyze/history/saw_tooth.h"
#include "analyze/history/spikes.h"
#include "analyze/history/steps.h"
#include "core/base/error.h"
#include "core/base/options.h"
#include "core/stats/sample.h"

enum {
    DEFAULT_MIN_SIZE = 3,
    LARGEST_MIN_SIZE = 1000,
    NEAREST = 10 /* values that give the level beside a step in a drifting series */
};

/* Squared error that is only rounding, in a series scaled to a range of 1. */
static const double least_penalty = 1e-20;

typedef struct analysis {
    const double *values;
    size_t count;
    double half_range;
    double *scaled, *clean, *scratch; /* one allocation */
    size_t period;
    bool searched;
    tare_cuts cuts;
} analysis;

static tare_status choose_options(tare_change_options *chosen, const tare_change_options *given)
{
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));
    if ((unsigned)chosen->method > TARE_CHANGES_WINDOW)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a change-point method", (int)chosen->method);
    if (chosen->min_size > LARGEST_MIN_SIZE)
        return tare_fail(TARE_ERR_ARGUMENT, "min_size is %zu: the limit is %d", chosen->min_size,
                         LARGEST_MIN_SIZE);
    if (!(chosen->penalty >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the penalty is %g: it must be zero or more",
                         chosen->penalty);
    if (!chosen->min_size)
        chosen->min_size = DEFAULT_MIN_SIZE;
    return TARE_OK;
}

/* Halves, because the whole range may overflow. */
static double half_range_of(const double *values, size_t count)
{
    double lowest = values[0], highest = values[0];

    for (size_t i = 1; i < count; i++) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    return highest / 2 - lowest / 2;
}

static tare_status cut_plainly(analysis *a, const tare_change_options *options)
{
    double penalty = options->penalty / 4 / a->half_range / a->half_range;

    memcpy(a->clean, a->scaled, a->count * sizeof *a->clean);
    /* No cut saves more than `count`, and a finite penalty keeps the costs comparable. */
    penalty = fmin(fmax(penalty, least_penalty), (double)a->count);
    return tare_find_tested_cuts(
        &a->cuts, &(tare_cleaned_series){.values = a->clean, .count = a->count},
        &(tare_cut_search){options->method, options->min_size, penalty, true}, NULL);
}

static tare_status cut_carefully(analysis *a, const tare_change_options *options)
{
    a->period = tare_remove_cycle(a->scaled, a->count, a->scratch);
    size_t min_size =
        tare_remove_spikes(a->clean, a->scaled, a->count, options->min_size, a->scratch);
    double deviation = tare_noise_deviation(a->clean, a->count, a->scratch);
    tare_cleaned_series series = {a->clean, a->scaled, a->count, min_size, deviation * deviation};
    double penalty = fmax(2 * series.noise * (log((double)a->count) + 1), least_penalty);
    tare_cut_search search = {options->method, min_size, penalty};

    TARE_TRY(tare_find_steps(&a->cuts, &series, &search));
    return tare_drop_teeth(&a->cuts, &series) ? TARE_OK
                                              : tare_add_bends(&a->cuts, &series, penalty);
}

static tare_status analyse(analysis *a, const tare_change_options *options)
{
    a->scaled = calloc(a->count, 3 * sizeof *a->scaled);
    if (!a->scaled)
        return tare_fail_memory();

    a->clean = a->scaled + a->count;
    a->scratch = a->clean + a->count;
    for (size_t i = 0; i < a->count; i++)
        a->scaled[i] = (a->values[i] / 2 - a->values[0] / 2) / a->half_range;
    return options->penalty > 0 ? cut_plainly(a, options) : cut_carefully(a, options);
}

static bool is_outlier(const analysis *a, size_t index)
{
    return a->scaled && a->clean[index] != a->scaled[index];
}

/* From the values themselves where possible, so that an exact level comes back exactly. */
static double level_of(const analysis *a, size_t from, size_t to)
{
    size_t usual = 0;

    for (size_t i = from; i < to && a->period == 1; i++) {
        if (!is_outlier(a, i))
            a->scratch[usual++] = a->values[i];
    }
    if (usual)
        return tare_mean(a->scratch, usual);
    return 2 * (a->values[0] / 2 + a->half_range * tare_mean(a->clean + from, to - from));
}

static tare_change describe(const analysis *a, size_t number)
{
    const tare_cut *cut = &a->cuts.items[number];
    size_t from = number ? cut[-1].index : 0;
    size_t to = number + 1 < a->cuts.count ? cut[1].index : a->count;

    if (cut->drifts) {
        from = cut->index - from > NEAREST ? cut->index - NEAREST : from;
        to = to - cut->index > NEAREST ? cut->index + NEAREST : to;
    }
    double before = level_of(a, from, cut->index), after = level_of(a, cut->index, to);
    return (tare_change){cut->index, before, after, after - before, cut->bend};
}

/* The result and its three arrays share one allocation. */
static tare_status publish(tare_changes **out, const analysis *a)
{
    size_t outlier_count = 0;
    for (size_t i = 0; i < a->count; i++)
        outlier_count += is_outlier(a, i);

    tare_changes *result =
        malloc(sizeof *result + a->cuts.count * (sizeof(tare_change) + sizeof(tare_change *)) +
               outlier_count * sizeof(size_t));
    if (!result)
        return tare_fail_memory();

    tare_change *changes = (tare_change *)(result + 1);
    const tare_change **items = (const tare_change **)(changes + a->cuts.count);
    size_t *outliers = (size_t *)(items + a->cuts.count);
    *result = (tare_changes){a->cuts.count, items, outlier_count, outliers, a->period, a->searched};
    for (size_t i = 0; i < a->cuts.count; i++) {
        changes[i] = describe(a, i);
        items[i] = &changes[i];
    }
    for (size_t i = 0; i < a->count; i++) {
        if (is_outlier(a, i))
            *outliers++ = i;
    }
    *out = result;
    return TARE_OK;
}

tare_status tare_find_changes(tare_changes **out, const double *values, size_t count,
                              const tare_change_options *options)
{
    tare_change_options chosen = TARE_CHANGE_OPTIONS_INIT;
    analysis a = {.values = values, .count = count, .period = 1};

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(choose_options(&chosen, options));
    if (count > 0)
        TARE_TRY(tare_check_sample(values, count));
    a.searched = count >= 2 * chosen.min_size;
    if (a.searched)
        a.half_range = half_range_of(values, count);

    tare_status status = a.half_range > 0 ? analyse(&a, &chosen) : TARE_OK;
    if (status == TARE_OK)
        status = publish(out, &a);
    free(a.cuts.items);
    free(a.scaled);
    return status;
}

void tare_changes_free(tare_changes *changes)
{
    free(changes);
}
