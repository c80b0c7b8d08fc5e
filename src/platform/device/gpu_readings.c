#include "platform/device/gpu_readings.h"

#include <limits.h>
#include <stdlib.h>

#include "core/base/error.h"

/* `value` is read through a pointer, as the call that gives `result` has to fill it first. */
static tare_status scale(double *out, tare_nvml_result result, const unsigned *value, double unit,
                         const char *action)
{
    TARE_TRY(tare_nvml_check(result, action));
    *out = *value * unit;
    return TARE_OK;
}

static tare_status read_memory(double *out, tare_nvml_device device, tare_gpu_reading reading)
{
    tare_nvml_memory_v2 exact = {.version = TARE_NVML_MEMORY_VERSION};
    tare_nvml_memory memory = {0};

    /* The older call counts the driver's reserve as used. */
    if (TARE_NVML(nvmlDeviceGetMemoryInfo_v2, device, &exact) == 0)
        memory = (tare_nvml_memory){exact.total, exact.free, exact.used};
    else
        TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetMemoryInfo, device, &memory),
                                 "read the GPU's memory"));
    *out = (double)(reading == TARE_GPU_MEMORY_TOTAL  ? memory.total
                    : reading == TARE_GPU_MEMORY_FREE ? memory.free
                                                      : memory.used);
    return TARE_OK;
}

static tare_status read_load(double *out, tare_nvml_device board, bool of_memory)
{
    tare_nvml_utilization percent = {0};

    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetUtilizationRates, board, &percent),
                             "read the GPU's load"));
    *out = (of_memory ? percent.memory : percent.gpu) / 100.0;
    return TARE_OK;
}

static tare_status read_energy(double *out, tare_nvml_device board)
{
    unsigned long long millijoules = 0;

    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetTotalEnergyConsumption, board, &millijoules),
                             "read the GPU's energy"));
    *out = (double)millijoules / 1000;
    return TARE_OK;
}

/* A core does a multiplication and an addition in each cycle, and a line of the bus carries two
 * bits in each cycle of the clock that NVML reports. */
static tare_status derive_peak(double *out, tare_nvml_device device, bool of_memory)
{
    unsigned width = 0, megahertz = 0;

    TARE_TRY(tare_nvml_check(of_memory ? TARE_NVML(nvmlDeviceGetMemoryBusWidth, device, &width)
                                       : TARE_NVML(nvmlDeviceGetNumGpuCores, device, &width),
                             of_memory ? "read the bus's width" : "count the GPU's cores"));
    TARE_TRY(
        tare_nvml_check(TARE_NVML(nvmlDeviceGetMaxClockInfo, device,
                                  of_memory ? TARE_NVML_CLOCK_MEM : TARE_NVML_CLOCK_SM, &megahertz),
                        "read the GPU's top clock"));
    if (width == 0 || megahertz == 0)
        return tare_fail(TARE_ERR_UNAVAILABLE, "NVML does not know this GPU's width or top clock");
    *out = 2e6 * megahertz * width / (of_memory ? CHAR_BIT : 1);
    return TARE_OK;
}

tare_status tare_read_gpu(double *out, tare_nvml_device device, tare_nvml_device board,
                          tare_gpu_reading reading)
{
    unsigned value = 0;

    switch (reading) {
    case TARE_GPU_MEMORY_USED:
    case TARE_GPU_MEMORY_TOTAL:
    case TARE_GPU_MEMORY_FREE:
        return read_memory(out, device, reading);
    case TARE_GPU_LOAD:
    case TARE_GPU_MEMORY_LOAD:
        return read_load(out, board, reading == TARE_GPU_MEMORY_LOAD);
    case TARE_GPU_CLOCK:
        return scale(out, TARE_NVML(nvmlDeviceGetClockInfo, board, TARE_NVML_CLOCK_SM, &value),
                     &value, 1e6, "read the GPU's clock");
    case TARE_GPU_MEMORY_CLOCK:
        return scale(out, TARE_NVML(nvmlDeviceGetClockInfo, board, TARE_NVML_CLOCK_MEM, &value),
                     &value, 1e6, "read the memory's clock");
    case TARE_GPU_POWER:
        return scale(out, TARE_NVML(nvmlDeviceGetPowerUsage, board, &value), &value, 1e-3,
                     "read the GPU's power");
    case TARE_GPU_POWER_LIMIT:
        return scale(out, TARE_NVML(nvmlDeviceGetEnforcedPowerLimit, board, &value), &value, 1e-3,
                     "read the GPU's power limit");
    case TARE_GPU_ENERGY:
        return read_energy(out, board);
    case TARE_GPU_TEMPERATURE:
        return scale(out,
                     TARE_NVML(nvmlDeviceGetTemperature, board, TARE_NVML_TEMPERATURE_GPU, &value),
                     &value, 1, "read the GPU's temperature");
    case TARE_GPU_THROTTLING:
        return tare_nvml_slowdowns(out, board);
    case TARE_GPU_PEAK_FLOPS:
    case TARE_GPU_PEAK_BANDWIDTH:
        if (device != board)
            return tare_fail(TARE_ERR_UNAVAILABLE,
                             "a MIG instance has only part of its GPU's peak");
        return derive_peak(out, device, reading == TARE_GPU_PEAK_BANDWIDTH);
    }
    return tare_fail(TARE_ERR_ARGUMENT, "there is no GPU reading %d", (int)reading);
}

/* Free `*out` even after a failure. Processes come and go between attempts, hence the slack. */
static tare_status list_processes(tare_nvml_process **out, unsigned *count, tare_nvml_device device,
                                  bool of_mps)
{
    tare_nvml_result result = TARE_NVML_ERROR_INSUFFICIENT_SIZE;

    for (int attempt = 0; attempt < 4 && result == TARE_NVML_ERROR_INSUFFICIENT_SIZE; attempt++) {
        *count = 2 * *count + 32;
        free(*out);
        *out = calloc(*count, sizeof **out);
        if (!*out)
            return tare_fail_memory();
        result = of_mps ? TARE_NVML(nvmlDeviceGetMPSComputeRunningProcesses_v2, device, count, *out)
                        : TARE_NVML(nvmlDeviceGetComputeRunningProcesses_v2, device, count, *out);
    }
    return tare_nvml_check(result, "list the GPU's processes");
}

static bool is_among(unsigned pid, const int *pids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if ((unsigned)pids[i] == pid)
            return true;
    }
    return false;
}

/* Adds to `bytes`, which stays NaN while none of the processes is listed. */
static tare_status add_up(double *bytes, tare_nvml_device device, bool of_mps, const int *pids,
                          size_t pid_count)
{
    tare_nvml_process *listed = NULL;
    unsigned count = 0;
    tare_status status = list_processes(&listed, &count, device, of_mps);

    for (unsigned i = 0; status == TARE_OK && i < count; i++) {
        if (!is_among(listed[i].pid, pids, pid_count))
            continue;
        if (listed[i].usedGpuMemory == ULLONG_MAX)
            status =
                tare_fail(TARE_ERR_UNAVAILABLE,
                          "this driver does not tell the GPU memory of each process, as on WSL");
        else
            *bytes = fmax(*bytes, 0) + (double)listed[i].usedGpuMemory;
    }
    free(listed);
    return status;
}

tare_status tare_read_gpu_processes(double *out, tare_nvml_device device, const int *pids,
                                    size_t pid_count)
{
    double bytes = NAN;

    TARE_TRY(add_up(&bytes, device, false, pids, pid_count));
    /* Clients of MPS have a list of their own, which not every device gives. */
    if (isnan(bytes) && add_up(&bytes, device, true, pids, pid_count) == TARE_ERR_MEMORY)
        return TARE_ERR_MEMORY;
    if (isnan(bytes))
        return tare_fail(TARE_ERR_UNAVAILABLE,
                         "NVML does not list the process: it does not use this GPU, or runs in a "
                         "container that hides the host's process ids (try --pid=host)");
    *out = bytes;
    return TARE_OK;
}
