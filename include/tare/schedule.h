/* Which activations of a chain to keep, and which to compute again. See docs/ml/chains.md.
 */
#ifndef TARE_SCHEDULE_H
#define TARE_SCHEDULE_H

#include <tare/chain.h>

TARE_BEGIN_DECLS

/* It never changes, so any number of threads may use one. It does not need its chain to live on. */
typedef struct tare_schedule tare_schedule;

typedef struct tare_schedule_options {
    size_t size;
    /* The parts that the planner divides the budget into: from 16 to 16,384. The default is 500,
     * and more below 200 layers. */
    size_t slots;
} tare_schedule_options;
#define TARE_SCHEDULE_OPTIONS_INIT       \
    {                                    \
        sizeof(tare_schedule_options), 0 \
    }

/* The fastest nested schedule whose peak is within the budget. It fails only for a budget below the
 * chain's `min_budget_bytes`, with a message that names it. */
TARE_API tare_status tare_schedule_optimal(tare_schedule **out, const tare_chain *chain,
                                           uint64_t budget_bytes,
                                           const tare_schedule_options *options);

/* A usual policy: it keeps the outputs at some cuts, and repeats each segment but the last.
 * - "none" has no cuts.
 * - "every:4" cuts after layers 4, 8 and so on.
 * - "layers:3,7" cuts after those layers.
 * - "sequential:4" has four segments, as PyTorch's checkpoint_sequential makes them.
 * - "sqrt" is every N, for the N nearest the square root of the number of layers. */
TARE_API tare_status tare_schedule_from_policy(tare_schedule **out, const tare_chain *chain,
                                               const char *policy);
TARE_API void tare_schedule_free(tare_schedule *schedule);

typedef struct tare_schedule_info {
    const char *policy; /* as given, or "optimal" */
    double time_s;
    double recompute_s; /* the part of that which store-all would not take */
    uint64_t peak_bytes;
    size_t step_count, recompute_count;
    /* Where the planner approximated, and so may have missed a slightly faster schedule. The
     * figures above are exact all the same. */
    uint64_t slot_bytes;     /* what it rounded sizes to, or 0 */
    size_t layers_per_group; /* how many it took as one, or 1 */
} tare_schedule_info;

TARE_API const tare_schedule_info *tare_schedule_get_info(const tare_schedule *schedule);

typedef enum tare_step_op {
    TARE_STEP_FORWARD = 0, /* makes a layer's output */
    TARE_STEP_RECORD = 1,  /* makes its output and its tape */
    TARE_STEP_BACKWARD = 2,
    TARE_STEP_FREE = 3 /* drops its output */
} tare_step_op;

/* "forward", "record", "backward" or "free". */
TARE_API const char *tare_step_op_name(tare_step_op op);

typedef struct tare_step {
    tare_step_op op;
    size_t layer; /* from 1; 0 past the last step */
} tare_step;

TARE_API tare_step tare_schedule_step_at(const tare_schedule *schedule, size_t index);

TARE_END_DECLS

#endif
