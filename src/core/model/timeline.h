/* Samples of a training job with their times, since where its loop begins is known only later. */
#ifndef TARE_CORE_MODEL_TIMELINE_H
#define TARE_CORE_MODEL_TIMELINE_H

#include <string.h>

#include "core/base/random.h"
#include "core/model/call_tree.h"

typedef enum tare_sample_kind {
    /* Wall time of a process's main thread. */
    TARE_SAMPLE_RUNNABLE = 1, /* on a CPU, or waiting for one */
    TARE_SAMPLE_ASLEEP = 2,
    TARE_WALL_SAMPLES = 3,
    /* CPU time. */
    TARE_SAMPLE_MAIN_THREAD = 4,
    TARE_SAMPLE_OTHER_THREAD = 8,
    TARE_CPU_SAMPLES = 12
} tare_sample_kind;

typedef struct tare_timed_sample {
    double time_s;
    float seconds;
    tare_sample_kind kind;
    int32_t pid;
    uint32_t call, line; /* the line is of the innermost function of the user's, or 0 */
} tare_timed_sample;

/* A zeroed one is empty. */
typedef struct tare_timeline {
    tare_timed_sample *samples;
    size_t count, capacity;
    unsigned halvings;
    tare_random random;

    int trainer;              /* the process whose steps these are, or 0 */
    tare_doubles step_ends_s; /* of the first million */
    size_t steps;
    double last_step_end_s;
    double threads, cores; /* PyTorch's, and those that the process may use */
    bool is_on_gpu;
} tare_timeline;

void tare_timeline_clear(tare_timeline *self);

/* Past a million samples, a random half is dropped and the rest count double. */
tare_status tare_timeline_add(tare_timeline *self, tare_timed_sample sample);
tare_status tare_timeline_add_step(tare_timeline *self, double end_s);

/* Python that is not the standard library's, an installed package's or torch.compile's. */
static inline bool tare_is_users_code(const tare_frame *frame)
{
    return frame->kind == TARE_FRAME_PYTHON && frame->file && !strstr(frame->file, "-packages/") &&
           !strstr(frame->file, "/lib/python3") && !strstr(frame->file, "/lib64/python3") &&
           !strstr(frame->file, "<frozen ") && !strstr(frame->file, "/torchinductor_");
}

#endif
