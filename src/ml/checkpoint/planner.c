/* The optimal schedule. The table of costs only ranks the choices: whether one fits is decided in
 * bytes. So rounding can neither break a budget nor refuse one. */
#include <stdlib.h>

#include "core/base/options.h"
#include "core/base/unit.h"
#include "ml/checkpoint/costs.h"
#include "ml/checkpoint/schedule.h"

enum {
    FEWEST_SLOTS = 16,
    USUAL_SLOTS = 500,
    MOST_SLOTS = 16384,
    MOST_GROUPS = 256
};

/* Slots times the square of the groups, which is a quarter of the table's bytes. */
static const double usual_cells = 2e7, most_cells = 0x1p27;

typedef struct span {
    size_t first, last;
    uint64_t room;
} span;

/* What is left to do: plan a span after freeing its output, or run its backwards. */
typedef struct task {
    tare_step_op op;
    span layers;
} task;

typedef struct planner {
    tare_schedule *schedule;
    size_t slots, most_groups;
} planner;

/* One way down through a table. */
typedef struct descent {
    const tare_costs *costs;
    int shift;
    planner *planner; /* NULL on a trial, which only adds up the time */
    double recompute_s;
} descent;

/* The first move in a span: to record up to `last`, or to run up to it and keep its output. */
typedef struct choice {
    tare_step_op op;
    size_t last;
    uint64_t held;
    double forward_s;
} choice;

static tare_status plan_span(planner *self, span whole);

static choice moving(const tare_links *links, tare_step_op op, size_t first, size_t last)
{
    choice move = {op, last, op == TARE_STEP_FORWARD ? links->at[last].output : 0, 0};

    for (size_t i = first; i <= last; i++) {
        if (op == TARE_STEP_FORWARD)
            move.forward_s += links->at[i].forward_s;
        else
            move.held += links->at[i].output + links->at[i].tape;
    }
    return move;
}

/* Keeping the last layer's input always fits, so that is the choice if no other does. */
static choice choose(const descent *way, span part)
{
    const tare_costs *costs = way->costs;
    const tare_links *links = costs->links;
    choice best = moving(links, TARE_STEP_FORWARD, part.first, part.last - 1);
    double best_s = INFINITY, forward_s = best.forward_s;
    uint64_t need_further_on = 0;

    for (size_t cut = part.last - 1; cut >= part.first; forward_s -= links->at[cut--].forward_s) {
        uint64_t kept = links->at[cut].output, next_need = tare_backward_need(links, cut + 1);
        uint64_t later_need = tare_larger(next_need, need_further_on);
        need_further_on = tare_larger(need_further_on, kept + next_need);
        if ((cut + 1 - costs->first) % costs->group_size != 0 || kept + later_need > part.room)
            continue;

        double cost_s = forward_s + tare_cost_of(costs, part.first, cut, part.room, way->shift) +
                        tare_cost_of(costs, cut + 1, part.last, part.room - kept, way->shift);
        if (cost_s < best_s) {
            best_s = cost_s;
            best = (choice){TARE_STEP_FORWARD, cut, kept, forward_s};
        }
        if (cut - part.first >= costs->group_size)
            continue;

        choice record = moving(links, TARE_STEP_RECORD, part.first, cut);
        if (record.held + later_need <= part.room &&
            tare_store_all_need(links, part.first, cut) <= part.room &&
            tare_cost_of(costs, cut + 1, part.last, part.room - record.held, way->shift) <= best_s)
            best = record;
    }
    return best;
}

static void add(descent *way, tare_step_op op, size_t first, size_t last)
{
    if (way->planner)
        tare_schedule_add(way->planner->schedule, op, first, last);
}

/* Goes to the end of a span, and leaves on the stack what comes after that. */
/* NOLINTNEXTLINE(misc-no-recursion): once, from a table of groups to one of layers */
static tare_status go_forward(descent *way, span part, task *stack, size_t *depth)
{
    const tare_links *links = way->costs->links;

    while (part.first <= part.last) {
        bool all_fits = tare_store_all_need(links, part.first, part.last) <= part.room;
        if (!all_fits && way->planner && way->costs->group_size > 1 &&
            part.last - part.first < way->planner->most_groups)
            return plan_span(way->planner, part);

        choice move =
            all_fits ? (choice){.op = TARE_STEP_RECORD, .last = part.last} : choose(way, part);
        add(way, move.op, part.first, move.last);
        stack[(*depth)++] =
            (task){move.op == TARE_STEP_RECORD ? TARE_STEP_BACKWARD : TARE_STEP_FREE,
                   {part.first, move.last, part.room}};
        way->recompute_s += move.forward_s;
        part = (span){move.last + 1, part.last, part.room - move.held};
    }
    return TARE_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static tare_status descend(descent *way, span whole)
{
    task *stack = calloc(whole.last - whole.first + 1, sizeof *stack);
    size_t depth = 0;
    tare_status status = stack ? go_forward(way, whole, stack, &depth) : tare_fail_memory();

    while (status == TARE_OK && depth > 0) {
        task next = stack[--depth];
        bool is_backward = next.op == TARE_STEP_BACKWARD;
        add(way, next.op, is_backward ? next.layers.first : next.layers.last, next.layers.last);
        if (!is_backward)
            status = go_forward(way, next.layers, stack, &depth);
    }
    free(stack);
    return status;
}

/* Rounding may bias a table either way, so it is read at a few offsets. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static tare_status find_shift(descent *way, span whole)
{
    static const int shifts[] = {0, 1, -1, 2, -2, -3, -5};
    double best_s = INFINITY;

    for (size_t i = 0; i < TARE_COUNT_OF(shifts); i++) {
        descent trial = {.costs = way->costs, .shift = shifts[i]};
        TARE_TRY(descend(&trial, whole));
        if (trial.recompute_s < best_s) {
            best_s = trial.recompute_s;
            way->shift = trial.shift;
        }
    }
    return TARE_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static tare_status plan_span(planner *self, span whole)
{
    tare_schedule_info *info = &self->schedule->info;
    tare_costs costs = {.links = &self->schedule->links,
                        .first = whole.first,
                        .last = whole.last,
                        .group_size = (whole.last - whole.first) / self->most_groups + 1};
    descent way = {.costs = &costs, .planner = self};
    tare_status status = TARE_OK;

    if (tare_store_all_need(costs.links, whole.first, whole.last) > whole.room) {
        status = tare_costs_fill(&costs, whole.room, self->slots);
        info->slot_bytes = tare_larger(info->slot_bytes, costs.is_rounded ? costs.slot_bytes : 0);
        info->layers_per_group = tare_larger(info->layers_per_group, costs.group_size);
    }
    if (status == TARE_OK && costs.is_rounded && costs.group_size == 1)
        status = find_shift(&way, whole);
    if (status == TARE_OK)
        status = descend(&way, whole);
    tare_costs_clear(&costs);
    return status;
}

static tare_status set_resolution(planner *self, size_t layers,
                                  const tare_schedule_options *options)
{
    tare_schedule_options chosen = TARE_SCHEDULE_OPTIONS_INIT;
    double affordable = usual_cells / (double)(layers * layers);

    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    self->slots =
        chosen.slots ? chosen.slots : (size_t)fmax(USUAL_SLOTS, fmin(affordable, MOST_SLOTS));
    if (self->slots < FEWEST_SLOTS || self->slots > MOST_SLOTS)
        return tare_fail(TARE_ERR_ARGUMENT, "slots is %zu: it must be from %d to %d", self->slots,
                         FEWEST_SLOTS, MOST_SLOTS);
    self->most_groups = (size_t)fmin(MOST_GROUPS, sqrt(most_cells / (double)self->slots));
    return TARE_OK;
}

/* After an approximation, a usual policy may by luck be faster. */
static tare_status adopt_usual_if_faster(tare_schedule *schedule, const tare_chain *chain,
                                         uint64_t budget_bytes)
{
    tare_schedule *usual;

    TARE_TRY(tare_schedule_best_usual(&usual, chain, budget_bytes));
    if (usual && usual->info.recompute_s < schedule->info.recompute_s) {
        tare_schedule planned = *schedule;
        *schedule = *usual;
        *usual = planned;
        schedule->info.policy = planned.info.policy;
        schedule->info.slot_bytes = planned.info.slot_bytes;
        schedule->info.layers_per_group = planned.info.layers_per_group;
    }
    tare_schedule_free(usual);
    return TARE_OK;
}

tare_status tare_schedule_optimal(tare_schedule **out, const tare_chain *chain,
                                  uint64_t budget_bytes, const tare_schedule_options *options)
{
    tare_chain_info info = TARE_CHAIN_INFO_INIT;
    planner self;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_chain_check(chain));
    TARE_TRY(tare_chain_get_info(&info, chain));
    TARE_TRY(set_resolution(&self, info.layer_count, options));
    if (budget_bytes < info.min_budget_bytes)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "nothing fits in %s: the smallest budget that does is %s (%llu bytes)",
                         TARE_BYTES((double)budget_bytes),
                         TARE_BYTES((double)info.min_budget_bytes),
                         (unsigned long long)info.min_budget_bytes);

    tare_status status = tare_schedule_begin(out, chain, "optimal");
    self.schedule = *out;
    if (status == TARE_OK)
        status = plan_span(
            &self, (span){1, info.layer_count, budget_bytes - tare_base_bytes(&chain->links)});
    TARE_TRY(tare_schedule_complete(out, status));
    if ((*out)->info.slot_bytes || (*out)->info.layers_per_group > 1)
        status = adopt_usual_if_faster(*out, chain, budget_bytes);
    return status == TARE_OK ? TARE_OK : tare_schedule_complete(out, status);
}
