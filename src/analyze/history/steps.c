#include "analyze/history/steps.h"

#include "analyze/history/model_fit.h"
#include "core/base/error.h"
#include "core/stats/line_fit.h"
#include "core/stats/sample.h"

enum {
    RADIUS = 250,     /* values on each side that a cut is judged by */
    LONGEST_RAMP = 4, /* a slower move is a change of slope */
    SHOULDER = 2      /* values at each end of a move */
};

/* The evidence needed beyond 2 log n, which the best of n places shows by chance. These were set on
 * the series of bench/series_families.py. */
static const double least_evidence = 5, ramp_extra = 4, drift_extra = 3, sides_extra = 3;

typedef struct best_cuts {
    size_t level, line; /* where two levels fit best, and where two lines do */
} best_cuts;

static best_cuts fit_two_parts(const double *values, size_t count, size_t min_size)
{
    double level_after[2 * RADIUS], line_after[2 * RADIUS], least[2] = {INFINITY, INFINITY};
    tare_line_fit before = {0}, after = {0};
    best_cuts best = {min_size, min_size};

    for (size_t cut = count; cut-- > 0;) {
        tare_line_fit_add(&after, values[cut]);
        level_after[cut] = after.flat_error;
        line_after[cut] = tare_line_fit_error(&after);
    }
    for (size_t cut = 1; cut < count && cut + min_size <= count; cut++) {
        tare_line_fit_add(&before, values[cut - 1]);
        double level = before.flat_error + level_after[cut];
        double line = tare_line_fit_error(&before) + line_after[cut];
        if (cut >= min_size && level < least[0]) {
            least[0] = level;
            best.level = cut;
        }
        if (cut >= min_size && line < least[1]) {
            least[1] = line;
            best.line = cut;
        }
    }
    return best;
}

/* The largest move for its duration: the likeliest step in a random walk. */
static tare_stretch steepest(tare_stretch s, size_t min_size)
{
    double sums[2 * RADIUS + 1] = {0}, most = -1;
    size_t edge = min_size > SHOULDER ? min_size : SHOULDER;

    for (size_t i = 0; i < s.count; i++)
        sums[i + 1] = sums[i] + s.values[i] - s.values[0];
    for (size_t half = 0; 2 * half <= LONGEST_RAMP; half = half ? 2 * half : 1) {
        for (size_t cut = edge + half; cut + half + edge <= s.count; cut++) {
            const double *start = sums + cut - half, *end = sums + cut + half;
            double move = (end[SHOULDER] - end[0]) - (start[0] - start[-SHOULDER]);
            double pace = move * move / (double)(2 * half + SHOULDER);
            if (pace > most) {
                most = pace;
                s.cut = cut;
                s.ramp = 2 * half;
            }
        }
    }
    return s;
}

/* Evidence that heavy tails cannot inflate: a G-test of how many values on each side, spikes
 * included, lie above the middle of the step. */
static double side_evidence(const double *values, size_t count, size_t cut, double middle)
{
    double above[2] = {0, 0}, sizes[2] = {(double)cut, (double)(count - cut)}, evidence = 0;

    for (size_t i = 0; i < count; i++)
        above[i >= cut] += values[i] > middle;
    double share = (above[0] + above[1]) / (double)count;
    if (fabs(above[0] / sizes[0] - above[1] / sizes[1]) == 1)
        return INFINITY;
    for (size_t side = 0; side < 2; side++) {
        double below = sizes[side] - above[side];
        if (above[side] > 0)
            evidence += 2 * above[side] * log(above[side] / (sizes[side] * share));
        if (below > 0)
            evidence += 2 * below * log(below / (sizes[side] * (1 - share)));
    }
    return evidence;
}

static tare_cut judge(const tare_cleaned_series *series, const tare_stretch *s)
{
    size_t from = (size_t)(s->values - series->values);
    tare_model_evidence evidence = tare_fit_models(s);
    tare_line_fit before = tare_line_fit_through(s->values, s->cut),
                  after = tare_line_fit_through(s->values + s->cut, s->count - s->cut);
    double needed = 2 * log((double)series->count) + least_evidence;
    double margin = evidence.step - needed - (s->ramp ? ramp_extra : 0);
    bool stands;

    /* Values that mostly repeat exactly cannot be drifting. */
    if (evidence.drifts && s->noise > 0) {
        /* In a smooth series any kink is significant, so it must be twice the drift's deviation. */
        margin -= drift_extra;
        stands =
            !evidence.wanders || evidence.step_size * evidence.step_size >=
                                     4 * (before.flat_error + after.flat_error) / (double)s->count;
    } else {
        /* With normal noise, a sign test keeps about 2/pi of the evidence. */
        stands = margin < 0 || side_evidence(series->raw + from, s->count, s->cut,
                                             (before.mean + after.mean) / 2) >=
                                   fmin(needed + sides_extra, 0.6 * evidence.step);
    }
    return (tare_cut){.index = from + s->cut,
                      .margin = fmax(stands ? margin : fmin(margin, -1), -needed),
                      .jump = after.mean - before.mean -
                              (tare_line_fit_rise(&before) + tare_line_fit_rise(&after)) / 2,
                      .drifts = evidence.drifts};
}

/* The cut moves to the best of four likely places. */
static tare_cut test_step(const tare_cleaned_series *series, size_t from, size_t index, size_t to)
{
    from = index - from > RADIUS ? index - RADIUS : from;
    to = to - index > RADIUS ? index + RADIUS : to;

    tare_stretch stretch = {series->values + from, to - from, index - from, 0, series->noise};
    if (series->min_size >= RADIUS)
        return judge(series, &stretch);

    best_cuts fitted = fit_two_parts(stretch.values, stretch.count, series->min_size);
    stretch.cut = fitted.level;
    tare_stretch others[] = {stretch, stretch, steepest(stretch, series->min_size)};
    tare_cut best = judge(series, &stretch);
    others[0].cut = fitted.line;
    if (stretch.cut > LONGEST_RAMP && stretch.cut + LONGEST_RAMP < stretch.count)
        others[1].ramp = LONGEST_RAMP;
    for (size_t i = 0; i < TARE_COUNT_OF(others); i++) {
        if (others[i].cut == stretch.cut && !others[i].ramp)
            continue;
        tare_cut other = judge(series, &others[i]);
        best = other.margin > best.margin ? other : best;
    }
    return best;
}

/* Whether the few values between two cuts lead from one level to another, and are no level. */
static bool is_ramp(const tare_cut *cut, const tare_cleaned_series *series)
{
    size_t from = cut[0].index, to = cut[1].index, radius = series->min_size;
    if (to - from > 2 * (size_t)LONGEST_RAMP)
        return false;

    tare_line_fit between = tare_line_fit_through(series->values + from, to - from);
    double before = tare_mean(series->values + from - radius, radius);
    double after = tare_mean(series->values + to, radius);
    return (between.mean - before) * (after - between.mean) > 0 &&
           tare_line_fit_rise(&between) / (after - before) > 0.25;
}

tare_status tare_find_steps(tare_cuts *out, const tare_cleaned_series *series,
                            const tare_cut_search *search)
{
    size_t kept = 0;

    TARE_TRY(tare_find_tested_cuts(out, series, search, test_step));
    for (size_t i = 0; i < out->count; i++) {
        tare_cut cut = out->items[i];
        if (i + 1 < out->count && is_ramp(&out->items[i], series)) {
            cut.index = (cut.index + out->items[++i].index) / 2;
            cut.jump += out->items[i].jump;
        }
        out->items[kept++] = cut;
    }
    out->count = kept;
    return TARE_OK;
}
