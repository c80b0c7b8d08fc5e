/* From a trace's events to a profile. */
#ifndef TARE_ANALYZE_TRACE_TRACE_H
#define TARE_ANALYZE_TRACE_TRACE_H

#include "core/model/profile.h"
#include "data/formats/trace/trace_file.h"

/* A host's call that may have queued work on a GPU. */
typedef struct tare_launch_call {
    int64_t start_ns;
    uint32_t correlation, call;
} tare_launch_call;

typedef struct tare_trace_analysis {
    tare_profile *profile;
    tare_trace_file file;
    tare_launch_call *launches; /* by correlation, once the host has been walked */
    size_t launch_count, launch_capacity;
    /* The outermost stretches of each phase, which is in `frame`. */
    tare_traced_events stretches;
    /* Idle time that ended only when the host launched more: in short gaps, and in the long ones,
     * which are listed. */
    double launch_wait_s, host_wait_s;
    tare_traced_events long_gaps;
    tare_doubles in_long_gaps_s; /* the host's own time meanwhile, by call */
} tare_trace_analysis;

static inline double tare_seconds_of(int64_t from_ns, int64_t to_ns)
{
    return 1e-9 * (double)(to_ns - from_ns);
}

/* host_walk.c. The first nests the host's events, finds the launches and the stretches, and without
 * a GPU weighs the calls. The second sets `in_long_gaps_s`. */
tare_status tare_walk_host(tare_trace_analysis *self);
tare_status tare_walk_host_in_gaps(tare_trace_analysis *self);

/* gpu_walk.c. Weighs the kernels and copies below their launches, and finds the GPU's time. */
tare_status tare_walk_gpus(tare_trace_analysis *self);

/* steps.c */
/* Adds to the profile's weights, and to its frame's time in the step that `at_ns` is in. */
void tare_weigh_traced(tare_trace_analysis *self, uint32_t call, int64_t at_ns, double seconds);
/* TARE_PHASES for an event that tells nothing. */
tare_phase tare_phase_of_event(const tare_frame *frame);
tare_status tare_find_traced_loop(tare_trace_analysis *self);

#endif
