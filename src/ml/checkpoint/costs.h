/* The planner's table: the least time that each span of layers spends recomputing, for each amount
 * of memory. It is the recurrence of docs/ml/chains.md, over slots and groups of layers. */
#ifndef TARE_ML_CHECKPOINT_COSTS_H
#define TARE_ML_CHECKPOINT_COSTS_H

#include "ml/checkpoint/chain.h"

typedef struct tare_cost_row tare_cost_row;

/* Zero it, and set the first four fields. */
typedef struct tare_costs {
    const tare_links *links;
    size_t first, last;
    size_t group_size;
    uint64_t slot_bytes;
    bool is_rounded; /* some size is no multiple of a slot */
    size_t group_count, slot_count;
    tare_cost_row *rows;
    double *values;
} tare_costs;

/* For up to `room` bytes, in about `slots` slots. Clear it even after a failure. */
tare_status tare_costs_fill(tare_costs *costs, uint64_t room, size_t slots);
void tare_costs_clear(tare_costs *costs);

/* For a span that is known to fit in `room`, read `shift` slots further on. It is an estimate if
 * sizes were rounded or layers grouped, and may then be infinite all the same. */
double tare_cost_of(const tare_costs *costs, size_t first, size_t last, uint64_t room, int shift);

#endif
