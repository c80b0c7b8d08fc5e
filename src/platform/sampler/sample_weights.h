/* From samples to seconds. Counts are never multiplied by a period: a timer skips ticks on a busy
 * machine, so each thread's samples share the CPU time that it is measured to have used. */
#ifndef TARE_PLATFORM_SAMPLER_SAMPLE_WEIGHTS_H
#define TARE_PLATFORM_SAMPLER_SAMPLE_WEIGHTS_H

#include "platform/sampler/sample_reader.h"

/* A zeroed one is empty. */
typedef struct tare_sampled_time {
    tare_doubles self_s; /* by call */
    size_t samples, complete_stacks, perf_samples;
    bool perf_has_ended;
    size_t stretches; /* of one thread each, whose ends are known only to a tick */
} tare_sampled_time;

/* Adds the reader's samples from between those times on CLOCK_MONOTONIC, and drops the rest. */
void tare_weigh_samples(tare_sampled_time *out, tare_sample_reader *reader, double from_s,
                        double to_s);

/* Makes the weights add up to what was measured. A small gap is spread over all of them, and a
 * larger one is a row of its own, whose seconds are returned. `cpu_s` may be NaN. */
double tare_settle_weights(tare_sampled_time *time, tare_call_tree *tree, double cpu_s,
                           double wall_s);

#endif
