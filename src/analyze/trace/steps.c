/* A trace's steps and phases, from the marks that PyTorch leaves in it. */
#include <stdlib.h>

#include "analyze/trace/trace.h"
#include "data/formats/text.h"

void tare_weigh_traced(tare_trace_analysis *self, uint32_t call, int64_t at_ns, double seconds)
{
    tare_profile *profile = self->profile;
    size_t begun = tare_traced_until(&self->file.steps, at_ns);

    tare_tree_weigh(&profile->tree, &profile->self_s, call, seconds);
    if (!profile->tree.failed && begun > 0 && begun <= TARE_MOST_TRACED_STEPS &&
        at_ns < self->file.steps.items[begun - 1].end_ns)
        tare_tree_weigh(&profile->tree, &profile->tree.calls[call].frame->by_step_s, begun - 1,
                        seconds);
}

tare_phase tare_phase_of_event(const tare_frame *frame)
{
    return tare_starts_with(frame->name, "enumerate(DataLoader)") ? TARE_PHASE_DATA
           : tare_starts_with(frame->name, "Optimizer.")          ? TARE_PHASE_OPTIMIZER
           : tare_starts_with(frame->name, "autograd::engine::")  ? TARE_PHASE_BACKWARD
           : frame->kind == TARE_FRAME_OPERATOR                   ? TARE_PHASE_FORWARD
                                                                  : TARE_PHASES;
}

/* The time between two operators of a pass is the pass's too. Operators between the backward pass
 * and the optimizer, such as clipping, or just before the loader, such as logging, are in none. */
static void add_phases(tare_loop *loop, const tare_traced_events *stretches, int64_t from_ns,
                       int64_t to_ns)
{
    uint32_t previous = TARE_PHASES;

    for (size_t i = 0, end; i < stretches->count; i = end) {
        tare_traced_event joined = stretches->items[i];
        for (end = i + 1;
             end < stretches->count && stretches->items[end].frame == joined.frame &&
             (joined.frame == TARE_PHASE_FORWARD || joined.frame == TARE_PHASE_BACKWARD);
             end++)
            joined.end_ns = stretches->items[end].end_ns;

        uint32_t next = end < stretches->count ? stretches->items[end].frame : TARE_PHASES;
        bool is_stray = joined.frame == TARE_PHASE_FORWARD &&
                        (next == TARE_PHASE_DATA ||
                         (previous == TARE_PHASE_BACKWARD && next == TARE_PHASE_OPTIMIZER));
        from_ns = joined.start_ns > from_ns ? joined.start_ns : from_ns;
        joined.end_ns = joined.end_ns < to_ns ? joined.end_ns : to_ns;
        if (!is_stray && joined.end_ns > from_ns) {
            loop->phases_s[joined.frame] += tare_seconds_of(from_ns, joined.end_ns);
            from_ns = joined.end_ns;
        }
        previous = joined.frame;
    }
}

/* The profiler opens one more step after the last, and closes it at once. */
static size_t count_whole_steps(const tare_traced_events *steps)
{
    const tare_traced_event *last = &steps->items[steps->count - 1];
    double mean_s =
        tare_seconds_of(steps->items->start_ns, last->start_ns) / fmax(1, (double)steps->count - 1);

    return steps->count - (tare_seconds_of(last->start_ns, last->end_ns) < mean_s / 10);
}

tare_status tare_find_traced_loop(tare_trace_analysis *self)
{
    const tare_traced_event *steps = self->file.steps.items;
    tare_loop *loop = &self->profile->loop;
    if (self->file.steps.count == 0)
        return TARE_OK;

    *loop = (tare_loop){.startup_s = NAN,
                        .steps = count_whole_steps(&self->file.steps),
                        .is_on_gpu = self->profile->gpu.devices > 0};
    for (size_t i = 0; i < loop->steps; i++)
        TARE_TRY(tare_doubles_push(&self->profile->steps_s,
                                   tare_seconds_of(steps[i].start_ns, steps[i].end_ns)));
    TARE_TRY(tare_mean_interval(&loop->step_s, self->profile->steps_s.values, loop->steps, 0.95));

    tare_traced_sort(&self->stretches);
    add_phases(loop, &self->stretches, steps->start_ns, steps[loop->steps - 1].end_ns);
    if (loop->phases_s[TARE_PHASE_BACKWARD] == 0)
        return TARE_OK;
    loop->wall_s = tare_seconds_of(steps->start_ns, steps[loop->steps - 1].end_ns);
    loop->phases_s[TARE_PHASE_OTHER] = loop->wall_s;
    for (tare_phase phase = 0; phase < TARE_PHASE_OTHER; phase++)
        loop->phases_s[TARE_PHASE_OTHER] =
            fmax(0, loop->phases_s[TARE_PHASE_OTHER] - loop->phases_s[phase]);
    return TARE_OK;
}
