/* Each cut is tested between its neighbours, so that other changes do not count as noise. The
 * weakest are dropped first, and their neighbours are retested on the wider range. */
#include "analyze/history/cut_filter.h"

#include "analyze/history/change_locations.h"
#include "analyze/history/periodic_cuts.h"
#include "analyze/history/saw_tooth.h"
#include "core/stats/line_fit.h"
#include "core/stats/sample.h"

enum {
    RADIUS = TARE_LONGEST_STRETCH / 2, /* values on each side that a cut is judged by */
    LONGEST_PASSAGE = 8
};

/* The evidence needed beyond 2 log n, which the best of n places shows by chance. These were set on
 * the series of bench/series_families.py. */
static const double least_evidence = 5;
static const double ramp_extra = 4, drift_extra = 3, bend_extra = 1, sides_extra = 3;

/* In a smooth series any kink is significant, so a change also needs a minimum effect size. */
static const double least_drifting_step = 1.5; /* deviations of the values about their lines */
static const double least_bend_ratio = 3;      /* of the errors of one line and of two */
static const double least_bend_share = 0.02;   /* of the whole series' squared error */

typedef struct cut_filter {
    const tare_cleaned_series *series;
    double needed;       /* evidence */
    double visible_bend; /* squared error that a bend must save */
} cut_filter;

typedef struct sides {
    tare_line_fit before, after;
    double error; /* of both lines */
} sides;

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

static double step_margin(const cut_filter *sv, const tare_stretch *s, const sides *lines,
                          const tare_model_evidence *evidence)
{
    double margin = evidence->step - sv->needed - (s->ramp ? ramp_extra : 0);

    /* Values that mostly repeat exactly cannot be drifting. */
    if (evidence->drifts && s->noise > 0) {
        double least = least_drifting_step * sqrt(lines->error / (double)s->count);
        return fmin(margin - drift_extra, fabs(evidence->step_size) < least ? -1 : INFINITY);
    }
    const double *raw = sv->series->raw + (s->values - sv->series->values);
    double middle = (lines->before.mean + lines->after.mean) / 2;
    /* With normal noise, a sign test keeps about 2/pi of the evidence. */
    double expected = fmin(sv->needed + sides_extra, 0.6 * evidence->step);
    return margin >= 0 && side_evidence(raw, s->count, s->cut, middle) < expected ? -1 : margin;
}

static double bend_margin(const cut_filter *sv, const tare_stretch *s, const sides *lines,
                          const tare_model_evidence *evidence)
{
    double margin = evidence->bend - sv->needed - bend_extra;
    if (margin < 0)
        return margin;

    tare_line_fit whole = tare_line_fit_through(s->values, s->count);
    double least = fmax(least_bend_ratio * lines->error, lines->error + sv->visible_bend);
    return tare_line_fit_error(&whole) < least ? -1 : margin;
}

static tare_cut judge(const cut_filter *sv, const tare_stretch *s)
{
    tare_model_evidence evidence = tare_fit_models(s);
    sides lines = {.before = tare_line_fit_through(s->values, s->cut),
                   .after = tare_line_fit_through(s->values + s->cut, s->count - s->cut)};
    lines.error = fmax(tare_line_fit_error(&lines.before) + tare_line_fit_error(&lines.after), 0);
    double step = step_margin(sv, s, &lines, &evidence);
    double bend = bend_margin(sv, s, &lines, &evidence);

    return (tare_cut){.index = (size_t)(s->values - sv->series->values) + s->cut,
                      .margin = fmax(fmax(step, bend), -sv->needed),
                      .bend = step < 0,
                      .drifts = evidence.drifts,
                      .weighed = true,
                      .reset = tare_reset_between(&lines.before, &lines.after)};
}

/* Moves the cut to its best place between `from` and `to`, and judges it there. */
static tare_cut weigh(const cut_filter *sv, size_t from, size_t index, size_t to)
{
    from = index - from > RADIUS ? index - RADIUS : from;
    to = to - index > RADIUS ? index + RADIUS : to;

    const tare_cleaned_series *series = sv->series;
    tare_stretch stretch = {series->values + from, to - from, index - from, 0, series->noise};
    if (series->min_size >= RADIUS)
        return judge(sv, &stretch);

    tare_stretch places[TARE_MOST_LOCATIONS];
    size_t count = tare_find_locations(places, &stretch, series->min_size);
    tare_cut best = judge(sv, &places[0]);
    for (size_t i = 1; i < count; i++) {
        tare_cut other = judge(sv, &places[i]);
        best = other.margin > best.margin ? other : best;
    }
    return best;
}

/* Drops failing cuts that are no stronger than their neighbours, but never two in a row. Margins
 * are compared in whole units, which bounds the rounds. */
static size_t drop_weakest(tare_cut *cuts, size_t count)
{
    size_t kept = 0;
    double previous = INFINITY;

    for (size_t i = 0; i < count; i++) {
        double margin = floor(cuts[i].margin);
        double next = i + 1 < count ? floor(cuts[i + 1].margin) : INFINITY;
        if (margin < 0 && cuts[i].weighed && margin <= previous && margin <= next) {
            if (kept)
                cuts[kept - 1].weighed = false;
            if (i + 1 < count)
                cuts[i + 1].weighed = false;
        } else {
            cuts[kept++] = cuts[i];
        }
        previous = margin;
    }
    return kept;
}

/* Whether a few values between two cuts are a ramp between levels, not a level. */
static bool is_transition(const tare_cut *cut, const tare_cleaned_series *series)
{
    size_t from = cut[0].index, to = cut[1].index, radius = series->min_size;
    if (to - from > LONGEST_PASSAGE)
        return false;

    tare_line_fit between = tare_line_fit_through(series->values + from, to - from);
    double before = tare_mean(series->values + from - radius, radius);
    double after = tare_mean(series->values + to, radius);
    return (between.mean - before) * (after - between.mean) > 0 &&
           tare_line_fit_rise(&between) / (after - before) > 0.25;
}

static size_t join_passages(tare_cut *cuts, size_t count, const tare_cleaned_series *series)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        tare_cut cut = cuts[i];
        if (i + 1 < count && is_transition(&cuts[i], series))
            cut = (tare_cut){.index = (cut.index + cuts[++i].index) / 2, .drifts = cut.drifts};
        cuts[kept++] = cut;
    }
    return kept;
}

/* The neighbours are not judged again, since the pattern would then count as noise. */
static size_t drop_patterns(tare_cut *cuts, size_t count, const tare_cleaned_series *series)
{
    size_t kept = 0;

    tare_reject_periodic(cuts, count, series);
    tare_reject_resets(cuts, count, series);
    for (size_t i = 0; i < count; i++) {
        if (cuts[i].margin >= 0)
            cuts[kept++] = cuts[i];
    }
    return kept;
}

size_t tare_filter_cuts(tare_cut *cuts, size_t count, const tare_cleaned_series *series)
{
    if (count == 0)
        return 0;

    cut_filter sv = {.series = series,
                     .needed = 2 * log((double)series->count) + least_evidence,
                     .visible_bend =
                         least_bend_share *
                         tare_line_fit_through(series->values, series->count).flat_error};
    for (size_t before = 0; before != count;) {
        for (size_t i = 0; i < count; i++) {
            if (!cuts[i].weighed)
                cuts[i] = weigh(&sv, i ? cuts[i - 1].index : 0, cuts[i].index,
                                i + 1 < count ? cuts[i + 1].index : series->count);
        }
        before = count;
        count = drop_weakest(cuts, count);
    }
    return drop_patterns(cuts, join_passages(cuts, count, series), series);
}
