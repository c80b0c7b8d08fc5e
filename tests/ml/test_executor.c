#include <pthread.h>

#include "chains.h"
#include "scripted.h"

enum {
    LAYERS = 9,
    THREADS = 4,
    RECORDS = 20000
};

/* A network whose values are hashes of all that went into them, random numbers included. */
typedef struct toy {
    model model;
    script play;
    unsigned parts[LAYERS + 1];
    uint64_t outputs[LAYERS + 1], tapes[LAYERS + 1], gradient;
    uint64_t random, slots[LAYERS + 1];
    uint64_t peak_bytes;
    long calls_left; /* before one fails */
    tare_network network;
} toy;

static void hold(toy *self, size_t layer, unsigned parts)
{
    uint64_t bytes = 0;

    assert_int_equal(self->parts[layer] & parts, 0);
    self->parts[layer] |= parts;
    for (size_t i = 0; i <= LAYERS; i++)
        bytes += self->model.output[i] * __builtin_popcount(self->parts[i] & ~TARE_PART_TAPE) +
                 (self->parts[i] & TARE_PART_TAPE ? self->model.tape[i] : 0);
    self->peak_bytes = bytes > self->peak_bytes ? bytes : self->peak_bytes;
}

static int outcome(toy *self)
{
    return self->calls_left-- == 0 ? 7 : 0;
}

static int forward(void *context, tare_forward_call *call)
{
    toy *self = context;
    size_t i = call->layer;

    assert_true(self->parts[i - 1] & TARE_PART_OUTPUT);
    hold(self, i, TARE_PART_OUTPUT | (call->record ? TARE_PART_TAPE : 0));
    self->tapes[i] = self->random = 31 * self->random + 1;
    self->outputs[i] = 37 * self->outputs[i - 1] + self->random;
    self->play.now_ns += llround(1e9 * self->model.forward_s[i]);
    call->output_bytes = self->model.output[i];
    call->saved_bytes = self->model.tape[i];
    return outcome(self);
}

static int backward(void *context, size_t i)
{
    toy *self = context;

    if (i == LAYERS) {
        hold(self, i, TARE_PART_GRADIENT);
        self->gradient = 0;
    }
    assert_int_equal(self->parts[i], TARE_PART_OUTPUT | TARE_PART_TAPE | TARE_PART_GRADIENT);
    hold(self, i - 1, TARE_PART_GRADIENT);
    self->gradient = 41 * self->gradient + self->outputs[i - 1] * self->outputs[i] + self->tapes[i];
    self->play.now_ns += llround(1e9 * self->model.backward_s[i]);
    return outcome(self);
}

static void release(void *context, size_t layer, unsigned parts)
{
    ((toy *)context)->parts[layer] &= ~parts;
}

static int save_random(void *context, size_t slot)
{
    toy *self = context;

    self->slots[slot] = self->random;
    return outcome(self);
}

static int restore_random(void *context, size_t slot)
{
    toy *self = context;

    self->random = self->slots[slot];
    return outcome(self);
}

static void begin_toy(toy *self, uint64_t seed)
{
    *self = (toy){.parts = {TARE_PART_OUTPUT},
                  .calls_left = -1,
                  .network = {sizeof(tare_network), self, forward, backward, release, save_random,
                              restore_random}};
    begin_script(&self->play, seed);
    self->play.reading_ns = 0;
    draw_chain(&self->model, &self->play.random, LAYERS, 20);
}

static void end_toy(toy *self)
{
    tare_chain_free(self->model.chain);
    end_script(&self->play);
}

static void assert_only_the_input_is_held(const toy *self)
{
    for (size_t i = 0; i <= LAYERS; i++)
        assert_int_equal(self->parts[i], i == 0 ? TARE_PART_OUTPUT : 0);
}

typedef struct outing {
    tare_checkpoint_statistics statistics;
    tare_schedule *schedule;
    tare_executor *executor;
} outing;

static void set_out(outing *trip, toy *self, uint64_t budget)
{
    tare_executor_options options = {sizeof options, &trip->statistics, self->play.clock};

    trip->statistics = (tare_checkpoint_statistics)TARE_CHECKPOINT_STATISTICS_INIT;
    self->random = self->peak_bytes = 0;
    assert_ok(tare_schedule_optimal(&trip->schedule, self->model.chain, budget, NULL));
    assert_ok(tare_executor_new(&trip->executor, trip->schedule, &self->network, &options));
}

static void come_back(outing *trip)
{
    tare_executor_free(trip->executor);
    tare_schedule_free(trip->schedule);
}

static tare_status run_step(toy *self, outing *trip)
{
    tare_status status = tare_executor_forward(trip->executor);

    self->random += 5; /* the loss draws some, and takes time that is no layer's */
    self->play.now_ns += 1000000000;
    if (status == TARE_OK)
        status = tare_executor_backward(trip->executor);
    if (status == TARE_OK)
        release(self, 0, TARE_PART_GRADIENT);
    return status;
}

TEST(every_budget_gives_the_same_result_and_true_statistics)
{
    uint64_t gradient = 0, random = 0;
    outing trip;
    toy self;

    begin_toy(&self, 1);
    const tare_chain_info *chain = &self.model.info;
    for (uint64_t budget = chain->store_all_bytes; budget >= chain->min_budget_bytes; budget--) {
        set_out(&trip, &self, budget);
        assert_ok(run_step(&self, &trip));
        assert_ok(run_step(&self, &trip));
        if (budget == chain->store_all_bytes) {
            gradient = self.gradient;
            random = self.random;
        }
        const tare_schedule_info *plan = tare_schedule_get_info(trip.schedule);
        assert_int_equal(self.gradient, gradient);
        assert_int_equal(self.random, random);
        assert_only_the_input_is_held(&self);
        assert_int_equal(self.peak_bytes, plan->peak_bytes);
        assert_int_equal(trip.statistics.peak_bytes, self.peak_bytes);
        assert_int_equal(trip.statistics.memory_saved_bytes,
                         chain->store_all_bytes - self.peak_bytes);
        assert_int_equal(trip.statistics.forward_passes, 2 * LAYERS);
        assert_int_equal(trip.statistics.backward_passes, 2 * LAYERS);
        assert_int_equal(trip.statistics.recompute_count, 2 * plan->recompute_count);
        assert_int_equal(trip.statistics.active_checkpoints, 0);
        assert_near(trip.statistics.additional_compute_time_us, 2e6 * plan->recompute_s, 1e-3);
        assert_near(tare_checkpoint_time_overhead_percent(&trip.statistics),
                    100 * plan->recompute_s / chain->store_all_s, 1e-9);
        come_back(&trip);
    }
    end_toy(&self);
}

TEST(an_untimed_executor_only_counts)
{
    outing trip;
    toy self;

    begin_toy(&self, 1);
    set_out(&trip, &self, self.model.info.min_budget_bytes);
    tare_executor_free(trip.executor);
    tare_executor_options options = {sizeof options, &trip.statistics, self.play.clock, true};
    assert_ok(tare_executor_new(&trip.executor, trip.schedule, &self.network, &options));
    assert_ok(run_step(&self, &trip));
    assert_int_equal(trip.statistics.recompute_count,
                     tare_schedule_get_info(trip.schedule)->recompute_count);
    assert_near(trip.statistics.additional_compute_time_us, 0, 0);
    come_back(&trip);
    end_toy(&self);
}

TEST(active_checkpoints_are_the_outputs_kept_without_a_tape)
{
    uint64_t kept = 0;
    outing trip;
    toy self;

    begin_toy(&self, 2);
    set_out(&trip, &self,
            (2 * self.model.info.min_budget_bytes + self.model.info.store_all_bytes) / 3);
    assert_ok(tare_executor_forward(trip.executor));
    for (size_t i = 1; i <= LAYERS; i++)
        kept += self.parts[i] == TARE_PART_OUTPUT;
    assert_true(kept > 0);
    assert_int_equal(trip.statistics.active_checkpoints, kept);
    come_back(&trip);
    assert_int_equal(trip.statistics.active_checkpoints, 0);
    assert_only_the_input_is_held(&self);
    end_toy(&self);
}

TEST(whichever_callback_fails_everything_is_released)
{
    long allowed = 0;
    outing trip;
    toy self;

    begin_toy(&self, 3);
    set_out(&trip, &self, self.model.info.min_budget_bytes);
    assert_fails(tare_executor_backward(trip.executor), TARE_ERR_ARGUMENT, "run forward");
    for (; self.calls_left = allowed, run_step(&self, &trip) != TARE_OK; allowed++) {
        assert_contains(tare_last_error(), "returned 7");
        assert_only_the_input_is_held(&self);
        assert_int_equal(trip.statistics.active_checkpoints, 0);
    }
    assert_true(allowed > 4L * LAYERS);
    come_back(&trip);
    end_toy(&self);
}

TEST(a_profile_finds_the_sizes_and_times_within_its_budget)
{
    tare_chain_layer layer = TARE_CHAIN_LAYER_INIT;
    tare_chain *chain;
    toy self;

    begin_toy(&self, 4);
    tare_profile_options options = {sizeof options, 3, self.model.info.min_budget_bytes,
                                    self.play.clock};
    assert_ok(tare_chain_new(&chain, self.model.output[0], 0));
    for (size_t i = 1; i <= LAYERS; i++)
        assert_ok(tare_chain_add_layer(chain, &layer));
    for (long allowed = 0; allowed < 60; allowed++) {
        self.calls_left = allowed;
        assert_fails(tare_chain_profile(chain, &self.network, &options), TARE_ERR_WORKLOAD, "7");
        assert_only_the_input_is_held(&self);
    }
    self.random = 99;
    assert_ok(tare_chain_profile(chain, &self.network, &options));
    for (size_t i = 1; i <= LAYERS; i++) {
        assert_ok(tare_chain_get_layer(&layer, chain, i));
        assert_near(layer.forward_s, self.model.forward_s[i], 1e-9);
        assert_near(layer.backward_s, self.model.backward_s[i], 1e-9);
        assert_int_equal(layer.output_bytes, self.model.output[i]);
        assert_int_equal(layer.saved_bytes, self.model.tape[i]);
    }
    assert_true(self.peak_bytes <= options.budget_bytes);
    assert_int_equal(self.random, 99);
    assert_only_the_input_is_held(&self);
    tare_chain_free(chain);
    end_toy(&self);
}

static void *record_many(void *statistics)
{
    for (int i = 0; i < RECORDS; i++) {
        tare_checkpoint_record_passes(statistics, TARE_PASS_FORWARD, 4, 2);
        tare_checkpoint_record_passes(statistics, TARE_PASS_BACKWARD, 2, 6);
        tare_checkpoint_record_passes(statistics, TARE_PASS_RECOMPUTE, 1, 1);
        tare_checkpoint_record_kept(statistics, 2);
        tare_checkpoint_record_kept(statistics, -1);
    }
    return NULL;
}

TEST(threads_lose_no_record)
{
    tare_checkpoint_statistics statistics = TARE_CHECKPOINT_STATISTICS_INIT;
    pthread_t threads[THREADS];

    assert_near(tare_checkpoint_avg_recomputations(&statistics), 0, 0);
    assert_true(isnan(tare_checkpoint_time_overhead_percent(&statistics)));
    assert_fails(tare_checkpoint_record_kept(&statistics, -1), TARE_ERR_ARGUMENT, "released");
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, record_many, &statistics), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(statistics.active_checkpoints, THREADS * RECORDS);
    assert_near(statistics.additional_compute_time_us, 1e6 * THREADS * RECORDS, 0);
    assert_near(tare_checkpoint_avg_recomputations(&statistics), 0.5, 0);
    assert_near(tare_checkpoint_compute_overhead_percent(&statistics), 25, 0);
    assert_near(tare_checkpoint_time_overhead_percent(&statistics), 12.5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_budget_gives_the_same_result_and_true_statistics),
        cmocka_unit_test(an_untimed_executor_only_counts),
        cmocka_unit_test(active_checkpoints_are_the_outputs_kept_without_a_tape),
        cmocka_unit_test(whichever_callback_fails_everything_is_released),
        cmocka_unit_test(a_profile_finds_the_sizes_and_times_within_its_budget),
        cmocka_unit_test(threads_lose_no_record),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
