#include "measure/suite/paired_block.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/seconds.h"
#include "core/stats/sample.h"
#include "measure/suite/channel.h"

enum {
    FEWEST_TURNS = 2,
    FEWEST_TURNS_FOR_SPREAD = 4
};

static const double usual_block_s = 0.02;
/* More turns cannot reduce the variance between processes. So a block may end once it has lasted
 * this share of its start-up cost or the usual time, and its error is this share of the scatter
 * between blocks. It ends at the latest when it has lasted both. */
static const double overhead_share = 0.5, error_share = 0.5;

typedef struct block_state {
    tare_block_side sides[TARE_SIDES];
    int flags;
    tare_block_budget budget;
    tare_doubles log_ratios;
} block_state;

static bool both_are_in(const block_state *self)
{
    return !*self->sides[TARE_BASELINE].result && !*self->sides[TARE_CANDIDATE].result;
}

/* Two CPUs seldom run at one speed. This thread's is one where the scheduler has just found room.
 */
void tare_block_share_a_cpu(tare_block_side *sides)
{
    bool may_share = (*sides->flags & TARE_USES_ONE_CPU) && !sides->worker->session->options.pin;

    sides[TARE_BASELINE].cpu = sides[TARE_CANDIDATE].cpu = may_share ? sched_getcpu() : -1;
}

static bool is_long_enough(const block_state *self, double spent_s)
{
    const tare_doubles *ratios = &self->log_ratios;
    double steps = 0, count = (double)ratios->count;
    double share_s = overhead_share * self->budget.overhead_s;

    if (ratios->count < FEWEST_TURNS || spent_s < fmin(share_s, usual_block_s))
        return false;
    if (spent_s >= fmax(share_s, usual_block_s))
        return true;
    for (size_t i = 1; i < ratios->count; i++)
        steps += fabs(ratios->values[i] - ratios->values[i - 1]);
    return ratios->count >= FEWEST_TURNS_FOR_SPREAD &&
           steps / (count - 1) / sqrt(count) < error_share * self->budget.scatter;
}

static tare_status add_turns(tare_paired_block *out, block_state *self, const tare_turn *turns)
{
    double typical_s[TARE_SIDES];

    out->turns++;
    for (size_t i = 0; i < TARE_SIDES; i++) {
        double mean_s = tare_time_less_wait_s(turns[i].mean, turns[!i].mean);
        out->mean_s[i] += (mean_s - out->mean_s[i]) / (double)out->turns;
        typical_s[i] = tare_time_less_wait_s(turns[i].typical, turns[!i].typical);
    }
    return tare_doubles_push(&self->log_ratios,
                             log(typical_s[TARE_CANDIDATE] / typical_s[TARE_BASELINE]));
}

static tare_status take_turns(tare_paired_block *out, block_state *self, tare_random *random)
{
    tare_block_share_a_cpu(self->sides);
    for (double began_s = tare_now_s(); !is_long_enough(self, tare_now_s() - began_s);) {
        size_t first = tare_random_next(random) & 1;
        tare_turn turns[TARE_SIDES];
        for (size_t i = 0; i < TARE_SIDES; i++) {
            tare_block_side *side = &self->sides[first ^ i];
            TARE_TRY(side->worker->adapter->take_turn(&turns[first ^ i], side));
            if (!both_are_in(self))
                return TARE_OK;
        }
        TARE_TRY(add_turns(out, self, turns));
        TARE_TRY(tare_session_report(self->sides[0].worker->session));
    }
    out->log_ratio = tare_select_quantile(self->log_ratios.values, out->turns, 0.5);
    return TARE_OK;
}

static tare_status measure_both(tare_paired_block *out, block_state *self, tare_random *random)
{
    size_t first = tare_random_next(random) & 1;
    double began_s = tare_now_s();

    for (size_t i = 0; i < TARE_SIDES; i++) {
        tare_block_side *side = &self->sides[first ^ i];
        TARE_TRY(side->worker->adapter->enter(side));
    }

    self->budget.overhead_s += tare_now_s() - began_s;
    if (both_are_in(self))
        TARE_TRY(take_turns(out, self, random));
    for (size_t i = 0; i < TARE_SIDES; i++) {
        tare_block_side *side = &self->sides[first ^ i];
        if (!*side->result)
            TARE_TRY(side->worker->adapter->leave(side));
    }
    return TARE_OK;
}

tare_status tare_block_run(tare_paired_block *out, tare_worker *workers, const char *const *paths,
                           tare_random *random, tare_block_budget budget)
{
    block_state self = {.flags = ~0, .budget = budget};

    *out = (tare_paired_block){.has_results_only = !workers->adapter->take_turn};
    for (size_t i = 0; i < TARE_SIDES; i++)
        self.sides[i] = (tare_block_side){
            &workers[i], paths[i], &out->results[i], &self.sides[TARE_BASELINE], &self.flags, -1};
    workers->session->progress.name = paths[TARE_CANDIDATE];

    tare_status status = measure_both(out, &self, random);
    free(self.log_ratios.values);
    return status;
}

void tare_block_clear(tare_paired_block *block)
{
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_run_free(block->results[i]);
    *block = (tare_paired_block){0};
}
