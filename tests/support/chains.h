/* Random chains, and the chain model written out again, to hold schedules against. */
#ifndef TESTS_CHAINS_H
#define TESTS_CHAINS_H

#include "core/base/random.h"
#include "support.h"

enum {
    MOST_LAYERS = 600
};

typedef struct model {
    size_t count;
    double forward_s[MOST_LAYERS + 1], backward_s[MOST_LAYERS + 1];
    uint64_t output[MOST_LAYERS + 1], tape[MOST_LAYERS + 1];
    tare_chain *chain;
    tare_chain_info info;
} model;

static inline uint64_t draw_below(tare_random *random, uint64_t limit)
{
    return (uint64_t)(tare_random_uniform(random) * (double)limit);
}

static inline void build_chain(model *self)
{
    assert_ok(tare_chain_new(&self->chain, self->output[0], 0));
    for (size_t i = 1; i <= self->count; i++) {
        tare_chain_layer layer = {sizeof layer,       NULL,
                                  self->forward_s[i], self->backward_s[i],
                                  self->output[i],    self->tape[i]};
        assert_ok(tare_chain_add_layer(self->chain, &layer));
    }
    self->info = (tare_chain_info)TARE_CHAIN_INFO_INIT;
    assert_ok(tare_chain_get_info(&self->info, self->chain));
}

/* Times are whole seconds, so that sums are exact. Sizes may be 0. */
static inline void draw_chain(model *self, tare_random *random, size_t count, uint64_t largest)
{
    self->count = count;
    for (size_t i = 0; i <= count; i++) {
        self->forward_s[i] = (double)draw_below(random, 9);
        self->backward_s[i] = (double)draw_below(random, 20);
        self->output[i] = draw_below(random, largest);
        self->tape[i] = draw_below(random, 3 * largest);
    }
    build_chain(self);
}

/* Fails unless every step has what it needs, and the schedule's figures are true. */
static inline void replay(const model *self, const tare_schedule *schedule)
{
    bool has_output[MOST_LAYERS + 1] = {true}, has_tape[MOST_LAYERS + 1] = {false};
    uint64_t held = self->output[0], peak = 0;
    size_t next_backward = self->count;
    double time_s = 0;
    tare_step step;

    for (size_t index = 0; (step = tare_schedule_step_at(schedule, index)).layer; index++) {
        size_t i = step.layer;
        uint64_t freed = 0;
        if (step.op == TARE_STEP_FREE) {
            assert_true(has_output[i] && !has_tape[i]);
            freed = self->output[i];
        } else if (step.op == TARE_STEP_BACKWARD) {
            assert_true(i == next_backward-- && has_output[i - 1] && has_output[i] && has_tape[i]);
            held += self->output[i - 1] + (i == self->count ? self->output[i] : 0);
            freed = 2 * self->output[i] + self->tape[i];
            time_s += self->backward_s[i];
        } else {
            assert_true(has_output[i - 1] && !has_output[i]);
            held += self->output[i] + (step.op == TARE_STEP_RECORD ? self->tape[i] : 0);
            time_s += self->forward_s[i];
        }
        has_output[i] = step.op == TARE_STEP_FORWARD || step.op == TARE_STEP_RECORD;
        has_tape[i] = step.op == TARE_STEP_RECORD;
        peak = held > peak ? held : peak;
        held -= freed;
    }
    assert_int_equal(next_backward, 0);
    assert_int_equal(held, 2 * self->output[0]);
    assert_int_equal(tare_schedule_get_info(schedule)->peak_bytes, peak);
    assert_near(tare_schedule_get_info(schedule)->time_s, time_s, 0);
}

#endif
