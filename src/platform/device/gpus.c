#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "platform/device/gpu_order.h"
#include "platform/device/gpu_readings.h"

typedef struct gpu_slot {
    tare_gpu gpu;
    char name[TARE_NVML_DEVICE_NAME_V2_BUFFER_SIZE];
    tare_nvml_device device, board;
    unsigned generation; /* of those two */
} gpu_slot;

struct tare_gpus {
    tare_gpu_order order;
    gpu_slot slots[TARE_MAX_GPUS];
};

/* Finds the GPU by its UUID, which is done again in a forked child. */
static tare_status attach(gpu_slot *self)
{
    if (self->generation == tare_nvml_generation())
        return TARE_OK;
    TARE_TRY(tare_nvml_start());
    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetHandleByUUID, self->gpu.uuid, &self->device),
                             "find the GPU"));
    self->board = self->device;
    if (strncmp(self->gpu.uuid, "MIG-", 4) == 0)
        TARE_TRY(tare_nvml_check(
            TARE_NVML(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, self->device, &self->board),
            "find the GPU of a MIG instance"));
    self->generation = tare_nvml_generation();
    return TARE_OK;
}

static tare_status fill(gpu_slot *self, const char *uuid, bool guessed)
{
    tare_gpu *gpu = &self->gpu;

    *gpu = (tare_gpu){.name = self->name, .uuid = uuid, .index_is_guessed = guessed};
    TARE_TRY(attach(self));
    if (TARE_NVML(nvmlDeviceGetName, self->device, self->name, sizeof self->name) != 0)
        tare_format(self->name, sizeof self->name, "NVIDIA GPU");
    if (TARE_NVML(nvmlDeviceGetCudaComputeCapability, self->board, &gpu->compute_major,
                  &gpu->compute_minor) != 0)
        gpu->compute_major = gpu->compute_minor = 0;
    return TARE_OK;
}

static tare_status find_order(tare_gpu_order *out, const char *visible)
{
    if (visible)
        return tare_infer_gpu_order(out, strcmp(visible, "all") == 0 ? NULL : visible);
    if (tare_ask_cuda_for_order(out))
        return TARE_OK;
    return tare_infer_gpu_order(out, getenv("CUDA_VISIBLE_DEVICES"));
}

tare_status tare_gpus_open(tare_gpus **out, const tare_gpus_options *options)
{
    tare_gpus_options chosen = TARE_GPUS_OPTIONS_INIT;

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_nvml_start());
    tare_gpus *gpus = calloc(1, sizeof *gpus);
    if (!gpus)
        return tare_fail_memory();

    tare_status status = find_order(&gpus->order, chosen.visible_devices);
    for (size_t i = 0; status == TARE_OK && i < gpus->order.count; i++)
        status = fill(&gpus->slots[i], gpus->order.uuids[i], gpus->order.guessed);
    if (status == TARE_OK)
        *out = gpus;
    else
        free(gpus);
    return status;
}

void tare_gpus_close(tare_gpus *gpus)
{
    free(gpus);
}

size_t tare_gpus_count(const tare_gpus *gpus)
{
    return gpus ? gpus->order.count : 0;
}

const tare_gpu *tare_gpus_at(const tare_gpus *gpus, size_t index)
{
    return index < tare_gpus_count(gpus) ? &gpus->slots[index].gpu : NULL;
}

static tare_status prepare_to_read(double *out, tare_gpus *gpus, size_t index)
{
    TARE_REQUIRE(out);
    *out = NAN;
    TARE_REQUIRE(gpus);
    if (index >= gpus->order.count)
        return tare_fail(TARE_ERR_ARGUMENT, "there is no GPU %zu: the last visible one is %zu",
                         index, gpus->order.count - 1);
    return attach(&gpus->slots[index]);
}

tare_status tare_gpus_read(double *out, tare_gpus *gpus, size_t index, tare_gpu_reading reading)
{
    TARE_TRY(prepare_to_read(out, gpus, index));
    return tare_read_gpu(out, gpus->slots[index].device, gpus->slots[index].board, reading);
}

tare_status tare_gpus_read_processes(double *out, tare_gpus *gpus, size_t index, const int *pids,
                                     size_t pid_count)
{
    TARE_TRY(prepare_to_read(out, gpus, index));
    if (pid_count > 0)
        TARE_REQUIRE(pids);
    return tare_read_gpu_processes(out, gpus->slots[index].device, pids, pid_count);
}
