#include "analyze/history/saw_tooth.h"

#include "core/stats/sample.h"

enum {
    WIDEST_VIEW = 1000
};

/* Shares of a reset's height. */
static const double least_climb = 0.6;
static const double similar_drop = 0.5;
static const double least_shift = 0.3;

typedef struct saw {
    double sign, height; /* of the resets */
    size_t view;         /* the values in about two teeth */
} saw;

static bool climbs_against(const tare_line_fit *line, double jump)
{
    double error = tare_line_fit_error(line), explained = line->flat_error - error;

    return line->count > 4 && explained * (line->count - 2) > 6 * error &&
           -tare_line_fit_rise(line) / jump > least_climb;
}

double tare_reset_between(const tare_line_fit *before, const tare_line_fit *after)
{
    double jump = (after->mean - tare_line_fit_rise(after) / 2) -
                  (before->mean + tare_line_fit_rise(before) / 2);

    return jump != 0 && (climbs_against(before, jump) || climbs_against(after, jump)) ? jump : 0;
}

/* Drops are counted in the values, since among small teeth few of them stand as cuts. One alone is
 * a change, such as a leak that was fixed. */
static bool find_saw(saw *out, const tare_cut *cuts, size_t count,
                     const tare_cleaned_series *series)
{
    double total = 0, resets = 0;
    size_t drops = 0, rises = 0;

    for (size_t i = 0; i < count; i++)
        total += cuts[i].reset;
    out->sign = total > 0 ? 1 : -1;
    out->height = 0;
    for (size_t i = 0; i < count; i++) {
        if (cuts[i].reset * out->sign > 0)
            out->height += (fabs(cuts[i].reset) - out->height) / ++resets;
    }
    for (size_t i = 2; i + 1 < series->count && resets > 0; i++) {
        const double *at = series->values + i;
        double move = out->sign * (at[0] + at[1] - at[-1] - at[-2]) / 2;
        if (fabs(move) > similar_drop * out->height) {
            drops += move > 0;
            rises += move < 0;
            i += 2;
        }
    }
    if (drops < 2 || drops < 2 * rises)
        return false;
    out->view = 2 * series->count / (drops + 1);
    out->view = out->view < WIDEST_VIEW ? out->view : WIDEST_VIEW;
    return true;
}

/* The level that the resets return to. */
static double floor_of(const saw *s, const double *values, size_t count)
{
    double furthest = -INFINITY;

    for (size_t i = 0; i < count; i++)
        furthest = fmax(furthest, s->sign * values[i]);
    return furthest;
}

/* How far the mean over whole teeth moves at `index`. Longer teeth raise the mean too, so it counts
 * only if their floor moves. */
static double teeth_shift(const saw *s, size_t index, const tare_cleaned_series *series)
{
    const double *at = series->values + index;
    size_t before = index < s->view ? index : s->view;
    size_t after = series->count - index < s->view ? series->count - index : s->view;

    if (2 * before < s->view || 2 * after < s->view ||
        fabs(floor_of(s, at, after) - floor_of(s, at - before, before)) < least_shift * s->height)
        return 0;
    return fabs(tare_mean(at, after) - tare_mean(at - before, before));
}

static bool is_tooth(const saw *s, const tare_cut *cut)
{
    return cut->bend || cut->reset * s->sign > 0;
}

/* Whether the teeth move here, and no cut in view accounts for that better. */
static bool hides_step(const saw *s, const tare_cut *cuts, size_t count, size_t at,
                       const tare_cleaned_series *series)
{
    double shift = teeth_shift(s, cuts[at].index, series);
    if (shift < least_shift * s->height)
        return false;

    size_t first = at;
    while (first > 0 && cuts[first - 1].index + s->view > cuts[at].index)
        first--;
    for (size_t i = first; i < count && cuts[i].index < cuts[at].index + s->view; i++) {
        if (!is_tooth(s, &cuts[i]) || teeth_shift(s, cuts[i].index, series) > shift)
            return false;
    }
    return true;
}

void tare_reject_resets(tare_cut *cuts, size_t count, const tare_cleaned_series *series)
{
    saw s;
    if (!find_saw(&s, cuts, count, series))
        return;

    for (size_t i = 0; i < count; i++) {
        if (is_tooth(&s, &cuts[i]) && !hides_step(&s, cuts, count, i, series))
            cuts[i].margin = -1;
    }
    /* What remains are steps, between the levels of whole teeth. */
    for (size_t i = 0; i < count; i++)
        cuts[i].bend = cuts[i].drifts = false;
}
