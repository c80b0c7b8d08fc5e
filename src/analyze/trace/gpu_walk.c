/* What each GPU did, and when it had nothing to do. */
#include <stdlib.h>

#include "analyze/trace/trace.h"

/* A launch takes the host some microseconds, and an operator in Python some tens. */
static const int64_t long_gap_ns = 1000000;

/* The time that at least one event covers, of events that come by their starts. */
typedef struct coverage {
    int64_t until_ns;
    double seconds;
} coverage;

static void cover(coverage *self, const tare_traced_event *event, bool counts)
{
    if (!counts || event->end_ns <= self->until_ns)
        return;
    self->seconds += tare_seconds_of(
        event->start_ns > self->until_ns ? event->start_ns : self->until_ns, event->end_ns);
    self->until_ns = event->end_ns;
}

static int by_correlation(const void *a, const void *b)
{
    const tare_launch_call *left = a, *right = b;

    return (left->correlation > right->correlation) - (left->correlation < right->correlation);
}

static const tare_launch_call *launch_of(const tare_trace_analysis *self,
                                         const tare_traced_event *event)
{
    return self->launches
               ? bsearch(&(tare_launch_call){.correlation = event->correlation}, self->launches,
                         self->launch_count, sizeof *self->launches, by_correlation)
               : NULL;
}

/* A gap is the host's doing if the work that ends it was not yet queued when it began. */
static tare_status note_gap(tare_trace_analysis *self, tare_traced_event gap,
                            const tare_launch_call *launch)
{
    if (gap.end_ns <= gap.start_ns || !launch || launch->start_ns < gap.start_ns)
        return TARE_OK;

    bool is_long = gap.end_ns - gap.start_ns >= long_gap_ns;
    *(is_long ? &self->host_wait_s : &self->launch_wait_s) +=
        tare_seconds_of(gap.start_ns, gap.end_ns);
    return is_long ? tare_traced_push(&self->long_gaps, gap) : TARE_OK;
}

/* The start of the step that a GPU's first event is in, or else its own. */
static int64_t start_of_span(const tare_traced_events *steps, const tare_traced_event *first)
{
    size_t begun = tare_traced_until(steps, first->start_ns);

    return begun > 0 && steps->items[begun - 1].end_ns > first->start_ns
               ? steps->items[begun - 1].start_ns
               : first->start_ns;
}

static tare_status walk_gpu(tare_trace_analysis *self, const tare_track *track)
{
    tare_call_tree *tree = &self->profile->tree;
    tare_gpu_time *time = &self->profile->gpu;
    size_t taken[TARE_TRACED_CATEGORIES] = {0};
    tare_event_category category;
    const tare_traced_event *event = tare_track_next(&category, track, taken);
    int64_t start_ns = start_of_span(&self->file.steps, event);
    coverage any = {start_ns}, kernels = any, compute = any, communication = any, copies = any;

    for (; event; event = tare_track_next(&category, track, taken)) {
        const tare_launch_call *launch = launch_of(self, event);
        tare_frame *frame = tare_table_at(&tree->frames, event->frame);
        frame->calls++;
        tare_weigh_traced(self, tare_tree_call(tree, launch ? launch->call : TARE_ROOT_CALL, frame),
                          launch ? launch->start_ns : event->start_ns,
                          tare_seconds_of(event->start_ns, event->end_ns));
        TARE_TRY(note_gap(self, (tare_traced_event){any.until_ns, event->start_ns}, launch));
        cover(&any, event, true);
        cover(&kernels, event, category != TARE_TRACED_COPY);
        cover(&compute, event, category == TARE_TRACED_KERNEL);
        cover(&communication, event, category == TARE_TRACED_COMMUNICATION);
        cover(&copies, event, category == TARE_TRACED_COPY);
    }
    time->span_s += tare_seconds_of(start_ns, any.until_ns);
    time->busy_s += kernels.seconds;
    time->idle_s += fmax(0, tare_seconds_of(start_ns, any.until_ns) - any.seconds);
    time->copy_s += copies.seconds;
    time->exposed_copy_s += fmax(0, any.seconds - kernels.seconds);
    time->communication_s += communication.seconds;
    time->exposed_communication_s += fmax(0, kernels.seconds - compute.seconds);
    return TARE_OK;
}

tare_status tare_walk_gpus(tare_trace_analysis *self)
{
    const tare_track *track;

    if (self->launches)
        qsort(self->launches, self->launch_count, sizeof *self->launches, by_correlation);
    for (size_t i = 0; (track = tare_table_at(&self->file.tracks, i)); i++) {
        if (track->is_gpu)
            TARE_TRY(walk_gpu(self, track));
    }
    return TARE_OK;
}
