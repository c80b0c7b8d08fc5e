/* Sampling stacks: the pool that agents write to, and the thread that empties it. */
#ifndef TARE_PLATFORM_SAMPLER_SAMPLER_H
#define TARE_PLATFORM_SAMPLER_SAMPLER_H

#include "core/base/buffer.h"
#include "platform/sampler/sample_weights.h"

typedef struct tare_stack_sampler tare_stack_sampler;

/* `perf_hz` is 0 for the timer alone. */
tare_status tare_stack_sampler_open(tare_stack_sampler **out, double perf_hz);
void tare_stack_sampler_close(tare_stack_sampler *self);

/* Before the start: also keeps a timeline of PyTorch's processes. If perf events are only
 * preferred, they end at the first training step, since they would slow it. */
tare_status tare_stack_sampler_follow_training(tare_stack_sampler *self, bool is_perf_preferred);
/* After that, and once it has stopped. */
const tare_timeline *tare_stack_sampler_timeline(const tare_stack_sampler *self);

/* A program that gets these is sampled. See system/variables.h. */
void tare_stack_sampler_add_variables(const tare_stack_sampler *self, tare_buffer *variables);

tare_status tare_stack_sampler_start(tare_stack_sampler *self, bool this_process);
/* Returns the CPU time that collecting took. */
double tare_stack_sampler_stop(tare_stack_sampler *self);

/* Adds the samples from between those times, and drops the others so far. Of many thousands, all
 * but the latest count whatever their times. */
void tare_stack_sampler_take(tare_sampled_time *out, tare_stack_sampler *self, double from_s,
                             double to_s);

/* The tree that weights refer to. Samples wait while it is locked. */
tare_call_tree *tare_stack_sampler_lock(tare_stack_sampler *self);
void tare_stack_sampler_unlock(tare_stack_sampler *self);

/* How many have attached. */
size_t tare_stack_sampler_processes(const tare_stack_sampler *self);

/* TARE_ERR_UNAVAILABLE, with the likely cause, if next to none of `cpu_s` was sampled. Otherwise it
 * appends any warnings, to release with free. */
tare_status tare_stack_sampler_check(tare_list *warnings, const tare_stack_sampler *self,
                                     double cpu_s, double missed_s);

#endif
