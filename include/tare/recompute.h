/* Choosing which of a training step's tensors to drop and compute again, for a model of any shape.
 * A framework describes one step that it watched. docs/ml/checkpointing.md explains the method. */
#ifndef TARE_RECOMPUTE_H
#define TARE_RECOMPUTE_H

#include <tare/report.h>

TARE_BEGIN_DECLS

/* What happened in a step, in order. It holds at most 2^22 events. */
typedef struct tare_step_graph tare_step_graph;

TARE_API tare_status tare_step_graph_new(tare_step_graph **out);
TARE_API void tare_step_graph_free(tare_step_graph *graph);

/* One call of the forward pass. The tensors that calls make are numbered from 1, in order. Those
 * from outside the step, such as weights, have no number and are left out. */
typedef struct tare_operator {
    size_t size;
    const char *name;
    const char *module; /* such as "layers.3.mlp". Reports fold those that differ only in numbers */
    double seconds;
    uint64_t scratch_bytes; /* held only while it runs */
    bool repeatable;
    const size_t *inputs;
    size_t input_count;
    const uint64_t *output_bytes;
    size_t output_count;
    size_t overwrites; /* the input whose memory becomes its first output's, or 0 */
} tare_operator;
#define TARE_OPERATOR_INIT                                                  \
    {                                                                       \
        sizeof(tare_operator), NULL, NULL, 0, 0, false, NULL, 0, NULL, 0, 0 \
    }

TARE_API tare_status tare_step_graph_add_operator(tare_step_graph *graph,
                                                  const tare_operator *call);

typedef enum tare_step_event {
    TARE_EVENT_SAVE = 0, /* a tensor is saved for the backward pass */
    TARE_EVENT_FREE = 1, /* the forward pass is done with a tensor. An output has no such event */
    TARE_EVENT_NEED = 2, /* the backward pass reads a saved tensor */
    TARE_EVENT_RELEASE = 3, /* undoes one save */
    TARE_EVENT_OTHER = 4,   /* all other memory, such as gradients, now takes so many bytes */
    /* So many more are set aside for a moment, for a loss that was not watched. A percentage is of
     * the peak without them. */
    TARE_EVENT_RESERVE = 5
} tare_step_event;

/* `subject` is a tensor's number, or bytes. */
TARE_API tare_status tare_step_graph_add_event(tare_step_graph *graph, tare_step_event event,
                                               uint64_t subject);
/* What reports call a tensor in place of its module, such as "logits". */
TARE_API tare_status tare_step_graph_name_tensor(tare_step_graph *graph, size_t tensor,
                                                 const char *name);

typedef struct tare_recompute_plan tare_recompute_plan;

typedef struct tare_recompute_options {
    size_t size;
    /* Such as "6GiB", or "50%" of the plain step's peak. The default asks for the least memory. */
    const char *budget;
    bool is_total; /* the budget covers the three below as well as the step */
    uint64_t weight_bytes, gradient_bytes, optimizer_bytes;
    bool knows_optimizer;
    double backward_seconds;
} tare_recompute_options;
#define TARE_RECOMPUTE_OPTIONS_INIT                                    \
    {                                                                  \
        sizeof(tare_recompute_options), NULL, false, 0, 0, 0, false, 0 \
    }

/* If nothing fits, the plan is the one that takes the least memory. The graph must outlive it.
 * The same graph and options always give the same plan. */
TARE_API tare_status tare_recompute_plan_new(tare_recompute_plan **out,
                                             const tare_step_graph *graph,
                                             const tare_recompute_options *options);
TARE_API void tare_recompute_plan_free(tare_recompute_plan *plan);

/* A dropped tensor is not held for the backward pass. Its operator's inputs are, unless they are
 * dropped too. When it is needed, the missing operators run once more, in their first order. */
TARE_API bool tare_recompute_plan_drops(const tare_recompute_plan *plan, size_t tensor);

/* Release the text with tare_free. The first has the plan, or why nothing fits, and the second
 * the trade-off between memory and time. */
TARE_API tare_status tare_report_recompute_plan(char **out, const tare_recompute_plan *plan,
                                                const tare_report_options *options);
TARE_API tare_status tare_report_recompute_curve(char **out, const tare_recompute_plan *plan,
                                                 const tare_report_options *options);
TARE_API tare_status tare_recompute_plan_to_json(char **out, const tare_recompute_plan *plan);
/* Adds a Point for the plan, and one for each budget of the trade-off. */
TARE_API tare_status tare_run_add_recompute_plan(tare_run *run, const char *name,
                                                 const tare_recompute_plan *plan);

TARE_END_DECLS

#endif
