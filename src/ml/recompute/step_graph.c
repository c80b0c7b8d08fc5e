#include "ml/recompute/step_graph.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/options.h"

enum {
    MOST_EVENTS = 1 << 22,
    MOST_ARGUMENTS = 1 << 20
};

/* So that no sum over a graph overflows. */
static const uint64_t most_bytes = (uint64_t)1 << 40;

tare_status tare_step_graph_new(tare_step_graph **out)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();
    (*out)->tensor_end = 1;
    return TARE_OK;
}

void tare_step_graph_free(tare_step_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 1; i < graph->tensor_end; i++)
        free(graph->tensors[i].name);
    for (size_t i = 0; i < graph->call_count; i++) {
        free(graph->calls[i].name);
        free(graph->calls[i].module);
    }
    free(graph->tensors);
    free(graph->calls);
    free(graph->inputs);
    free(graph->events);
    free(graph);
}

static tare_status check_tensor(const tare_step_graph *graph, uint64_t tensor)
{
    if (tensor == 0 || tensor >= graph->tensor_end)
        return tare_fail(TARE_ERR_ARGUMENT, "there is no tensor %llu: %zu have been made so far",
                         (unsigned long long)tensor, graph->tensor_end - 1);
    return TARE_OK;
}

static tare_status check_bytes(uint64_t bytes)
{
    return bytes <= most_bytes
               ? TARE_OK
               : tare_fail(TARE_ERR_ARGUMENT, "%llu bytes are over the limit of 2^40",
                           (unsigned long long)bytes);
}

static tare_status reserve_event(tare_step_graph *graph)
{
    if (graph->event_count >= MOST_EVENTS || graph->tensor_end >= MOST_EVENTS)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the step has over %d events or tensors, which is the limit", MOST_EVENTS);
    return tare_reserve(&graph->events, &graph->event_room, graph->event_count + 1,
                        sizeof *graph->events);
}

static tare_status check_operator(const tare_step_graph *graph, const tare_operator *call)
{
    bool reads_overwritten = false;

    if (!(call->seconds >= 0) || isinf(call->seconds))
        return tare_fail(TARE_ERR_ARGUMENT, "an operator cannot take %g seconds", call->seconds);
    if (call->input_count > MOST_ARGUMENTS || call->output_count > MOST_ARGUMENTS)
        return tare_fail(TARE_ERR_ARGUMENT, "an operator has over %d inputs or outputs",
                         MOST_ARGUMENTS);
    TARE_REQUIRE(call->inputs || !call->input_count);
    TARE_REQUIRE(call->output_bytes || !call->output_count);
    for (size_t i = 0; i < call->input_count; i++) {
        TARE_TRY(check_tensor(graph, call->inputs[i]));
        reads_overwritten |= call->inputs[i] == call->overwrites;
    }
    for (size_t i = 0; i < call->output_count; i++)
        TARE_TRY(check_bytes(call->output_bytes[i]));
    if (call->overwrites && !(reads_overwritten && call->output_count))
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "an operator that overwrites a tensor must list it as an input, and have an output");
    return check_bytes(call->scratch_bytes);
}

tare_status tare_step_graph_add_operator(tare_step_graph *graph, const tare_operator *call)
{
    tare_operator given = TARE_OPERATOR_INIT;
    TARE_REQUIRE(graph);
    TARE_REQUIRE(call);
    TARE_TRY(tare_options_copy(&given, sizeof given, call));
    TARE_TRY(check_operator(graph, &given));
    TARE_TRY(reserve_event(graph));
    TARE_TRY(tare_reserve(&graph->calls, &graph->call_room, graph->call_count + 1,
                          sizeof *graph->calls));
    TARE_TRY(tare_reserve(&graph->inputs, &graph->input_room,
                          graph->input_count + given.input_count, sizeof *graph->inputs));
    TARE_TRY(tare_reserve(&graph->tensors, &graph->tensor_room,
                          graph->tensor_end + given.output_count, sizeof *graph->tensors));

    size_t index = graph->call_count;
    tare_graph_call added = {strdup(given.name ? given.name : ""),
                             strdup(given.module ? given.module : ""),
                             given.seconds,
                             given.scratch_bytes,
                             given.repeatable,
                             .first_input = graph->input_count,
                             .first_output = graph->tensor_end,
                             .overwrites = given.overwrites};
    if (!added.name || !added.module) {
        free(added.name);
        free(added.module);
        return tare_fail_memory();
    }
    for (size_t i = 0; i < given.input_count; i++) {
        tare_graph_tensor *input = &graph->tensors[given.inputs[i]];
        if (input->readers && input->last_reader == index)
            continue;
        input->readers++;
        input->last_reader = index;
        graph->inputs[graph->input_count++] = given.inputs[i];
    }
    for (size_t i = 0; i < given.output_count; i++)
        graph->tensors[graph->tensor_end++] = (tare_graph_tensor){given.output_bytes[i], index};
    if (given.overwrites)
        graph->tensors[given.overwrites].is_freed = true;
    added.input_end = graph->input_count;
    added.output_end = graph->tensor_end;
    graph->calls[graph->call_count++] = added;
    graph->events[graph->event_count++] = (tare_graph_event){TARE_EVENT_RUN, index};
    return TARE_OK;
}

tare_status tare_step_graph_add_event(tare_step_graph *graph, tare_step_event event,
                                      uint64_t subject)
{
    TARE_REQUIRE(graph);
    if ((unsigned)event > TARE_EVENT_RESERVE)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a tare_step_event", (int)event);
    TARE_TRY(event >= TARE_EVENT_OTHER ? check_bytes(subject) : check_tensor(graph, subject));
    TARE_TRY(reserve_event(graph));
    if (event == TARE_EVENT_SAVE)
        graph->tensors[subject].is_saved = true;
    if (event == TARE_EVENT_FREE)
        graph->tensors[subject].is_freed = true;
    graph->events[graph->event_count++] = (tare_graph_event){(int)event, subject};
    return TARE_OK;
}

tare_status tare_step_graph_name_tensor(tare_step_graph *graph, size_t tensor, const char *name)
{
    TARE_REQUIRE(graph);
    TARE_REQUIRE(name);
    TARE_TRY(check_tensor(graph, tensor));

    char *copy = strdup(name);
    if (!copy)
        return tare_fail_memory();
    free(graph->tensors[tensor].name);
    graph->tensors[tensor].name = copy;
    return TARE_OK;
}
