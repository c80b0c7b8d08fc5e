#include "measure/suite/paired_block.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "core/base/seconds.h"
#include "core/stats/sample.h"

enum {
    FEWEST_TURNS = 2,
    FEWEST_TURNS_FOR_SPREAD = 4,
    MOST_SAMPLES_IN_A_TURN = 100
};

/* A turn is short, so that both sides see the same noise. */
static const double turn_s = 0.6e-3, usual_block_s = 0.02;
/* More turns cannot reduce the variance between processes. So a block may end once it has lasted
 * this share of its start-up cost, and its error is this share of the scatter between blocks. */
static const double overhead_share = 0.5, error_share = 0.5;
/* The warm-up takes at most a share of this. */
static const double warmup_limit_s = 0.25;

typedef struct side {
    tare_worker *worker;
    tare_run **result; /* set once it has left the benchmark */
    double call_s, calls;
} side;

typedef struct block_state {
    const char *path;
    side sides[TARE_SIDES];
    int flags; /* the sampling corrections that both sides support */
    tare_block_budget budget;
    tare_doubles log_ratios;
} block_state;

static bool both_are_in(const block_state *self)
{
    return !*self->sides[TARE_BASELINE].result && !*self->sides[TARE_CANDIDATE].result;
}

/* Threads that spin or load ahead would take from the other side's turn. */
static void rest(const block_state *self, const side *each)
{
    if (!(self->flags & TARE_IS_ALONE))
        tare_worker_pause(each->worker);
}

static tare_status enter(block_state *self, side *each)
{
    tare_measure_options options = {.warmup = each->worker->session->options.warmup,
                                    .max_time_s = warmup_limit_s};
    tare_message reply;
    double numbers[3];

    tare_status status = tare_worker_assign(&reply, each->worker, "open", self->path, &options);
    tare_message_numbers(numbers, TARE_COUNT_OF(numbers), reply);
    if (status != TARE_OK || !tare_message_is(reply, "ready") ||
        !(numbers[0] > 0 && numbers[1] >= 1))
        return tare_worker_result(each->result, each->worker, self->path, status, reply);
    each->call_s = numbers[0];
    each->calls = numbers[1];
    self->flags &= (int)numbers[2];
    rest(self, each);
    return TARE_OK;
}

static tare_status take_turn(double *time_s, const block_state *self, const side *each)
{
    const side *baseline = &self->sides[TARE_BASELINE];
    bool are_alike = fabs(log2(each->call_s / baseline->call_s)) < 1;
    const side *model = are_alike ? baseline : each;
    double samples = fmin(round(turn_s / (model->call_s * model->calls)), MOST_SAMPLES_IN_A_TURN);
    tare_message reply;
    char request[64];

    tare_format(request, sizeof request, "%.0f %.0f %d", samples, model->calls, self->flags);
    tare_status status = tare_worker_ask(&reply, each->worker, "sample", request);
    tare_message_numbers(time_s, 1, reply);
    if (status != TARE_OK || !tare_message_is(reply, "time") || !(*time_s > 0))
        return tare_worker_result(each->result, each->worker, self->path, status, reply);
    rest(self, each);
    return TARE_OK;
}

/* Two CPUs seldom run at one speed. This thread's is one where the scheduler has just found room.
 */
static void share_a_cpu(const block_state *self)
{
    int cpu = sched_getcpu();

    if (cpu < 0 || !(self->flags & TARE_USES_ONE_CPU) ||
        self->sides[0].worker->session->options.pin)
        return;
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_channel_send(&self->sides[i].worker->channel, "pin", "%d", cpu);
}

static bool is_long_enough(const block_state *self, double spent_s)
{
    const tare_doubles *ratios = &self->log_ratios;
    double steps = 0, count = (double)ratios->count;

    if (ratios->count < FEWEST_TURNS || spent_s < overhead_share * self->budget.overhead_s)
        return false;
    if (spent_s >= usual_block_s)
        return true;
    for (size_t i = 1; i < ratios->count; i++)
        steps += fabs(ratios->values[i] - ratios->values[i - 1]);
    return ratios->count >= FEWEST_TURNS_FOR_SPREAD &&
           steps / (count - 1) / sqrt(count) < error_share * self->budget.scatter;
}

static tare_status take_turns(tare_paired_block *out, block_state *self, tare_random *random)
{
    share_a_cpu(self);
    for (double began_s = tare_now_s(); !is_long_enough(self, tare_now_s() - began_s);) {
        size_t first = tare_random_next(random) & 1;
        double times_s[TARE_SIDES];
        for (size_t i = 0; i < TARE_SIDES; i++) {
            TARE_TRY(take_turn(&times_s[first ^ i], self, &self->sides[first ^ i]));
            if (!both_are_in(self))
                return TARE_OK;
        }
        out->turns++;
        for (size_t i = 0; i < TARE_SIDES; i++)
            out->mean_s[i] += (times_s[i] - out->mean_s[i]) / (double)out->turns;
        TARE_TRY(tare_doubles_push(&self->log_ratios,
                                   log(times_s[TARE_CANDIDATE] / times_s[TARE_BASELINE])));
        TARE_TRY(tare_session_report(self->sides[0].worker->session));
    }
    out->log_ratio = tare_select_quantile(self->log_ratios.values, out->turns, 0.5);
    return TARE_OK;
}

static tare_status leave(const block_state *self, const side *each)
{
    tare_message reply;
    if (*each->result)
        return TARE_OK;

    tare_status status = tare_worker_ask(&reply, each->worker, "close", "");
    rest(self, each);
    return tare_worker_result(each->result, each->worker, self->path, status, reply);
}

static tare_status measure_both(tare_paired_block *out, block_state *self, tare_random *random)
{
    size_t first = tare_random_next(random) & 1;
    double began_s = tare_now_s();

    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(enter(self, &self->sides[first ^ i]));

    self->budget.overhead_s += tare_now_s() - began_s;
    if (both_are_in(self))
        TARE_TRY(take_turns(out, self, random));
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(leave(self, &self->sides[first ^ i]));
    return TARE_OK;
}

tare_status tare_block_run(tare_paired_block *out, tare_worker *workers, const char *path,
                           tare_random *random, tare_block_budget budget)
{
    block_state self = {.path = path, .flags = ~0, .budget = budget};

    *out = (tare_paired_block){0};
    for (size_t i = 0; i < TARE_SIDES; i++)
        self.sides[i] = (side){.worker = &workers[i], .result = &out->results[i]};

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
