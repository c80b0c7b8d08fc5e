/* Counts references as the framework does. A dropped tensor holds its operator's inputs in place
 * of its own memory, until it is computed again or nothing can need it any more. */
#include "ml/recompute/simulation.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"

tare_status tare_simulation_open(tare_simulation *simulation, const tare_step_graph *graph)
{
    size_t calls = graph->call_count + 1;

    *simulation = (tare_simulation){.graph = graph,
                                    .tensors = calloc(graph->tensor_end, sizeof(tare_tensor_state)),
                                    .missing_outputs = calloc(calls, sizeof(uint32_t)),
                                    .due = calloc(calls, sizeof(size_t)),
                                    .loose = calloc(graph->input_count + 1, sizeof(size_t)),
                                    .repeated = calloc(calls, sizeof(bool))};
    return simulation->tensors && simulation->missing_outputs && simulation->due &&
                   simulation->loose && simulation->repeated
               ? TARE_OK
               : tare_fail_memory();
}

void tare_simulation_close(tare_simulation *simulation)
{
    free(simulation->tensors);
    free(simulation->missing_outputs);
    free(simulation->due);
    free(simulation->loose);
    free(simulation->repeated);
}

static uint64_t taken_by(const tare_simulation *s, size_t tensor)
{
    tare_tensor_state state = s->tensors[tensor];

    return state.in_use || (state.holds && !state.is_missing) ? s->graph->tensors[tensor].bytes : 0;
}

static void note_peak(tare_simulation *s, uint64_t passing_bytes)
{
    if (s->level + s->other + passing_bytes <= s->cost.peak_bytes)
        return;
    s->cost.peak_bytes = s->level + s->other + passing_bytes;
    for (size_t i = 1; s->bytes_at_peak && i < s->graph->tensor_end; i++)
        s->bytes_at_peak[i] = taken_by(s, i);
}

/* Adds the operator's inputs to the tensors to let go, of which there are `count`. */
static size_t loosen_inputs(tare_simulation *s, size_t index, size_t count)
{
    const tare_graph_call *call = &s->graph->calls[index];

    for (size_t i = call->first_input; i < call->input_end; i++)
        s->loose[count++] = s->graph->inputs[i];
    return count;
}

/* After a tensor lost a reference, and had taken `before` bytes. */
static size_t settle(tare_simulation *s, size_t tensor, uint64_t before, size_t count)
{
    tare_tensor_state *state = &s->tensors[tensor];
    size_t maker = s->graph->tensors[tensor].maker;

    s->level -= before - taken_by(s, tensor);
    if (!state->is_missing || state->in_use || state->holds)
        return count;
    state->is_missing = false;
    return --s->missing_outputs[maker] ? count : loosen_inputs(s, maker, count);
}

static void let_go(tare_simulation *s, size_t count)
{
    while (count) {
        size_t tensor = s->loose[--count];
        uint64_t before = taken_by(s, tensor);
        s->tensors[tensor].holds--;
        count = settle(s, tensor, before, count);
    }
}

static void hold(tare_simulation *s, size_t tensor)
{
    uint64_t before = taken_by(s, tensor);

    s->tensors[tensor].holds++;
    s->level += taken_by(s, tensor) - before;
}

static void end_use(tare_simulation *s, size_t tensor)
{
    uint64_t before = taken_by(s, tensor);

    s->tensors[tensor].in_use = false;
    let_go(s, settle(s, tensor, before, 0));
}

static void run(tare_simulation *s, size_t index, const bool *drops)
{
    const tare_graph_call *call = &s->graph->calls[index];

    for (size_t i = call->first_output; i < call->output_end; i++) {
        s->tensors[i] = (tare_tensor_state){.in_use = true, .is_missing = drops[i]};
        s->missing_outputs[index] += drops[i];
        s->level += s->graph->tensors[i].bytes;
    }
    for (size_t i = call->first_input; s->missing_outputs[index] && i < call->input_end; i++)
        hold(s, s->graph->inputs[i]);
    /* If it is still held, that is as a copy. */
    if (call->overwrites)
        end_use(s, call->overwrites);
    note_peak(s, call->scratch_bytes);
}

static void repeat(tare_simulation *s, size_t index)
{
    const tare_graph_call *call = &s->graph->calls[index];
    const tare_graph_tensor *old = call->overwrites ? &s->graph->tensors[call->overwrites] : NULL;
    bool in_place = old && old->readers == 1 && !old->is_saved;
    uint64_t passing_bytes = call->scratch_bytes;

    for (size_t i = call->first_output + in_place; i < call->output_end; i++)
        passing_bytes += s->graph->tensors[i].bytes;
    note_peak(s, passing_bytes);
    for (size_t i = call->first_output; i < call->output_end; i++) {
        uint64_t before = taken_by(s, i);
        s->tensors[i].is_missing = false;
        s->level += taken_by(s, i) - before;
    }
    s->missing_outputs[index] = 0;
    let_go(s, loosen_inputs(s, index, 0));
    s->cost.seconds += call->seconds;
    s->cost.repeats++;
}

static size_t add_due(tare_simulation *s, size_t tensor, size_t count)
{
    size_t maker = s->graph->tensors[tensor].maker;

    if (s->tensors[tensor].is_missing && !s->repeated[maker]) {
        s->repeated[maker] = true;
        s->due[count++] = maker;
    }
    return count;
}

static int by_index(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void restore(tare_simulation *s, size_t tensor)
{
    size_t count = add_due(s, tensor, 0);

    for (size_t k = 0; k < count; k++) {
        const tare_graph_call *call = &s->graph->calls[s->due[k]];
        for (size_t i = call->first_input; i < call->input_end; i++)
            count = add_due(s, s->graph->inputs[i], count);
    }
    if (count > 1)
        qsort(s->due, count, sizeof *s->due, by_index);
    for (size_t k = 0; k < count; k++)
        repeat(s, s->due[k]);
}

tare_step_cost tare_simulate(tare_simulation *s, const bool *drops)
{
    const tare_step_graph *graph = s->graph;

    memset(s->tensors, 0, graph->tensor_end * sizeof *s->tensors);
    memset(s->missing_outputs, 0, graph->call_count * sizeof *s->missing_outputs);
    memset(s->repeated, 0, graph->call_count * sizeof *s->repeated);
    s->level = s->other = 0;
    s->cost = (tare_step_cost){0};
    s->events_run += graph->event_count;
    for (size_t i = 0; i < graph->event_count; i++) {
        int kind = graph->events[i].kind;
        size_t subject = graph->events[i].subject;
        if (kind == TARE_EVENT_RUN) {
            run(s, subject, drops);
        } else if (kind == TARE_EVENT_OTHER) {
            s->other = graph->events[i].subject;
            note_peak(s, 0);
        } else if (kind == TARE_EVENT_RESERVE) {
            note_peak(s, s->skips_reserves ? 0 : graph->events[i].subject);
        } else if (kind == TARE_EVENT_FREE) {
            end_use(s, subject);
        } else if (kind == TARE_EVENT_SAVE) {
            s->tensors[subject].saves++;
            hold(s, subject);
        } else if (kind == TARE_EVENT_NEED) {
            restore(s, subject);
        } else if (s->tensors[subject].saves) {
            s->tensors[subject].saves--;
            s->loose[0] = subject;
            let_go(s, 1);
        }
    }
    return s->cost;
}
