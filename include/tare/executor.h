/* Training your own network by a checkpointing schedule, and profiling it for the planner.
 * examples/train_checkpointed.c is a whole program. */
#ifndef TARE_EXECUTOR_H
#define TARE_EXECUTOR_H

#include <tare/checkpoint_statistics.h>
#include <tare/clock.h>
#include <tare/schedule.h>

TARE_BEGIN_DECLS

typedef struct tare_forward_call {
    size_t layer;   /* from 1 */
    bool record;    /* make the tape too */
    bool is_repeat; /* so leave running statistics and the like alone */
    bool is_last;   /* a repeat whose output no other layer will read */
    /* The chain's figures. Correct them if they differ: profiles and statistics use these. */
    uint64_t output_bytes, saved_bytes;
} tare_forward_call;

/* What a layer can have in memory. */
#define TARE_PART_OUTPUT 1U
#define TARE_PART_TAPE 2U
#define TARE_PART_GRADIENT 4U /* of its output */

/* You hold the activations, by layer; the input is layer 0's output. A callback returns 0, or
 * anything else to end the step with TARE_ERR_WORKLOAD. All that it held is then released. */
typedef struct tare_network {
    size_t size;
    void *context;
    /* From the output of the layer before. */
    int (*forward)(void *context, tare_forward_call *call);
    /* From the layer's input, output, tape and gradient, makes the gradient of the layer before.
     * The last layer's own comes from your loss. That of layer 0 is left for you to release. */
    int (*backward)(void *context, size_t layer);
    /* After a failure, `parts` may name some that were never made. */
    void (*release)(void *context, size_t layer, unsigned parts);
    /* Optional, as a pair: a copy of the random state in each of the slots 0 to n. Slot i is saved
     * before layer i first runs, and restored before it is repeated. Slot 0 is saved before the
     * repeats, and restored after them. */
    int (*save_random)(void *context, size_t slot);
    int (*restore_random)(void *context, size_t slot);
} tare_network;
#define TARE_NETWORK_INIT                                        \
    {                                                            \
        sizeof(tare_network), NULL, NULL, NULL, NULL, NULL, NULL \
    }

typedef struct tare_executor tare_executor;

/* Both must outlive the executor, and so must the schedule. */
typedef struct tare_executor_options {
    size_t size;
    tare_checkpoint_statistics *statistics; /* to add to */
    tare_clock *clock; /* for their times; default the host. The end of a step waits for it */
    bool untimed;      /* only count the passes, since the caller records their times */
} tare_executor_options;
#define TARE_EXECUTOR_OPTIONS_INIT                       \
    {                                                    \
        sizeof(tare_executor_options), NULL, NULL, false \
    }

TARE_API tare_status tare_executor_new(tare_executor **out, const tare_schedule *schedule,
                                       const tare_network *network,
                                       const tare_executor_options *options);
/* Releases what an unfinished step holds. */
TARE_API void tare_executor_free(tare_executor *executor);

/* Begins a training step, and runs it until the last layer's output is there for your loss. */
TARE_API tare_status tare_executor_forward(tare_executor *executor);
/* Runs the rest of the step. */
TARE_API tare_status tare_executor_backward(tare_executor *executor);

/* Instead of that, for a framework that runs backward passes itself. `advance` runs the step until
 * this layer's backward comes next, and starts over if it is past already. `finish` ends the step
 * there, and releases what it holds. */
TARE_API tare_status tare_executor_advance(tare_executor *executor, size_t layer);
TARE_API tare_status tare_executor_finish(tare_executor *executor);

typedef struct tare_profile_options {
    size_t size;
    size_t repeats;        /* timed steps, after one that warms up; default 5, at most 10,000 */
    uint64_t budget_bytes; /* to stay within; default what the "sqrt" policy takes */
    tare_clock *clock;
} tare_profile_options;
#define TARE_PROFILE_OPTIONS_INIT                \
    {                                            \
        sizeof(tare_profile_options), 0, 0, NULL \
    }

/* Replaces the layers' sizes with those that `forward` reports, and their times with the medians of
 * real steps. `backward` has to make the last layer's gradient. The random state is put back, and
 * layer 0's gradient released; the gradients of weights are yours to clear. */
TARE_API tare_status tare_chain_profile(tare_chain *chain, const tare_network *network,
                                        const tare_profile_options *options);

TARE_END_DECLS

#endif
