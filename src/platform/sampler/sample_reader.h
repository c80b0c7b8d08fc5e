/* Turns the agent's samples into stacks of a call tree. */
#ifndef TARE_PLATFORM_SAMPLER_SAMPLE_READER_H
#define TARE_PLATFORM_SAMPLER_SAMPLE_READER_H

#include "core/model/timeline.h"
#include "platform/sampler/code_map.h"

typedef struct tare_sampled_thread {
    tare_thread_clocks latest;  /* at its latest sample */
    tare_thread_clocks at_tick; /* at its latest from the timer */
    bool has_perf;
    uint64_t perf_address; /* where its latest sample was, if that is from perf */
    /* Sums for sample_weights.c, which leaves them zero: */
    tare_thread_clocks used;
    size_t counts[2]; /* of stacks in user space, and in the kernel */
} tare_sampled_thread;

typedef struct tare_stack_sample {
    tare_sampled_thread *thread;
    double time_s;
    tare_thread_clocks used; /* since the thread's previous sample */
    uint32_t call;           /* the root, if it only adds to the clocks */
    bool is_in_kernel, is_complete, is_from_perf;
    tare_frame *python;      /* the innermost such function, or NULL */
    size_t line, users_line; /* the second is in the innermost function of the user's */
} tare_stack_sample;

/* A zeroed one with a tree is ready. */
typedef struct tare_sample_reader {
    tare_call_tree *tree;
    tare_code_map map;
    tare_table processes, threads, codes;
    size_t sweep_at;
    bool ignores_perf;          /* its events are being stopped */
    tare_stack_sample *samples; /* that have not been weighed */
    size_t count, capacity;
} tare_sample_reader;

void tare_sample_reader_clear(tare_sample_reader *self);

/* Appends to `samples`. A failure is remembered in the tree. */
void tare_read_sample(tare_sample_reader *self, tare_sample_pool *pool, const tare_slot *slot);

/* Sets `call` and `line` from a slot that has only Python's frames. */
void tare_read_python_stack(tare_timed_sample *out, tare_sample_reader *self,
                            const tare_slot *slot);

/* Forgets the processes and threads that have ended, if there are many. Only without `samples`. */
void tare_sample_reader_sweep(tare_sample_reader *self);

#endif
