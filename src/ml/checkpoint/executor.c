#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "ml/checkpoint/network.h"
#include "ml/checkpoint/schedule.h"
#include "ml/checkpoint/stopwatch.h"

static const char *const pass_names[] = {"forward", "backward", "recompute"};

struct tare_executor {
    const tare_schedule *schedule;
    tare_network network;
    tare_checkpoint_statistics *statistics, unwanted;
    tare_stopwatch watch;
    tare_links links;     /* with the sizes that were reported */
    unsigned char *parts; /* that each layer may hold */
    size_t next_step;
    size_t layers_run;    /* in this training step; to run one of them is a repeat */
    size_t next_backward; /* 0 unless a step is under way */
    int64_t kept, kept_on_record;
    bool untimed;
    bool is_repeating; /* so slot 0 is waiting to be restored */
    bool is_advanced;  /* so the caller is running a backward pass */
};

static void set_parts(tare_executor *self, size_t layer, unsigned parts)
{
    unsigned both = TARE_PART_OUTPUT | TARE_PART_TAPE;

    self->kept +=
        ((parts & both) == TARE_PART_OUTPUT) - ((self->parts[layer] & both) == TARE_PART_OUTPUT);
    self->parts[layer] = (unsigned char)parts;
}

static void release(tare_executor *self, size_t layer, unsigned parts)
{
    parts &= self->parts[layer];
    set_parts(self, layer, self->parts[layer] & ~parts);
    if (parts)
        self->network.release(self->network.context, layer, parts);
}

/* Only between runs of forwards, so that an output on its way to the next layer does not count. */
static void record_kept(tare_executor *self)
{
    tare_checkpoint_record_kept(self->statistics, self->kept - self->kept_on_record);
    self->kept_on_record = self->kept;
}

static tare_status count_pass(tare_executor *self, tare_pass pass)
{
    TARE_TRY(tare_stopwatch_lap(&self->watch, pass_names[pass]));
    return tare_checkpoint_record_passes(self->statistics, pass, 1, 0);
}

static tare_status end_repeats(tare_executor *self)
{
    bool was_repeating = self->is_repeating;

    self->is_repeating = false;
    return was_repeating ? tare_network_restore_random(&self->network, 0) : TARE_OK;
}

static tare_status run_forward(tare_executor *self, tare_step step)
{
    bool is_repeat = step.layer <= self->layers_run;
    tare_step_op next = tare_schedule_step_at(self->schedule, self->next_step + 1).op;
    tare_forward_call call = {.layer = step.layer,
                              .record = step.op == TARE_STEP_RECORD,
                              .is_repeat = is_repeat,
                              .is_last = is_repeat && next == TARE_STEP_BACKWARD};

    if (is_repeat && !self->is_repeating) {
        TARE_TRY(tare_network_save_random(&self->network, 0));
        self->is_repeating = true;
    }
    TARE_TRY(is_repeat ? tare_network_restore_random(&self->network, step.layer)
                       : tare_network_save_random(&self->network, step.layer));
    set_parts(self, step.layer,
              self->parts[step.layer] | TARE_PART_OUTPUT | (call.record ? TARE_PART_TAPE : 0));
    TARE_TRY(tare_network_forward(&self->network, call, &self->links.at[step.layer]));
    self->layers_run += !is_repeat;
    return count_pass(self, is_repeat ? TARE_PASS_RECOMPUTE : TARE_PASS_FORWARD);
}

static tare_status run_backward(tare_executor *self, size_t layer)
{
    self->parts[layer - 1] |= TARE_PART_GRADIENT;
    TARE_TRY(tare_network_backward(&self->network, layer));
    release(self, layer, TARE_ALL_PARTS);
    self->next_backward = layer - 1;
    return count_pass(self, TARE_PASS_BACKWARD);
}

/* Until the backward of `layer` comes next, or for 0 to the end. */
static tare_status run_until(tare_executor *self, size_t layer)
{
    for (tare_step step; (step = tare_schedule_step_at(self->schedule, self->next_step)).layer;
         self->next_step++) {
        if (step.op == TARE_STEP_FREE) {
            release(self, step.layer, TARE_PART_OUTPUT);
        } else if (step.op != TARE_STEP_BACKWARD) {
            TARE_TRY(run_forward(self, step));
        } else {
            self->parts[step.layer] |= TARE_PART_GRADIENT;
            record_kept(self);
            TARE_TRY(end_repeats(self));
            if (step.layer == layer)
                break;
            TARE_TRY(run_backward(self, step.layer));
        }
    }
    return TARE_OK;
}

/* Releases what the step holds, and records its times. */
static tare_status wind_up(tare_executor *self)
{
    tare_status status = end_repeats(self);

    for (size_t layer = self->links.count + 1; layer-- > 0;)
        release(self, layer, TARE_ALL_PARTS);
    record_kept(self);
    self->next_backward = 0;
    self->is_advanced = false;
    if (self->watch.pending.count > 1) {
        tare_status stopped = tare_stopwatch_stop(&self->watch);
        for (tare_pass pass = 0; !self->untimed && pass <= TARE_PASS_RECOMPUTE; pass++)
            tare_checkpoint_record_passes(
                self->statistics, pass, 0,
                stopped == TARE_OK ? tare_stopwatch_seconds(&self->watch, pass_names[pass]) : NAN);
        self->watch.pending.count = 0;
        status = status == TARE_OK ? stopped : status;
    }
    return status;
}

static tare_status begin(tare_executor *self)
{
    TARE_TRY(wind_up(self));
    self->next_step = 0;
    self->next_backward = self->links.count;
    return tare_stopwatch_start(&self->watch);
}

static tare_status abandon_on_failure(tare_executor *self, tare_status status)
{
    char message[TARE_ERROR_SIZE];
    if (status == TARE_OK)
        return status;

    /* The callbacks that clean up may use tare too. */
    tare_format(message, sizeof message, "%s", tare_last_error());
    wind_up(self);
    self->layers_run = 0;
    return tare_fail(status, "%s", message);
}

/* The time since the last call was the loss's, or else that of the caller's own backward pass. */
static tare_status resume(tare_executor *self, size_t layer)
{
    if (self->layers_run == 0)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "no training step has begun, or it failed: run forward");
    if (self->next_backward == 0 || layer > self->next_backward)
        return begin(self);
    return tare_stopwatch_lap(&self->watch,
                              self->is_advanced ? pass_names[TARE_PASS_BACKWARD] : NULL);
}

static tare_status end_step(tare_executor *self)
{
    const tare_links *links = &self->links;
    tare_replay replay = {.schedule = self->schedule, .links = links};
    uint64_t peak_bytes = 0;

    while (replay.next_step <= self->next_step && tare_replay_next(&replay))
        peak_bytes = tare_larger(peak_bytes, replay.bytes);
    tare_checkpoint_record_memory(
        self->statistics, tare_base_bytes(links) + tare_store_all_need(links, 1, links->count),
        peak_bytes);
    self->parts[0] = 0;
    return wind_up(self);
}

tare_status tare_executor_forward(tare_executor *executor)
{
    TARE_REQUIRE(executor);
    executor->layers_run = 0;

    tare_status status = begin(executor);
    if (status == TARE_OK)
        status = run_until(executor, executor->links.count);
    return abandon_on_failure(executor, status);
}

tare_status tare_executor_backward(tare_executor *executor)
{
    TARE_REQUIRE(executor);

    tare_status status = resume(executor, 0);
    if (status == TARE_OK)
        status = run_until(executor, 0);
    return abandon_on_failure(executor, status == TARE_OK ? end_step(executor) : status);
}

tare_status tare_executor_advance(tare_executor *executor, size_t layer)
{
    TARE_REQUIRE(executor);
    if (layer < 1 || layer > executor->links.count)
        return tare_fail(TARE_ERR_ARGUMENT, "there is no layer %zu: they count from 1 to %zu",
                         layer, executor->links.count);

    tare_status status = resume(executor, layer);
    if (status == TARE_OK)
        status = run_until(executor, layer);
    executor->is_advanced = true;
    return abandon_on_failure(executor, status);
}

tare_status tare_executor_finish(tare_executor *executor)
{
    TARE_REQUIRE(executor);
    if (!executor->is_advanced)
        return wind_up(executor);

    tare_status status = count_pass(executor, TARE_PASS_BACKWARD);
    return abandon_on_failure(executor, status == TARE_OK ? end_step(executor) : status);
}

static tare_status set_up(tare_executor *self, const tare_network *network,
                          const tare_executor_options *options)
{
    tare_executor_options chosen = TARE_EXECUTOR_OPTIONS_INIT;

    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_network_accept(&self->network, network));
    TARE_TRY(tare_links_copy(&self->links, &self->schedule->links));
    TARE_TRY(tare_stopwatch_open(&self->watch, chosen.clock));
    self->statistics = chosen.statistics ? chosen.statistics : &self->unwanted;
    self->untimed = chosen.untimed;
    self->parts = calloc(self->links.count + 1, 1);
    return self->parts ? TARE_OK : tare_fail_memory();
}

tare_status tare_executor_new(tare_executor **out, const tare_schedule *schedule,
                              const tare_network *network, const tare_executor_options *options)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(schedule);

    tare_executor *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();
    self->schedule = schedule;

    tare_status status = set_up(self, network, options);
    if (status == TARE_OK)
        *out = self;
    else
        tare_executor_free(self);
    return status;
}

void tare_executor_free(tare_executor *executor)
{
    if (!executor)
        return;
    if (executor->parts)
        wind_up(executor);
    tare_stopwatch_close(&executor->watch);
    free(executor->links.at);
    free(executor->parts);
    free(executor);
}
