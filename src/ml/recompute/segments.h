/* Dividing the forward pass where few bytes cross, which is usually between blocks. What crosses is
 * never dropped, so no repeat reaches back further than its own segment. */
#ifndef TARE_ML_RECOMPUTE_SEGMENTS_H
#define TARE_ML_RECOMPUTE_SEGMENTS_H

#include "ml/recompute/step_graph.h"

typedef struct tare_segments {
    size_t count;
    size_t *starts; /* each one's first tensor, and then the end of the last */
    bool *may_drop; /* for each tensor */
} tare_segments;

/* The bytes that are saved for the backward pass and could be dropped. */
uint64_t tare_droppable_bytes(const tare_step_graph *graph, size_t first_tensor, size_t end);

/* No segment of several operators has more than `most_bytes` of those. */
tare_status tare_segments_find(tare_segments *out, const tare_step_graph *graph,
                               uint64_t most_bytes);
void tare_segments_clear(tare_segments *segments);

#endif
