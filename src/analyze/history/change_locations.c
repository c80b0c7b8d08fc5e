#include "analyze/history/change_locations.h"

#include "core/stats/line_fit.h"
#include "core/stats/sample.h"

enum {
    LONGEST_RAMP = 16,
    SHOULDER = 2 /* values at each end of a move */
};

typedef struct best_cuts {
    size_t level, line; /* where two levels fit best, and where two lines do */
} best_cuts;

static best_cuts fit_two_parts(const double *values, size_t count, size_t min_size)
{
    double level_after[TARE_LONGEST_STRETCH], line_after[TARE_LONGEST_STRETCH],
        least[2] = {INFINITY, INFINITY};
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

/* The ramp between two levels that fits best, with as much level as ramp on each side. */
static size_t best_ramp(const tare_stretch *s)
{
    double mean = tare_mean(s->values, s->count), most = 0;
    size_t best = 0, room = s->cut < s->count - s->cut ? s->cut : s->count - s->cut;

    for (size_t ramp = 0; ramp <= LONGEST_RAMP && ramp < room; ramp = ramp ? 2 * ramp : 2) {
        tare_stretch tried = {.cut = s->cut, .ramp = ramp};
        double sum = 0, square_sum = 0, product = 0;
        for (size_t i = s->cut - ramp / 2; i < s->count; i++) {
            double taken = tare_step_at(&tried, i);
            sum += taken;
            square_sum += taken * taken;
            product += taken * (s->values[i] - mean);
        }
        double saved = product * product / (square_sum - sum * sum / (double)s->count);
        if (saved > most) {
            most = saved;
            best = ramp;
        }
    }
    return best;
}

/* The largest move for its duration: the likeliest step in a random walk. */
static tare_stretch steepest(tare_stretch s, size_t min_size)
{
    double sums[TARE_LONGEST_STRETCH + 1] = {0}, most = -1;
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

static size_t add_new(tare_stretch *places, size_t count, tare_stretch place)
{
    for (size_t i = 0; i < count; i++) {
        if (places[i].cut == place.cut && places[i].ramp == place.ramp)
            return count;
    }
    places[count] = place;
    return count + 1;
}

size_t tare_find_locations(tare_stretch *out, const tare_stretch *stretch, size_t min_size)
{
    best_cuts best = fit_two_parts(stretch->values, stretch->count, min_size);
    tare_stretch levels = *stretch, lines = *stretch;

    levels.cut = best.level;
    lines.cut = best.line;
    size_t count = add_new(out, 0, levels);
    count = add_new(out, count, lines);
    count = add_new(out, count, steepest(levels, min_size));
    levels.ramp = best_ramp(&levels);
    return add_new(out, count, levels);
}
