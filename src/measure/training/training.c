/* Finding the loop, and dividing its time. */
#include "measure/training/training.h"

#include <stdlib.h>
#include <tare/pipeline.h>

enum {
    FEWEST_STEPS = 3,
    FEWEST_BACKWARD_SAMPLES = 20, /* that show a loop whose steps are not marked */
    FEW_SAMPLES = 100
};

/* An early step that takes this many times the usual compiles or loads something. */
static const double startup_factor = 5;

/* A step runs from the end of one optimizer step to the end of the next. The first has no such
 * start, so it is given the usual length. */
static tare_status bound_by_steps(tare_training *self)
{
    const tare_doubles *ends = &self->timeline->step_ends_s;
    tare_steady_state steady = TARE_STEADY_STATE_INIT;
    tare_batches steps = TARE_BATCHES_INIT;
    double *steps_s = malloc(ends->count * sizeof *steps_s);
    if (!steps_s)
        return tare_fail_memory();

    for (size_t i = 1; i < ends->count; i++)
        steps_s[i - 1] = fmax(0, ends->values[i] - ends->values[i - 1]);
    steps.batch_s = steps_s;
    steps.count = ends->count - 1;
    steps.warmup_batches = 1;

    tare_status status = tare_find_steady_state(&steady, &steps);
    self->trainer = self->timeline->trainer;
    self->from_s = ends->values[0] - steady.p50_s;
    self->to_s = self->timeline->last_step_end_s;
    for (size_t i = 0; i < steps.count - steady.batches; i++) {
        if (steps_s[i] > startup_factor * steady.batch_s.estimate)
            self->from_s = ends->values[i + 1];
    }
    free(steps_s);
    TARE_TRY(status);
    self->profile->loop.steps = self->timeline->steps;
    self->profile->loop.step_s = steady.batch_s;
    return steady.settled ? TARE_OK
                          : tare_list_printf(&self->profile->warnings,
                                             "The time of a step was still changing at the end.");
}

/* For a loop that updates its weights by hand. Its first pass is start-up. */
static void bound_by_backward_passes(tare_training *self)
{
    size_t seen = 0, passes = 0;
    bool was_backward = false;

    for (size_t i = 0; i < self->timeline->count; i++) {
        const tare_timed_sample *sample = &self->timeline->samples[i];
        bool is_backward = self->stacks[sample->call].roles & TARE_IN_PHASE(TARE_PHASE_BACKWARD);
        if (!(sample->kind & TARE_WALL_SAMPLES) || (seen > 0 && sample->pid != self->trainer))
            continue;
        if (is_backward && seen++ == 0)
            self->trainer = sample->pid;
        if (is_backward && !was_backward && ++passes == 2)
            self->from_s = sample->time_s;
        self->to_s = is_backward ? sample->time_s : self->to_s;
        was_backward = is_backward;
    }
    if (seen < FEWEST_BACKWARD_SAMPLES || passes < FEWEST_STEPS)
        self->trainer = 0;
    self->profile->loop.step_s = (tare_interval){NAN, NAN, NAN, NAN};
}

static size_t count_samples(const tare_training *self)
{
    size_t count = 0;

    for (size_t i = 0; i < self->timeline->count; i++) {
        const tare_timed_sample *each = &self->timeline->samples[i];
        count += each->kind & TARE_WALL_SAMPLES && each->pid == self->trainer &&
                 each->time_s > self->from_s && each->time_s <= self->to_s;
    }
    return count;
}

static tare_status divide(const tare_training *self, double began_s)
{
    tare_loop *loop = &self->profile->loop;
    double sampled_s = tare_sampled_s(self, (tare_sample_choice){TARE_WALL_SAMPLES, self->trainer});
    size_t samples = count_samples(self);
    if (!(sampled_s > 0))
        return tare_list_printf(&self->profile->warnings,
                                "The loop has no phases: it was too short, or the system does not "
                                "let tare read another process with process_vm_readv.");

    loop->wall_s = self->to_s - self->from_s;
    loop->startup_s = fmax(0, self->from_s - began_s);
    loop->is_on_gpu = self->timeline->is_on_gpu;
    for (tare_phase phase = 0; phase < TARE_PHASES; phase++) {
        loop->phases_s[phase] =
            loop->wall_s * tare_sampled_s(self, tare_in_phase(self, phase)) / sampled_s;
        loop->spots[phase] = tare_find_hot_spot(self, tare_in_phase(self, phase));
    }
    /* Waiting for a worker has no place worth naming. */
    if (tare_has_workers(self))
        loop->spots[TARE_PHASE_DATA] = (tare_hot_spot){0};
    return samples >= FEW_SAMPLES
               ? tare_advise_on_training(self)
               : tare_list_printf(
                     &self->profile->warnings,
                     "The phases rest on only %zu samples, which is too few for advice. "
                     "Train for a second or more.",
                     samples);
}

tare_status tare_diagnose_training(tare_profile *profile, const tare_timeline *timeline,
                                   double began_s)
{
    tare_training self = {profile, timeline};
    tare_status status = TARE_OK;
    if (timeline->count + timeline->steps == 0)
        return TARE_OK;
    if (profile->tree.failed || !(self.stacks = tare_find_stack_roles(&profile->tree)))
        return tare_fail_memory();

    if (timeline->steps >= FEWEST_STEPS)
        status = bound_by_steps(&self);
    else
        bound_by_backward_passes(&self);
    if (status == TARE_OK && self.trainer)
        status = divide(&self, began_s);
    free(self.stacks);
    return status;
}
