/* For each of several divisions into segments, and each of several prices on memory, a minimum cut
 * gives the best drops. Mixing those between segments fills the gaps between prices, and single
 * changes then use up what is left of the budget. Every candidate is judged by simulation. */
#include "ml/recompute/search.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "ml/recompute/min_cut.h"
#include "ml/recompute/segments.h"

enum {
    MOST_FOR_ALL_SUBSETS = 12, /* tensors */
    LEVELS = 16,               /* the first drops nothing and the last all it may */
    MOST_DIVISIONS = 16,
    MOST_SWITCHES = 32 /* places at which one level gives way to another */
};

/* Events that each stage of refinement may simulate, which takes some tenths of a second. */
static const uint64_t most_effort = 20000000;

typedef struct drop_search {
    tare_search_result *best;
    tare_simulation *simulation;
    size_t width; /* of an array of drops */
    uint64_t budget_bytes, effort_limit;
    bool *trial, *levels;
    tare_segments segments;
} drop_search;

static bool *level_of(const drop_search *s, size_t level)
{
    return s->levels + level * s->width;
}

static bool fits(const drop_search *s, tare_step_cost cost)
{
    return cost.peak_bytes <= s->budget_bytes;
}

static bool is_smaller(tare_step_cost a, tare_step_cost b)
{
    return a.peak_bytes < b.peak_bytes || (a.peak_bytes == b.peak_bytes && a.repeats < b.repeats);
}

static bool is_faster(tare_step_cost a, tare_step_cost b)
{
    return a.seconds < b.seconds || (a.seconds == b.seconds && a.peak_bytes < b.peak_bytes);
}

/* Returns whether the trial is the new choice. */
static bool consider(drop_search *s)
{
    tare_search_result *best = s->best;
    tare_step_cost cost = tare_simulate(s->simulation, s->trial);

    for (size_t i = 0; i < TARE_CURVE_ROWS; i++) {
        if (cost.peak_bytes <= best->plain.peak_bytes / (TARE_CURVE_ROWS + 1) * (i + 1) &&
            (!best->curve[i].peak_bytes || is_faster(cost, best->curve[i])))
            best->curve[i] = cost;
    }
    if (fits(s, best->chosen) ? !fits(s, cost) || !is_faster(cost, best->chosen)
                              : !is_smaller(cost, best->chosen))
        return false;
    best->chosen = cost;
    memcpy(best->drops, s->trial, s->width);
    return true;
}

/* Returns false if there are too many. */
static bool try_all_subsets(drop_search *s)
{
    size_t droppable[MOST_FOR_ALL_SUBSETS], count = 0;

    for (size_t i = 1; i < s->width; i++) {
        if (!tare_can_drop(s->simulation->graph, i))
            continue;
        if (count == MOST_FOR_ALL_SUBSETS)
            return false;
        droppable[count++] = i;
    }
    for (size_t subset = 0; subset < (size_t)1 << count; subset++) {
        for (size_t i = 0; i < count; i++)
            s->trial[droppable[i]] = subset >> i & 1;
        consider(s);
    }
    return true;
}

/* Prices rise by a factor of 1.6, to several times that at which whole segments are repeated. */
static tare_status find_levels(drop_search *s)
{
    const tare_step_graph *graph = s->simulation->graph;
    double seconds = 0;

    for (size_t i = 0; i < graph->call_count; i++)
        seconds += graph->calls[i].repeatable ? graph->calls[i].seconds : 0;

    double usual = seconds / fmax(1, (double)tare_droppable_bytes(graph, 1, s->width));
    memcpy(level_of(s, LEVELS - 1), s->segments.may_drop, s->width);
    for (size_t level = 1; level + 1 < LEVELS; level++) {
        TARE_TRY(tare_check_interrupt());
        TARE_TRY(tare_cheapest_drops(level_of(s, level), graph, s->segments.may_drop,
                                     usual * pow(1.6, (double)level - 10)));
    }
    return TARE_OK;
}

/* Gives one segment of the trial that of `from`. Returns whether that changed it. */
static bool take_segment(drop_search *s, size_t segment, const bool *from)
{
    size_t first = s->segments.starts[segment], count = s->segments.starts[segment + 1] - first;
    bool differs = memcmp(s->trial + first, from + first, count) != 0;

    memcpy(s->trial + first, from + first, count);
    return differs;
}

/* The early segments change first, since they are repeated when the later ones are gone. */
static void sweep(drop_search *s, size_t from_level, size_t to_level)
{
    size_t count = s->segments.count, stride = count / MOST_SWITCHES + 1;
    bool differs = false;

    memcpy(s->trial, level_of(s, from_level), s->width);
    for (size_t i = 0; i < count; i++) {
        differs |= take_segment(s, i, level_of(s, to_level));
        if (differs && (count - 1 - i) % stride == 0) {
            consider(s);
            differs = false;
        }
    }
}

static bool has_effort_left(const drop_search *s)
{
    return s->simulation->events_run < s->effort_limit;
}

/* Tries every level in each segment of the choice. */
static bool refine_segments(drop_search *s)
{
    bool improved = false;

    for (size_t i = s->segments.count; i-- > 0 && has_effort_left(s);) {
        memcpy(s->trial, s->best->drops, s->width);
        for (size_t level = 0; level < LEVELS; level++)
            improved |= take_segment(s, i, level_of(s, level)) && consider(s);
    }
    return improved;
}

/* Tries the opposite for each tensor of the choice, and for `other` with it unless that is 0. */
static bool refine_tensors(drop_search *s, size_t other)
{
    bool improved = false;

    for (size_t i = s->width; --i > other && has_effort_left(s);) {
        bool could_help = other || !fits(s, s->best->chosen) || s->best->drops[i];
        if (!could_help || !tare_can_drop(s->simulation->graph, i))
            continue;
        memcpy(s->trial, s->best->drops, s->width);
        s->trial[i] = !s->trial[i];
        s->trial[other] = other && !s->trial[other];
        improved |= consider(s);
    }
    return improved;
}

static void refine(drop_search *s)
{
    const tare_step_graph *graph = s->simulation->graph;
    /* Pairs are worth trying only where they can all be tried. */
    bool tries_pairs =
        (double)s->width * (double)s->width * (double)graph->event_count < (double)most_effort;

    s->effort_limit = s->simulation->events_run + most_effort;
    for (bool improved = true; improved;) {
        improved = s->budget_bytes && refine_segments(s);
        improved |= refine_tensors(s, 0);
        for (size_t i = 1; tries_pairs && !improved && i < s->width; i++)
            improved = tare_can_drop(graph, i) && refine_tensors(s, i);
    }
}

static tare_status divide_anew(drop_search *s, uint64_t most_bytes)
{
    tare_segments_clear(&s->segments);
    return tare_segments_find(&s->segments, s->simulation->graph, most_bytes);
}

static tare_status search(drop_search *s)
{
    uint64_t bytes = tare_droppable_bytes(s->simulation->graph, 1, s->width), best_bytes = bytes;
    size_t last_count = 0;

    for (size_t i = 0; i < MOST_DIVISIONS && bytes; i++, bytes = bytes / 3 * 2) {
        tare_step_cost before = s->best->chosen;
        TARE_TRY(divide_anew(s, bytes));
        if (s->segments.count == last_count)
            continue;
        last_count = s->segments.count;
        memcpy(level_of(s, LEVELS - 1), s->segments.may_drop, s->width);
        sweep(s, 0, LEVELS - 1);
        TARE_TRY(s->budget_bytes ? find_levels(s) : TARE_OK);
        for (size_t level = 1; s->budget_bytes && level < LEVELS; level++)
            sweep(s, level - 1, level);
        if (before.peak_bytes != s->best->chosen.peak_bytes ||
            before.seconds != s->best->chosen.seconds)
            best_bytes = bytes;
    }
    TARE_TRY(divide_anew(s, best_bytes));
    TARE_TRY(s->budget_bytes ? find_levels(s) : TARE_OK);
    refine(s);
    return TARE_OK;
}

tare_status tare_search_drops(tare_search_result *out, tare_simulation *simulation,
                              uint64_t budget_bytes)
{
    size_t width = simulation->graph->tensor_end;
    drop_search s = {out, simulation, width, budget_bytes, .trial = calloc(LEVELS + 1, width)};
    if (!s.trial)
        return tare_fail_memory();

    s.levels = s.trial + width;
    tare_status status = try_all_subsets(&s) ? TARE_OK : search(&s);
    tare_segments_clear(&s.segments);
    free(s.trial);
    return status;
}
