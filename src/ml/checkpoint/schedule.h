/* Building a schedule, and replaying one. It is held as moves over spans of layers, since the steps
 * of a tight one grow with the square of their number. */
#ifndef TARE_ML_CHECKPOINT_SCHEDULE_H
#define TARE_ML_CHECKPOINT_SCHEDULE_H

#include <tare/schedule.h>

#include "ml/checkpoint/chain.h"

/* Backward runs from `last` down. Forward frees each output but the last, once it has been read. */
typedef struct tare_move {
    tare_step_op op;
    size_t first, last;
    size_t first_step;
    uint64_t peak_bytes; /* once the schedule is complete */
} tare_move;

struct tare_schedule {
    tare_schedule_info info;
    tare_links links;
    tare_move *moves;
    size_t move_count, capacity;
    bool failed; /* an allocation did */
};

tare_status tare_schedule_begin(tare_schedule **out, const tare_chain *chain, const char *policy);
void tare_schedule_add(tare_schedule *schedule, tare_step_op op, size_t first, size_t last);
/* Fills in the figures. If `status` or an addition is a failure, it frees the schedule instead. */
tare_status tare_schedule_complete(tare_schedule **schedule, tare_status status);

/* The fastest every-N or sequential schedule within the budget. `*out` is NULL if none fits. */
tare_status tare_schedule_best_usual(tare_schedule **out, const tare_chain *chain,
                                     uint64_t budget_bytes);

/* Set the first two fields. The links need not be those that the schedule was made for. */
typedef struct tare_replay {
    const tare_schedule *schedule;
    const tare_links *links;
    size_t next_step, move;
    uint64_t resident_bytes;
    /* Of the latest step: */
    uint64_t bytes;
    double begin_s, end_s;
} tare_replay;

/* False past the last step. */
bool tare_replay_next(tare_replay *replay);

/* The highest memory in each of `count` equal parts of the time, or of the steps if it takes none.
 */
void tare_schedule_memory_curve(double *bytes, size_t count, const tare_schedule *schedule);

#endif
