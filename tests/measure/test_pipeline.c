#include "scripted.h"

/* A loader that may work ahead, feeding a device that may queue work. Times are milliseconds. */
typedef struct plant {
    script play;
    size_t fetched, available;
    double (*fetch_ms)(struct plant *self);
    double process_ms, compile_ms;
    size_t queue_depth; /* of the device; 0 for one that does its work at once */
    int64_t device_free_ns;
} plant;

static int64_t ns(double ms)
{
    return llround(ms * 1e6);
}

static int fetch(void *context)
{
    plant *self = context;
    if (self->available && self->fetched == self->available)
        return TARE_END_OF_DATA;

    self->play.now_ns += self->fetch_ms ? ns(self->fetch_ms(self)) : 0;
    self->fetched++;
    return 0;
}

static int process(void *context)
{
    plant *self = context;
    int64_t *now_ns = &self->play.now_ns;

    *now_ns += self->fetched == 1 ? ns(self->compile_ms) : 0;
    self->device_free_ns =
        (*now_ns > self->device_free_ns ? *now_ns : self->device_free_ns) + ns(self->process_ms);
    int64_t room_at_ns = self->device_free_ns - (int64_t)self->queue_depth * ns(self->process_ms);
    *now_ns = room_at_ns > *now_ns ? room_at_ns : *now_ns;
    return 0;
}

static int drain(void *context)
{
    plant *self = context;

    if (self->device_free_ns > self->play.now_ns)
        self->play.now_ns = self->device_free_ns;
    return 0;
}

static int count_slowly(void *context, double *elements)
{
    ((plant *)context)->play.now_ns += ns(1);
    *elements = 32;
    return 0;
}

static tare_pipeline begin(plant *self, size_t max_batches)
{
    tare_pipeline pipeline = TARE_PIPELINE_INIT(fetch, self);

    begin_script(&self->play, 1);
    self->play.reading_ns = 0;
    pipeline.clock = self->play.clock;
    pipeline.process = process;
    pipeline.drain = drain;
    pipeline.max_batches = max_batches;
    return pipeline;
}

static tare_steady_state settle(plant self, size_t max_batches)
{
    tare_pipeline pipeline = begin(&self, max_batches);
    tare_steady_state steady = TARE_STEADY_STATE_INIT;
    tare_batches *batches;

    assert_ok(tare_time_pipeline(&batches, &pipeline));
    assert_ok(tare_find_steady_state(&steady, batches));
    tare_batches_free(batches);
    end_script(&self.play);
    return steady;
}

static double two_ms(plant *self)
{
    (void)self;
    return 2;
}

TEST(every_part_of_the_loop_is_billed_where_it_belongs)
{
    plant self = {.fetch_ms = two_ms, .process_ms = 5, .compile_ms = 100};
    tare_pipeline pipeline = begin(&self, 10);
    tare_batches *batches;
    pipeline.count = count_slowly;
    pipeline.warmup_batches = 2;

    assert_ok(tare_time_pipeline(&batches, &pipeline));
    assert_int_equal(self.fetched, 10);
    assert_true(batches->count == 8 && batches->warmup_batches == 2 &&
                batches->total_elements == 320);
    assert_near(batches->first_batch_s, 0.107, 0);
    assert_near(batches->wall_s, 0.180, 0);
    assert_true(batches->batch_s[7] == 0.007 && batches->fetch_s[7] == 0.002);

    assert_ok(tare_run_add_batches(self.play.run, "loop", batches));
    assert_near(metric_of(self.play.run, 0, "items_per_second")->value, 32 / 0.007, 1e-9);
    assert_near(metric_of(self.play.run, 0, "process_time")->value, 0.005, 1e-15);
    assert_near(batches->counting_s, 0.010, 0);
    assert_contains(tare_point_warning_at(tare_run_point_at(self.play.run, 0), 1), "Counting took");
    assert_string_equal(tare_run_metric_def(self.play.run, "time_p99")->unit, "s");
    tare_batches_free(batches);
    end_script(&self.play);
}

static int wait_for_ranks(void *context)
{
    ((plant *)context)->play.now_ns += ns(7);
    return 0;
}

TEST(waiting_for_other_ranks_is_part_of_a_batch_but_not_of_processing)
{
    plant self = {.process_ms = 3, .compile_ms = 500};
    tare_pipeline pipeline = begin(&self, 30);
    tare_run *run = self.play.run;
    tare_batches *batches;

    pipeline.wait = wait_for_ranks;
    assert_ok(tare_time_pipeline(&batches, &pipeline));
    assert_ok(tare_run_add_batches(run, "train", batches));
    assert_near(metric_of(run, 0, "time")->value, 0.010, 1e-9);
    assert_near(metric_of(run, 0, "process_time")->value, 0.003, 1e-9);
    assert_near(metric_of(run, 0, "wait_time")->value, 0.007, 1e-9);
    assert_near(metric_of(run, 0, "warmup_time")->samples[0], 0.510, 1e-9);
    tare_batches_free(batches);
    end_script(&self.play);
}

TEST(a_device_queue_does_not_make_batches_look_fast)
{
    plant self = {.process_ms = 10, .compile_ms = 500, .queue_depth = 3};
    tare_steady_state steady = settle(self, 30);
    tare_pipeline pipeline = begin(&self, 30);
    tare_batches *batches;

    assert_near(steady.batch_s.estimate, 0.010, 1e-15);
    assert_int_equal(steady.warmup_batches, 3);
    assert_int_equal(steady.bottleneck, TARE_BOTTLENECK_MODEL);
    assert_ok(tare_time_pipeline(&batches, &pipeline));
    assert_near(batches->first_batch_s, 0.5, 0);
    assert_near(batches->wall_s, 0.8, 0);
    tare_batches_free(batches);
    end_script(&self.play);
}

TEST(a_backlog_on_the_device_is_charged_to_the_batches)
{
    tare_steady_state steady = settle((plant){.process_ms = 10, .queue_depth = 1000}, 100);

    assert_near(steady.batch_s.estimate, 0.010, 1e-12);
    assert_true(!steady.settled && isnan(steady.batch_s.upper));
    assert_near(settle((plant){.process_ms = 10, .queue_depth = 3}, 20).backlog_s, 0, 0);
}

static double two_workers_behind_the_model(plant *self)
{
    return self->fetched % 2 ? 0.1 : 6;
}

TEST(workers_that_keep_the_loop_waiting_are_the_bottleneck)
{
    plant self = {.fetch_ms = two_workers_behind_the_model, .process_ms = 7};

    assert_int_equal(settle(self, 100).bottleneck, TARE_BOTTLENECK_LOADER);
}

static double noise(plant *self)
{
    return exp(0.05 * tare_random_normal(&self->play.random));
}

static double runs_dry_after_twenty(plant *self)
{
    return self->fetched < 20 ? 0.01 : 2 * noise(self);
}

TEST(a_loader_whose_queue_runs_dry_is_the_bottleneck)
{
    tare_steady_state steady =
        settle((plant){.fetch_ms = runs_dry_after_twenty, .process_ms = 8}, 100);

    assert_in_range(steady.warmup_batches, 20, 22);
    assert_int_equal(steady.prefetched_batches, 20);
    assert_int_equal(steady.bottleneck, TARE_BOTTLENECK_LOADER);
    assert_true(steady.elements_per_second.lower < 100 && steady.elements_per_second.upper > 100);
    assert_int_equal(settle((plant){.fetch_ms = two_ms, .process_ms = 8}, 100).bottleneck,
                     TARE_BOTTLENECK_MODEL);
}

static double four_workers_with_a_full_queue(plant *self)
{
    return self->fetched >= 16 && self->fetched % 4 == 0 ? 40 * noise(self) : 0.1;
}

TEST(workers_that_deliver_in_bursts_still_show_their_warm_up)
{
    tare_steady_state steady = settle((plant){.fetch_ms = four_workers_with_a_full_queue}, 120);

    assert_in_range(steady.warmup_batches, 13, 20);
    assert_true(steady.period == 4 && steady.batches % 4 == 0 && steady.prefetched_batches >= 16);
    assert_true(steady.batch_s.lower < 0.0101 && steady.batch_s.upper > 0.0101);
    assert_true(steady.batch_s.upper - steady.batch_s.lower < 0.001);
    assert_true(steady.settled);
}

static double stalls_twice(plant *self)
{
    return self->fetched == 30 || self->fetched == 70 ? 210 : 10;
}

TEST(stalls_are_counted_and_not_mistaken_for_warm_up)
{
    tare_steady_state steady = settle((plant){.fetch_ms = stalls_twice}, 101);

    assert_true(steady.warmup_batches == 1 && steady.stalls == 2);
    assert_near(steady.stall_s, 0.4, 1e-12);
    assert_near(steady.batch_s.estimate, 0.014, 1e-12);
    assert_true(steady.p90_s == 0.010 && steady.max_s == 0.210);
}

static double ever_slower(plant *self)
{
    return (10 + (double)self->fetched / 2) * noise(self);
}

TEST(times_that_keep_changing_are_not_called_steady)
{
    assert_false(settle((plant){.fetch_ms = ever_slower}, 100).settled);
    assert_true(settle((plant){.fetch_ms = noise}, 100).settled);
    assert_in_range(settle((plant){.fetch_ms = noise}, 100).warmup_batches, 1, 5);
}

TEST(a_long_pass_keeps_every_batch)
{
    tare_steady_state steady = settle((plant){.fetch_ms = two_ms, .available = 200000}, 0);

    assert_int_equal(steady.batches, 199999);
    assert_near(steady.max_s, 0.002, 0);
}

TEST(without_a_timed_batch_throughput_is_unavailable)
{
    plant self = {.available = 2};
    tare_pipeline pipeline = begin(&self, 0);
    tare_batches *batches;
    pipeline.warmup_batches = 5;

    assert_ok(tare_time_pipeline(&batches, &pipeline));
    assert_ok(tare_run_add_batches(self.play.run, "loop", batches));
    const tare_point *point = tare_run_point_at(self.play.run, 0);
    assert_true(batches->warmup_batches == 2 && !tare_point_metric(point, "items_per_second"));
    assert_contains(tare_map_get(tare_point_unavailable(point), "time"), "no batch was timed");
    tare_batches_free(batches);
    end_script(&self.play);
}

static int fail_third(void *context)
{
    return ((plant *)context)->fetched == 3 ? 9 : 0;
}

TEST(a_failure_names_its_step_and_batch)
{
    plant self = {0};
    tare_pipeline pipeline = begin(&self, 0);
    tare_batches *batches;
    pipeline.sync = fail_third;

    assert_fails(tare_time_pipeline(&batches, &pipeline), TARE_ERR_WORKLOAD,
                 "sync failed at batch 2");
    assert_null(batches);
    end_script(&self.play);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_loop_is_billed_where_it_belongs),
        cmocka_unit_test(waiting_for_other_ranks_is_part_of_a_batch_but_not_of_processing),
        cmocka_unit_test(a_device_queue_does_not_make_batches_look_fast),
        cmocka_unit_test(a_backlog_on_the_device_is_charged_to_the_batches),
        cmocka_unit_test(workers_that_keep_the_loop_waiting_are_the_bottleneck),
        cmocka_unit_test(a_loader_whose_queue_runs_dry_is_the_bottleneck),
        cmocka_unit_test(workers_that_deliver_in_bursts_still_show_their_warm_up),
        cmocka_unit_test(stalls_are_counted_and_not_mistaken_for_warm_up),
        cmocka_unit_test(times_that_keep_changing_are_not_called_steady),
        cmocka_unit_test(a_long_pass_keeps_every_batch),
        cmocka_unit_test(without_a_timed_batch_throughput_is_unavailable),
        cmocka_unit_test(a_failure_names_its_step_and_batch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
