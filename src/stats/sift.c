/* Each cut is judged between its neighbours, so that other changes do not count as noise. The
 * weakest go first, and their neighbours are judged again on the wider view. */
#include "stats/sift.h"

#include "stats/knobs.h"
#include "stats/line.h"
#include "stats/sample.h"
#include "stats/shapes.h"

enum {
    REACH = 250, /* values on each side that a cut is judged by */
    LONGEST_RAMP = 16
};

typedef struct sieve {
    const tare_sifted_series *series;
    double needed;       /* evidence */
    double visible_bend; /* squared error that a bend must save */
} sieve;

typedef struct places {
    size_t level, line; /* where two levels fit best, and where two lines do */
} places;

static places best_places(const double *values, size_t count, size_t min_size)
{
    double level_after[2 * REACH], line_after[2 * REACH], least[2] = {INFINITY, INFINITY};
    tare_line before = {0}, after = {0};
    places best = {min_size, min_size};

    for (size_t cut = count; cut-- > 0;) {
        tare_line_add(&after, values[cut]);
        level_after[cut] = after.flat_error;
        line_after[cut] = tare_line_error(&after);
    }
    for (size_t cut = 1; cut + min_size <= count; cut++) {
        tare_line_add(&before, values[cut - 1]);
        double level = before.flat_error + level_after[cut];
        double line = tare_line_error(&before) + line_after[cut];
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

/* The ramp between two levels that fits best, with as much level as ramp on each side. */
static size_t best_ramp(const tare_stretch *s)
{
    double mean = tare_mean(s->values, s->count), most = 0;
    size_t best = 0, room = s->cut < s->count - s->cut ? s->cut : s->count - s->cut;

    for (size_t ramp = 0; ramp <= LONGEST_RAMP && ramp < room; ramp = ramp ? 2 * ramp : 2) {
        double sum = 0, square_sum = 0, product = 0;
        for (size_t i = s->cut - ramp / 2; i < s->count; i++) {
            double climbed = 0.5 + ((double)i - (double)s->cut + 0.5) / (double)(ramp + 1);
            climbed = climbed > 1 ? 1 : climbed;
            sum += climbed;
            square_sum += climbed * climbed;
            product += climbed * (s->values[i] - mean);
        }
        double saved = product * product / (square_sum - sum * sum / (double)s->count);
        if (saved > most) {
            most = saved;
            best = ramp;
        }
    }
    return best;
}

/* A saw-tooth's drop is as real as any step, but undoes the climb on one side of it. */
static int reset_sign(const tare_line *before, const tare_line *after)
{
    double rise[2] = {tare_line_rise(before), tare_line_rise(after)};
    double jump = after->mean - rise[1] / 2 - before->mean - rise[0] / 2;

    if (jump == 0 || fmax(-rise[0] / jump, -rise[1] / jump) < K[14])
        return 0;
    return jump > 0 ? 1 : -1;
}

/* Replaces `best` if a change at this place has a wider margin. */
static void consider(tare_cut *best, const sieve *sv, const tare_stretch *s)
{
    tare_shape_evidence evidence = tare_weigh_shapes(s);
    tare_line before = tare_line_through(s->values, s->cut);
    tare_line after = tare_line_through(s->values + s->cut, s->count - s->cut);
    tare_line whole = tare_line_through(s->values, s->count);
    double error = tare_line_error(&before) + tare_line_error(&after);
    double step = evidence.step - sv->needed - (s->ramp ? K[9] : 0);
    double bend = evidence.bend - sv->needed - K[13];

    /* In a smooth series the slightest kink is certain, so a change must also stand out. */
    if (evidence.drifts && fabs(evidence.step_size) < K[10] * sqrt(error / (double)s->count))
        step = fmin(step, -1);
    if (tare_line_error(&whole) < fmax(K[11] * error, error + sv->visible_bend))
        bend = fmin(bend, -1);
    if (fmax(step, bend) > best->margin)
        *best = (tare_cut){.index = s->cut,
                           .margin = fmax(step, bend),
                           .bend = step < 0,
                           .drifts = evidence.drifts,
                           .weighed = true,
                           .reset = reset_sign(&before, &after)};
}

/* Moves the cut to its best place between `from` and `to`, and judges it there. */
static void weigh(tare_cut *cut, const sieve *sv, size_t from, size_t to)
{
    from = cut->index - from > REACH ? cut->index - REACH : from;
    to = to - cut->index > REACH ? cut->index + REACH : to;

    size_t min_size = sv->series->min_size;
    tare_stretch s = {sv->series->values + from, to - from, 0, 0, sv->series->noise};
    places place = {cut->index - from, cut->index - from};
    if (min_size < REACH)
        place = best_places(s.values, s.count, min_size);

    *cut = (tare_cut){.index = place.level, .margin = -sv->needed, .weighed = true};
    s.cut = place.level;
    consider(cut, sv, &s);
    s.ramp = best_ramp(&s);
    if (s.ramp)
        consider(cut, sv, &s);
    if (place.line != place.level) {
        s.cut = place.line;
        s.ramp = 0;
        consider(cut, sv, &s);
    }
    cut->index += from;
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

/* One reset is a change. Several the same way are a pattern, as are the bends among them. */
static size_t drop_resets(tare_cut *cuts, size_t count)
{
    size_t rises = 0, falls = 0, kept = 0;

    for (size_t i = 0; i < count; i++) {
        rises += cuts[i].reset > 0;
        falls += cuts[i].reset < 0;
    }
    if (rises < 2 && falls < 2)
        return count;
    for (size_t i = 0; i < count; i++) {
        if (!cuts[i].bend && cuts[i].reset != (rises > falls ? 1 : -1))
            cuts[kept++] = cuts[i];
    }
    return kept;
}

size_t tare_sift_cuts(tare_cut *cuts, size_t count, const tare_sifted_series *series)
{
    if (count == 0)
        return 0;

    sieve sv = {.series = series,
                .needed = K[5] * log((double)series->count) + K[6],
                .visible_bend =
                    K[12] * tare_line_through(series->values, series->count).flat_error};
    for (size_t before = 0; before != count;) {
        for (size_t i = 0; i < count; i++) {
            if (!cuts[i].weighed)
                weigh(&cuts[i], &sv, i ? cuts[i - 1].index : 0,
                      i + 1 < count ? cuts[i + 1].index : series->count);
        }
        before = count;
        count = drop_weakest(cuts, count);
    }
    return drop_resets(cuts, count);
}
