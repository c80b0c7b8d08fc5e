#include "analyze/history/segmentation.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/stats/line_fit.h"

enum {
    QUICK_STARTS = 48,
    THOROUGH_STARTS = 2048,
    BINSEG_ROUNDS = 256 /* keeps a series that sheds one part at a time from quadratic time */
};

/* A place where the last part may have begun. */
typedef struct start {
    size_t index;
    size_t beaten_at; /* where it fell a whole penalty behind; 0 if it has not */
    double cost;      /* of everything before it, with the cut */
    double error;     /* of the part since */
    tare_line_fit fit;
} start;

/* In a series without changes PELT prunes nothing and takes quadratic time. So when there are too
 * many starts the least promising goes, though not one that is too recent to judge. */
static void evict(start *starts, size_t count, size_t young)
{
    size_t worst = 0;

    for (size_t i = 1; i + young < count; i++) {
        if (starts[i].cost + starts[i].error > starts[worst].cost + starts[worst].error)
            worst = i;
    }
    memmove(starts + worst, starts + worst + 1, (count - worst - 1) * sizeof *starts);
}

/* Adds the value that ends at `end` to every start. Returns the least cost so far. */
static double extend(size_t *best, start *starts, size_t count, double value, size_t end,
                     const tare_cut_search *search)
{
    double least = INFINITY;

    for (start *s = starts; s < starts + count; s++) {
        tare_line_fit_add(&s->fit, value);
        s->error = search->lines ? tare_line_fit_error(&s->fit) : s->fit.flat_error;
        if (end - s->index >= search->min_size && s->cost + s->error < least) {
            least = s->cost + s->error;
            *best = s->index;
        }
    }
    return least;
}

/* A start that costs more than cutting at `end` can never win once that cut is allowed. */
static size_t prune(start *starts, size_t count, double cut_cost, size_t end, size_t min_size)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (!starts[i].beaten_at && starts[i].cost + starts[i].error > cut_cost)
            starts[i].beaten_at = end;
        if (starts[i].beaten_at && end + 1 >= starts[i].beaten_at + min_size)
            continue;
        if (kept < i)
            starts[kept] = starts[i];
        kept++;
    }
    return kept;
}

/* Killick, Fearnhead and Eckley's pruned exact search. */
static tare_status mark_pelt(size_t *marks, const double *values, size_t count,
                             const tare_cut_search *search)
{
    size_t spare = search->thorough ? THOROUGH_STARTS : QUICK_STARTS;
    size_t most = search->min_size + spare, open = 1;
    start *starts = malloc(most * sizeof *starts);
    if (!starts)
        return tare_fail_memory();

    size_t *previous = marks; /* the last cut of the best division that ends at each index */
    tare_status status = TARE_OK;
    starts[0] = (start){0};
    for (size_t end = 1; end <= count; end++) {
        double cost =
            search->penalty + extend(&previous[end], starts, open, values[end - 1], end, search);
        if (end % 256 == 0 && (status = tare_check_interrupt()) != TARE_OK)
            break;
        open = prune(starts, open, cost, end, search->min_size);
        if (open == most)
            evict(starts, open--, search->min_size + spare / 2);
        if (end >= search->min_size)
            starts[open++] = (start){.index = end, .cost = cost};
    }
    for (size_t i = count, cut = count; i > 0; i--) {
        bool on_path = i == cut;
        if (on_path)
            cut = previous[i];
        marks[i] = on_path;
    }
    free(starts);
    return status;
}

/* The squared error saved by cutting a part with these running sums. */
static double gain(const long double *sums, size_t from, size_t cut, size_t to)
{
    double left = (double)(cut - from), right = (double)(to - cut);
    double shift = (double)(sums[to] - sums[cut]) / right - (double)(sums[cut] - sums[from]) / left;

    return shift * shift * left * right / (left + right);
}

/* Returns 0 if no cut is worth its penalty. */
static size_t best_cut(const long double *sums, size_t from, size_t to,
                       const tare_cut_search *search)
{
    double most = search->penalty;
    size_t best = 0;

    for (size_t cut = from + search->min_size; cut + search->min_size <= to; cut++) {
        double saved = gain(sums, from, cut, to);
        if (saved > most) {
            most = saved;
            best = cut;
        }
    }
    return best;
}

/* Cuts each part once. Returns whether any was worth it. */
static bool split_parts(size_t *marks, const long double *sums, size_t count,
                        const tare_cut_search *search)
{
    bool any = false;

    for (size_t from = 0, to = 1; to <= count; to++) {
        if (!marks[to] && to < count)
            continue;
        size_t cut = best_cut(sums, from, to, search);
        if (cut)
            marks[cut] = any = true;
        from = to;
    }
    return any;
}

static void mark_binseg(size_t *marks, const long double *sums, size_t count,
                        const tare_cut_search *search)
{
    for (size_t round = 0; round < BINSEG_ROUNDS; round++) {
        if (!split_parts(marks, sums, count, search))
            return;
    }
}

static void mark_window(size_t *marks, const long double *sums, size_t count,
                        const tare_cut_search *search)
{
    size_t radius = search->min_size, peak = 0;
    double height = search->penalty;

    for (size_t cut = radius; cut + radius <= count; cut++) {
        if (peak && cut >= peak + radius) {
            marks[peak] = true;
            peak = 0;
            height = search->penalty;
        }
        double saved = gain(sums, cut - radius, cut, cut + radius);
        if (saved > height) {
            height = saved;
            peak = cut;
        }
    }
    marks[peak] = true;
}

static tare_status mark_by_gain(size_t *marks, const double *values, size_t count,
                                const tare_cut_search *search)
{
    long double *sums = calloc(count + 1, sizeof *sums);
    if (!sums)
        return tare_fail_memory();

    for (size_t i = 0; i < count; i++)
        sums[i + 1] = sums[i] + values[i];
    if (search->method == TARE_CHANGES_BINSEG)
        mark_binseg(marks, sums, count, search);
    else
        mark_window(marks, sums, count, search);
    free(sums);
    return TARE_OK;
}

tare_status tare_find_cuts(size_t *cuts, size_t *found, const double *values, size_t count,
                           const tare_cut_search *search)
{
    /* Until the end, `cuts` says of each index whether it is one. */
    memset(cuts, 0, (count + 1) * sizeof *cuts);
    TARE_TRY(search->method == TARE_CHANGES_PELT ? mark_pelt(cuts, values, count, search)
                                                 : mark_by_gain(cuts, values, count, search));
    *found = 0;
    for (size_t i = 1; i < count; i++) {
        if (cuts[i])
            cuts[(*found)++] = i;
    }
    return TARE_OK;
}
