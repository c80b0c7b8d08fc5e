/* What a profile says beyond its functions: of a training loop, and of a GPU. */
#ifndef TARE_CORE_MODEL_DIAGNOSIS_H
#define TARE_CORE_MODEL_DIAGNOSIS_H

#include <tare/stats.h>

#include "core/base/buffer.h"
#include "core/model/call_tree.h"

typedef enum tare_phase {
    TARE_PHASE_DATA,
    TARE_PHASE_FORWARD,
    TARE_PHASE_BACKWARD,
    TARE_PHASE_OPTIMIZER,
    TARE_PHASE_OTHER,
    TARE_PHASES
} tare_phase;

/* The function with the most of some time. */
typedef struct tare_hot_spot {
    const tare_frame *frame; /* or NULL */
    size_t line;
    double share; /* of that time */
} tare_hot_spot;

/* A zeroed one says that there was none. */
typedef struct tare_loop {
    double wall_s; /* from the first step to the last, which the phases add up to; or 0 */
    double phases_s[TARE_PHASES];
    tare_hot_spot spots[TARE_PHASES];
    double startup_s;
    size_t steps;         /* 0 if they were not marked */
    tare_interval step_s; /* once settled */
    bool is_on_gpu;
} tare_loop;

/* Times are summed over the devices, and within one, streams that overlap count once. */
typedef struct tare_gpu_time {
    size_t devices; /* 0 for a profile of the host */
    double span_s, busy_s, idle_s;
    double copy_s, exposed_copy_s;                   /* the second with no kernel running */
    double communication_s, exposed_communication_s; /* the second with no other kernel running */
} tare_gpu_time;

typedef struct tare_profile_advice {
    const char *cause; /* stable; docs/measure/training.md and traces.md list them */
    tare_hot_spot spot;
    double most_gain; /* the share of the time that it could save at most */
    char text[];
} tare_profile_advice;

const char *tare_phase_name(tare_phase phase);
const char *tare_phase_share_metric(tare_phase phase);

/* "augment (train.py:14)", with the name between those quotes. */
void tare_add_hot_spot(tare_buffer *out, tare_hot_spot spot, const char *quote);

/* Ends `text` with the most that could be gained, and empties it. Release the items with free. */
tare_status tare_add_advice(tare_list *advice, const char *cause, tare_hot_spot spot,
                            double most_gain, tare_buffer *text);
/* The most to gain first. */
void tare_sort_advice(tare_list *advice);

#endif
