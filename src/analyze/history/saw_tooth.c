#include "analyze/history/saw_tooth.h"

#include "analyze/history/spikes.h"
#include "core/stats/line_fit.h"

enum {
    FEWEST_TEETH = 3, /* one reset alone is a change, such as a leak that was fixed */
    TEETH_IN_VIEW = 3,
    WIDEST_VIEW = 1000
};

/* Shares of a reset's usual height. */
static const double least_reset = 0.4, least_climb = 0.2, tall_step = 0.6;
/* In standard deviations of the teeth. */
static const double least_shift = 1.1;

typedef struct saw {
    const tare_cleaned_series *series;
    const tare_cuts *steps;
    double sign, height; /* of the resets */
    size_t teeth;        /* 0 if it is no saw-tooth */
    size_t view;         /* values on each side that a step is judged by */
} saw;

/* A level that goes and comes back in single steps is a regression and its fix. So neither the
 * tooth's largest step nor one as tall as a reset is part of its climb. `next` walks through the
 * steps. */
static bool climbs_gradually(const saw *s, size_t from, size_t to, size_t *next)
{
    const double *values = s->series->values;
    tare_line_fit line = tare_line_fit_through(values + from, to - from);
    double largest = 0, tall = 0;

    for (; *next < s->steps->count && s->steps->items[*next].index < to; ++*next) {
        double jump = -s->sign * s->steps->items[*next].jump;
        largest = fmax(largest, jump);
        tall += jump > tall_step * s->height ? jump : 0;
    }
    double rise = largest > 0 ? values[to - 1] - values[from] : tare_line_fit_rise(&line);
    double error = sqrt(s->series->noise * (largest > 0 ? 2 : 12 / line.count));
    return -s->sign * rise - fmax(largest, tall) > fmax(least_climb * s->height, 2.5 * error);
}

/* Resets are sought in the values, since among small teeth few of them stand as steps. */
static saw count_teeth(const tare_cuts *steps, const tare_cleaned_series *series, double sign)
{
    saw s = {series, steps, sign};
    size_t jumps = 0, parts = 1, from = 0, next = 0;

    for (size_t i = 0; i < steps->count; i++) {
        if (sign * steps->items[i].jump > 0)
            s.height += (fabs(steps->items[i].jump) - s.height) / (double)++jumps;
    }
    if (!jumps)
        return s;
    for (size_t i = 2; i + 1 < series->count; i++) {
        if (i >= from + 3 && tare_lasting_move(series->values, i, sign) > least_reset * s.height) {
            s.teeth += climbs_gradually(&s, from, i, &next);
            from = i;
            parts++;
        }
    }
    s.teeth += climbs_gradually(&s, from, series->count, &next);
    s.teeth = s.teeth >= FEWEST_TEETH && 2 * s.teeth >= parts ? s.teeth : 0;
    s.view = TEETH_IN_VIEW * series->count / parts;
    s.view = s.view < WIDEST_VIEW ? s.view : WIDEST_VIEW;
    return s;
}

/* The level that the resets return to. */
static double floor_of(const saw *s, const double *values, size_t count)
{
    double furthest = -INFINITY;

    for (size_t i = 0; i < count; i++)
        furthest = fmax(furthest, s->sign * values[i]);
    return s->sign * furthest;
}

/* How far whole teeth move with the step, or 0. Longer teeth move the mean too, so it counts only
 * if their floor moves. */
static double teeth_shift(const saw *s, const tare_cut *step)
{
    const double *at = s->series->values + step->index;
    size_t left = s->series->count - step->index;
    size_t before = step->index < s->view ? step->index : s->view;
    size_t after = left < s->view ? left : s->view;
    if (TEETH_IN_VIEW * before < s->view || TEETH_IN_VIEW * after < s->view)
        return 0;

    tare_line_fit earlier = tare_line_fit_through(at - before, before),
                  later = tare_line_fit_through(at, after);
    double way = step->jump > 0 ? 1 : -1, shift = way * (later.mean - earlier.mean);
    double of_floor = way * (floor_of(s, at, after) - floor_of(s, at - before, before));
    double deviation = sqrt((earlier.flat_error + later.flat_error) / (double)(before + after));
    bool moved = fmin(shift, of_floor) > least_shift * deviation;
    return moved && 2 * fabs(step->jump) > shift ? shift : 0;
}

bool tare_drop_teeth(tare_cuts *steps, const tare_cleaned_series *series)
{
    saw up = count_teeth(steps, series, 1), down = count_teeth(steps, series, -1);
    saw s = up.teeth > down.teeth ? up : down;
    tare_cut *cuts = steps->items;
    size_t kept = 0;
    double last_shift = 0;

    if (!s.teeth)
        return false;
    for (size_t i = 0; i < steps->count; i++) {
        double shift = teeth_shift(&s, &cuts[i]);
        /* Every reset in view of a real step sees its shift. Only the best of them stays. */
        bool rival = kept && cuts[i].index < cuts[kept - 1].index + s.view &&
                     cuts[i].jump * cuts[kept - 1].jump > 0;
        if (shift > (rival ? last_shift : 0)) {
            kept -= rival;
            cuts[kept] = cuts[i];
            cuts[kept++].drifts = false; /* its levels are those of whole teeth */
            last_shift = shift;
        }
    }
    steps->count = kept;
    return true;
}
