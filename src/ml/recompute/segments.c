#include "ml/recompute/segments.h"

#include <stdlib.h>

#include "core/base/error.h"

/* The place before an operator. */
typedef struct boundary {
    uint64_t crossing;  /* the bytes that are made before it and read after it */
    uint64_t droppable; /* before it */
    double cost;        /* the least sum of crossings for a division that ends here */
    size_t previous;    /* in that division */
    size_t segment;     /* of the operator, from the last */
} boundary;

uint64_t tare_droppable_bytes(const tare_step_graph *graph, size_t first_tensor, size_t end)
{
    uint64_t bytes = 0;

    for (size_t i = first_tensor; i < end; i++)
        bytes +=
            graph->tensors[i].is_saved && tare_can_drop(graph, i) ? graph->tensors[i].bytes : 0;
    return bytes;
}

static void measure(boundary *at, const tare_step_graph *graph)
{
    for (size_t i = 1; i < graph->tensor_end; i++) {
        const tare_graph_tensor *tensor = &graph->tensors[i];
        if (tensor->readers && tare_can_drop(graph, i)) {
            at[tensor->maker + 1].crossing += tensor->bytes;
            at[tensor->last_reader + 1].crossing -= tensor->bytes;
        }
    }
    for (size_t k = 0; k < graph->call_count; k++) {
        const tare_graph_call *call = &graph->calls[k];
        at[k + 1].crossing += at[k].crossing;
        at[k + 1].droppable =
            at[k].droppable + tare_droppable_bytes(graph, call->first_output, call->output_end);
    }
}

/* `window` has the boundaries in reach by rising cost, so that the whole takes linear time. */
static void divide(boundary *at, size_t count, uint64_t most_bytes, size_t *window)
{
    size_t first = 0, end = 1;

    for (size_t k = 1; k <= count; k++) {
        while (first + 1 < end && at[k].droppable - at[window[first]].droppable > most_bytes)
            first++;
        at[k].previous = window[first];
        at[k].cost = at[at[k].previous].cost + (double)at[k].crossing + 1;
        while (end > first && at[window[end - 1]].cost >= at[k].cost)
            end--;
        window[end++] = k;
    }
}

static void publish(tare_segments *out, boundary *at, const tare_step_graph *graph)
{
    for (size_t end = graph->call_count; end > 0; end = at[end].previous, out->count++) {
        for (size_t k = at[end].previous; k < end; k++)
            at[k].segment = out->count;
    }
    out->starts[out->count] = graph->tensor_end;
    for (size_t k = graph->call_count; k-- > 0;)
        out->starts[out->count - 1 - at[k].segment] = graph->calls[k].first_output;
    for (size_t i = 1; i < graph->tensor_end; i++) {
        const tare_graph_tensor *tensor = &graph->tensors[i];
        out->may_drop[i] =
            tare_can_drop(graph, i) &&
            (!tensor->readers || at[tensor->last_reader].segment == at[tensor->maker].segment);
    }
}

tare_status tare_segments_find(tare_segments *out, const tare_step_graph *graph,
                               uint64_t most_bytes)
{
    size_t count = graph->call_count + 1, *window = calloc(count, sizeof *window);
    boundary *at = calloc(count, sizeof *at);

    *out =
        (tare_segments){0, calloc(count, sizeof(size_t)), calloc(graph->tensor_end, sizeof(bool))};
    tare_status status =
        window && at && out->starts && out->may_drop ? TARE_OK : tare_fail_memory();
    if (status == TARE_OK) {
        measure(at, graph);
        divide(at, graph->call_count, most_bytes, window);
        publish(out, at, graph);
    }
    free(window);
    free(at);
    return status;
}

void tare_segments_clear(tare_segments *segments)
{
    free(segments->starts);
    free(segments->may_drop);
    *segments = (tare_segments){0};
}
