#ifndef TARE_ML_RECOMPUTE_STEP_GRAPH_H
#define TARE_ML_RECOMPUTE_STEP_GRAPH_H

#include <tare/recompute.h>

typedef struct tare_graph_tensor {
    uint64_t bytes;
    size_t maker; /* its operator's index */
    size_t readers, last_reader;
    bool is_saved, is_freed;
    char *name;
} tare_graph_tensor;

typedef struct tare_graph_call {
    char *name, *module;
    double seconds;
    uint64_t scratch_bytes;
    bool repeatable;
    size_t first_input, input_end;   /* in the graph's `inputs` */
    size_t first_output, output_end; /* tensors */
    size_t overwrites;
} tare_graph_call;

/* One more kind of event, whose subject is an operator's index. */
#define TARE_EVENT_RUN (-1)

typedef struct tare_graph_event {
    int kind;
    uint64_t subject;
} tare_graph_event;

struct tare_step_graph {
    tare_graph_tensor *tensors; /* the first is unused */
    tare_graph_call *calls;
    size_t *inputs;
    tare_graph_event *events;
    size_t tensor_end, call_count, input_count, event_count;
    size_t tensor_room, call_room, input_room, event_room;
};

/* What outlives the forward pass anyway is not worth computing again. */
static inline bool tare_can_drop(const tare_step_graph *graph, size_t tensor)
{
    return graph->tensors[tensor].is_freed && graph->calls[graph->tensors[tensor].maker].repeatable;
}

#endif
