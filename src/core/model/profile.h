#ifndef TARE_CORE_MODEL_PROFILE_H
#define TARE_CORE_MODEL_PROFILE_H

#include <tare/profile.h>

#include "core/model/diagnosis.h"

enum {
    TARE_MOST_TRACED_STEPS = 1000 /* that have their time by frame */
};

typedef struct tare_function_row {
    tare_profiled_function function;
    const tare_frame *frame;
    double operator_s; /* while it was the innermost operator */
} tare_function_row;

struct tare_profile {
    char *name;
    tare_call_tree tree;
    tare_doubles self_s; /* by call */
    double wall_s, cpu_s;
    size_t samples, complete_stacks, processes;
    const char *source; /* such as "perf events" */
    tare_list warnings;
    tare_function_row *rows; /* of the functions that have any time */
    size_t row_count;

    tare_loop loop;
    tare_gpu_time gpu; /* if it has devices, the weights are their time and not the host's */
    tare_list advice;  /* the main cause first */
    /* Of a trace: */
    size_t events;
    tare_doubles steps_s;
};

static inline bool tare_has_diagnosis(const tare_profile *profile)
{
    return profile->loop.wall_s > 0 || profile->loop.steps > 0 || profile->gpu.span_s > 0;
}

tare_status tare_profile_new(tare_profile **out, const char *name);
/* Sets the rows, once the tree and its weights are whole. */
tare_status tare_profile_sum_up(tare_profile *profile);

#endif
