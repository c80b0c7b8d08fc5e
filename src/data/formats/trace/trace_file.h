/* The events of a trace that torch.profiler wrote, at 24 bytes each. An operator may be anywhere in
 * the file from the kernels that it launched, so all are kept. */
#ifndef TARE_DATA_FORMATS_TRACE_TRACE_FILE_H
#define TARE_DATA_FORMATS_TRACE_TRACE_FILE_H

#include "core/model/call_tree.h"

/* The one frame of all steps, whose events add "#" and a number. */
#define TARE_STEP_FRAME "ProfilerStep"

/* Of events that begin and end together, the earlier kind is the outer. */
typedef enum tare_event_category {
    TARE_TRACED_PYTHON,
    TARE_TRACED_ANNOTATION,
    TARE_TRACED_OPERATOR,
    TARE_TRACED_RUNTIME, /* a call of CUDA or HIP */
    TARE_TRACED_KERNEL,
    TARE_TRACED_COMMUNICATION, /* a kernel of NCCL or RCCL */
    TARE_TRACED_COPY,
    TARE_TRACED_CATEGORIES
} tare_event_category;

typedef struct tare_traced_event {
    int64_t start_ns, end_ns;
    uint32_t frame;       /* its index in the tree */
    uint32_t correlation; /* which a launch shares with what it launched; or 0 */
} tare_traced_event;

/* By their starts, and then the longest first. */
typedef struct tare_traced_events {
    tare_traced_event *items;
    size_t count, capacity;
} tare_traced_events;

/* A thread of the host, or a GPU with all of its streams. */
typedef struct tare_track {
    bool is_gpu;
    tare_traced_events of[TARE_TRACED_CATEGORIES];
} tare_track;

typedef struct tare_trace_file {
    tare_table tracks;
    tare_traced_events steps;
} tare_trace_file;

/* Names become frames of `tree`. Clear `out` also after a failure. */
tare_status tare_trace_file_read(tare_trace_file *out, tare_call_tree *tree, const char *path);
void tare_trace_file_clear(tare_trace_file *self);

tare_status tare_traced_push(tare_traced_events *events, tare_traced_event event);
void tare_traced_sort(tare_traced_events *events);
/* How many begin at or before that time. */
size_t tare_traced_until(const tare_traced_events *events, int64_t time_ns);

/* A track's events in order, over all categories. `taken` starts as zeros. NULL at the end. */
const tare_traced_event *tare_track_next(tare_event_category *category, const tare_track *track,
                                         size_t taken[TARE_TRACED_CATEGORIES]);

#endif
