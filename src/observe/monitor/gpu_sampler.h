/* The GPU resources of a sample. */
#ifndef TARE_OBSERVE_MONITOR_GPU_SAMPLER_H
#define TARE_OBSERVE_MONITOR_GPU_SAMPLER_H

#include <tare/gpu.h>

#include "observe/monitor/sample.h"
#include "platform/system/tree.h"

enum {
    TARE_GPU_RESOURCES = TARE_RESOURCE_GPU_THROTTLED - TARE_RESOURCE_GPU_MEMORY + 1
};

typedef struct tare_gpu_sampler {
    tare_gpus *gpus; /* NULL if there are none */
    char reasons[TARE_GPU_RESOURCES][200];
    double last_energy_j, energy_j; /* the counter, and its rise since the opening */
    const char *throttling_cause;   /* the latest, or NULL */
} tare_gpu_sampler;

/* Without GPUs, each sample gets the reason. */
void tare_gpu_sampler_open(tare_gpu_sampler *sampler, const tare_monitor_options *options);
void tare_gpu_sampler_close(tare_gpu_sampler *sampler);

void tare_gpu_sampler_read(tare_sample *sample, tare_gpu_sampler *sampler, const tare_tree *tree);

#endif
