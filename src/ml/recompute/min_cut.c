/* A tensor is needed if it is saved, or if an operator that reads it is repeated. A needed tensor
 * is kept, at the price of its bytes, or else its operator is repeated, at the price of its time.
 * That is a minimum cut, with what is needed or repeated on the side of the source. It is found by
 * Dinic's algorithm. */
#include "ml/recompute/min_cut.h"

#include <stdlib.h>

#include "core/base/error.h"

enum {
    SOURCE,
    SINK,
    FIRST_CALL
};

/* An arc's reverse is its neighbour in the array. The first pair is unused, so 0 ends a list. */
typedef struct arc {
    size_t to, next;
    double room;
} arc;

typedef struct vertex {
    size_t first, current; /* arcs */
    size_t depth;          /* from 1 at the source; 0 if it cannot be reached */
} vertex;

typedef struct flow_network {
    arc *arcs;
    vertex *vertices;
    size_t *work; /* a queue of vertices, or a path of arcs */
    size_t arc_count, vertex_count;
} flow_network;

static void join(flow_network *n, size_t from, size_t to, double room)
{
    n->arcs[n->arc_count] = (arc){to, n->vertices[from].first, room};
    n->vertices[from].first = n->arc_count++;
    n->arcs[n->arc_count] = (arc){from, n->vertices[to].first, 0};
    n->vertices[to].first = n->arc_count++;
}

static bool reaches_sink(flow_network *n)
{
    size_t count = 0;

    for (size_t i = 0; i < n->vertex_count; i++)
        n->vertices[i] = (vertex){n->vertices[i].first, n->vertices[i].first, i == SOURCE};
    n->work[count++] = SOURCE;
    for (size_t k = 0; k < count; k++) {
        const vertex *from = &n->vertices[n->work[k]];
        for (size_t i = n->work[k] == SINK ? 0 : from->first; i; i = n->arcs[i].next) {
            vertex *to = &n->vertices[n->arcs[i].to];
            if (n->arcs[i].room > 0 && !to->depth) {
                to->depth = from->depth + 1;
                n->work[count++] = n->arcs[i].to;
            }
        }
    }
    return n->vertices[SINK].depth;
}

static void augment(flow_network *n, size_t length)
{
    double least = INFINITY;

    for (size_t i = 0; i < length; i++)
        least = fmin(least, n->arcs[n->work[i]].room);
    for (size_t i = 0; i < length; i++) {
        n->arcs[n->work[i]].room -= least;
        n->arcs[n->work[i] ^ 1].room += least;
    }
}

/* A path of any length may end at the sink, since a model's layers are at all depths. */
static void fill_paths(flow_network *n)
{
    for (size_t length = 0;;) {
        size_t at = length ? n->arcs[n->work[length - 1]].to : SOURCE;
        vertex *here = &n->vertices[at];
        const arc *way = &n->arcs[here->current];
        if (at == SINK) {
            augment(n, length);
            length = 0;
        } else if (!here->current) {
            if (length-- == 0)
                return;
            here->depth = 0;
        } else if (way->room > 0 &&
                   (way->to == SINK || n->vertices[way->to].depth == here->depth + 1)) {
            n->work[length++] = here->current;
        } else {
            here->current = way->next;
        }
    }
}

static void build(flow_network *n, const tare_step_graph *graph, const bool *may_drop, double price)
{
    size_t tensors = FIRST_CALL + graph->call_count;

    for (size_t k = 0; k < graph->call_count; k++) {
        const tare_graph_call *call = &graph->calls[k];
        join(n, FIRST_CALL + k, SINK, call->seconds);
        for (size_t i = call->first_input; i < call->input_end; i++) {
            if (may_drop[graph->inputs[i]])
                join(n, FIRST_CALL + k, tensors + graph->inputs[i], INFINITY);
        }
    }
    for (size_t i = 1; i < graph->tensor_end; i++) {
        const tare_graph_tensor *tensor = &graph->tensors[i];
        if (may_drop[i] && tensor->is_saved)
            join(n, SOURCE, tensors + i, INFINITY);
        if (may_drop[i])
            join(n, tensors + i, FIRST_CALL + tensor->maker, price * (double)tensor->bytes);
    }
}

tare_status tare_cheapest_drops(bool *drops, const tare_step_graph *graph, const bool *may_drop,
                                double price)
{
    size_t vertices = FIRST_CALL + graph->call_count + graph->tensor_end;
    size_t pairs = graph->call_count + graph->input_count + 2 * graph->tensor_end;
    flow_network n = {calloc(2 * pairs, sizeof(arc)), calloc(vertices, sizeof(vertex)),
                      calloc(vertices, sizeof(size_t)), 2, vertices};
    tare_status status = n.arcs && n.vertices && n.work ? TARE_OK : tare_fail_memory();

    if (status == TARE_OK) {
        build(&n, graph, may_drop, price);
        while (reaches_sink(&n))
            fill_paths(&n);
        for (size_t i = 1; i < graph->tensor_end; i++)
            drops[i] = may_drop[i] && n.vertices[FIRST_CALL + graph->tensors[i].maker].depth;
    }
    free(n.arcs);
    free(n.vertices);
    free(n.work);
    return status;
}
