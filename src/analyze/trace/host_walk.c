/* The host's events, nested by their times. */
#include <stdlib.h>

#include "analyze/trace/trace.h"

enum {
    MOST_DEPTH = 1024 /* deeper events count for their callers */
};

typedef struct open_event {
    int64_t end_ns;
    uint32_t call;
    bool is_python, is_in_phase;
} open_event;

typedef struct host_walk {
    tare_trace_analysis *analysis;
    bool is_for_gaps;
    int64_t now_ns;
    open_event open[MOST_DEPTH];
    size_t depth;
} host_walk;

static void weigh_in_gaps(tare_trace_analysis *self, uint32_t call, int64_t from_ns, int64_t to_ns)
{
    const tare_traced_event *gaps = self->long_gaps.items;

    for (size_t i = tare_traced_until(&self->long_gaps, to_ns); i-- && gaps[i].end_ns > from_ns;)
        tare_tree_weigh(&self->profile->tree, &self->in_long_gaps_s, call,
                        tare_seconds_of(from_ns > gaps[i].start_ns ? from_ns : gaps[i].start_ns,
                                        to_ns < gaps[i].end_ns ? to_ns : gaps[i].end_ns));
}

/* The time until then is the innermost open event's own. */
static void advance(host_walk *self, int64_t to_ns)
{
    if (to_ns <= self->now_ns)
        return;
    if (self->depth > 0 && self->is_for_gaps)
        weigh_in_gaps(self->analysis, self->open[self->depth - 1].call, self->now_ns, to_ns);
    else if (self->depth > 0 && self->analysis->profile->gpu.devices == 0)
        tare_weigh_traced(self->analysis, self->open[self->depth - 1].call, self->now_ns,
                          tare_seconds_of(self->now_ns, to_ns));
    self->now_ns = to_ns;
}

/* An annotation begins within the Python function that opens it, and outlasts that. A Python
 * function that closes one is cut short in the same way. */
static void close_before(host_walk *self, const tare_traced_event *event, bool is_python)
{
    for (; self->depth > 0; self->depth--) {
        const open_event *top = &self->open[self->depth - 1];
        bool has_ended = top->end_ns < event->start_ns ||
                         (top->end_ns == event->start_ns && top->end_ns < event->end_ns);
        if (!has_ended && !(top->is_python && !is_python && top->end_ns < event->end_ns))
            break;
        advance(self, has_ended ? top->end_ns : event->start_ns);
    }
}

static tare_status note_launch(tare_trace_analysis *self, const tare_traced_event *event,
                               uint32_t caller)
{
    TARE_TRY(tare_reserve(&self->launches, &self->launch_capacity, self->launch_count + 1,
                          sizeof *self->launches));
    self->launches[self->launch_count++] =
        (tare_launch_call){event->start_ns, event->correlation, caller};
    return TARE_OK;
}

/* Close ones are joined at once, which only saves memory. */
static tare_status note_stretch(tare_traced_events *stretches, tare_traced_event stretch)
{
    static const int64_t close_ns = 100000;
    tare_traced_event *last = stretches->count ? &stretches->items[stretches->count - 1] : NULL;

    if (!last || last->frame != stretch.frame || stretch.start_ns < last->end_ns ||
        stretch.start_ns - last->end_ns > close_ns)
        return tare_traced_push(stretches, stretch);
    last->end_ns = stretch.end_ns;
    return TARE_OK;
}

static tare_status open_next(host_walk *self, const tare_traced_event *event,
                             tare_event_category category)
{
    tare_trace_analysis *analysis = self->analysis;
    tare_call_tree *tree = &analysis->profile->tree;
    tare_frame *frame = tare_table_at(&tree->frames, event->frame);
    open_event outer = self->depth ? self->open[self->depth - 1] : (open_event){INT64_MAX};
    tare_phase phase = outer.is_in_phase ? TARE_PHASES : tare_phase_of_event(frame);

    if (self->depth < MOST_DEPTH)
        self->open[self->depth++] =
            (open_event){event->end_ns < outer.end_ns ? event->end_ns : outer.end_ns,
                         tare_tree_call(tree, outer.call, frame), category == TARE_TRACED_PYTHON,
                         outer.is_in_phase || phase != TARE_PHASES};
    if (self->is_for_gaps)
        return TARE_OK;
    frame->calls++;
    if (phase != TARE_PHASES)
        TARE_TRY(note_stretch(&analysis->stretches,
                              (tare_traced_event){event->start_ns, event->end_ns, phase}));
    return category == TARE_TRACED_RUNTIME && event->correlation
               ? note_launch(analysis, event, outer.call)
               : TARE_OK;
}

static tare_status walk(tare_trace_analysis *analysis, bool is_for_gaps)
{
    const tare_track *track;

    for (size_t i = 0; (track = tare_table_at(&analysis->file.tracks, i)); i++) {
        host_walk self = {analysis, is_for_gaps, INT64_MIN};
        size_t taken[TARE_TRACED_CATEGORIES] = {0};
        tare_event_category category;
        const tare_traced_event *event;
        while (!track->is_gpu && (event = tare_track_next(&category, track, taken))) {
            close_before(&self, event, category == TARE_TRACED_PYTHON);
            advance(&self, event->start_ns);
            TARE_TRY(open_next(&self, event, category));
        }
        close_before(&self, &(tare_traced_event){INT64_MAX, INT64_MAX}, false);
    }
    return TARE_OK;
}

tare_status tare_walk_host(tare_trace_analysis *self)
{
    return walk(self, false);
}

tare_status tare_walk_host_in_gaps(tare_trace_analysis *self)
{
    tare_traced_sort(&self->long_gaps);
    return walk(self, true);
}
