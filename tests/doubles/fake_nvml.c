/* It has only the older name for the reasons, as drivers before CUDA 12.2 do. Like the real one,
 * it is not to be trusted in a forked child until started again. */
#include "fake_nvml.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "platform/device/nvml.h"

#define GIB (1ULL << 30)

enum {
    UNINITIALIZED = 1,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    VERSION_MISMATCH = 25,
    MIG = FAKE_CUDA_DEVICES,
    RESERVED_BYTES = 500 << 20
};

struct nvmlDevice_st {
    int board;
    const char *uuid;
};

fake_nvml_gpu fake_nvml_gpus[FAKE_CUDA_DEVICES];
unsigned long long fake_nvml_reasons[FAKE_CUDA_DEVICES];
unsigned fake_nvml_error;

static struct nvmlDevice_st handles[] = {
    {0, FAKE_NVML_UUID_0}, {1, FAKE_NVML_UUID_1}, {1, FAKE_NVML_UUID_MIG}};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char failing[256];
static _Atomic pid_t started_in;

void fake_nvml_fail(const char *failures)
{
    pthread_mutex_lock(&lock);
    snprintf(failing, sizeof failing, "%s", failures ? failures : "");
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) void fake_nvml_reset(void)
{
    fake_nvml_fail(getenv("FAKE_NVML_FAIL"));
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < FAKE_CUDA_DEVICES; i++) {
        fake_nvml_gpus[i] = (fake_nvml_gpu){.total_bytes = 80 * GIB,
                                            .used_bytes = (i + 1) * GIB,
                                            .load_percent = 50 + i,
                                            .megahertz = 1400 + i,
                                            .milliwatts = 1000 * (200 + i),
                                            .celsius = 60 + i,
                                            .cores = 6912,
                                            .compute_major = 8};
        fake_nvml_reasons[i] = 0;
    }
    pthread_mutex_unlock(&lock);
}

void fake_nvml_set_used(int device, unsigned long long bytes)
{
    pthread_mutex_lock(&lock);
    fake_nvml_gpus[device].used_bytes = bytes;
    pthread_mutex_unlock(&lock);
}

static void list_process(fake_nvml_gpu *gpu, unsigned pid, unsigned long long bytes)
{
    unsigned at = 0;

    while (at < gpu->process_count && gpu->processes[at].pid != pid)
        at++;
    if (at == FAKE_NVML_PROCESSES)
        return;
    gpu->process_count += at == gpu->process_count;
    gpu->used_bytes += bytes - gpu->processes[at].bytes;
    gpu->processes[at].pid = pid;
    gpu->processes[at].bytes = bytes;
}

void fake_nvml_set_process(int device, unsigned pid, unsigned long long bytes)
{
    pthread_mutex_lock(&lock);
    list_process(&fake_nvml_gpus[device], pid, bytes);
    pthread_mutex_unlock(&lock);
}

static unsigned injected_error(const char *function)
{
    char list[sizeof failing], *rest;

    pthread_mutex_lock(&lock);
    memcpy(list, failing, sizeof list);
    pthread_mutex_unlock(&lock);
    for (char *part = strtok_r(list, ":", &rest); part; part = strtok_r(NULL, ":", &rest)) {
        const char *code = strtok_r(NULL, ",", &rest);
        if (code && strstr(function, part))
            return (unsigned)strtoul(code, NULL, 10);
    }
    return 0;
}

static unsigned error_of(const char *function)
{
    return started_in == getpid() ? injected_error(function) : UNINITIALIZED;
}

static fake_nvml_gpu snapshot(tare_nvml_device device)
{
    pthread_mutex_lock(&lock);
    fake_nvml_gpu gpu = fake_nvml_gpus[device->board];
    pthread_mutex_unlock(&lock);
    if (device == &handles[MIG]) {
        gpu.split = false;
        gpu.total_bytes = 10 * GIB;
        gpu.used_bytes = GIB / 4;
    }
    return gpu;
}

/* Ends a function, whose outputs hold nothing of use after a failure. */
#define ANSWER(out, value)                   \
    do {                                     \
        unsigned error = error_of(__func__); \
        if (error == 0)                      \
            *(out) = (value);                \
        return error;                        \
    } while (0)

unsigned nvmlInit_v2(void)
{
    unsigned error = injected_error(__func__);

    if (error == 0)
        started_in = getpid();
    return error;
}

const char *nvmlErrorString(unsigned result)
{
    static const char *const texts[] = {[3] = "Not Supported",
                                        [4] = "Insufficient Permissions",
                                        [9] = "Driver Not Loaded",
                                        [15] = "GPU is lost"};
    return result < sizeof texts / sizeof *texts && texts[result] ? texts[result] : "Unknown Error";
}

unsigned nvmlDeviceGetCount_v2(unsigned *count)
{
    ANSWER(count, FAKE_CUDA_DEVICES);
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned index, tare_nvml_device *device)
{
    if (index >= FAKE_CUDA_DEVICES)
        return INVALID_ARGUMENT;
    unsigned board = FAKE_CUDA_DEVICES - 1 - index;
    ANSWER(device, &handles[board]);
}

unsigned nvmlDeviceGetHandleByUUID(const char *uuid, tare_nvml_device *device)
{
    for (int i = 0; i <= MIG; i++) {
        if (strcmp(uuid, handles[i].uuid) == 0)
            ANSWER(device, &handles[i]);
    }
    return NOT_FOUND;
}

unsigned nvmlDeviceGetHandleByPciBusId_v2(const char *id, tare_nvml_device *device)
{
    const char *colon = strchr(id, ':');
    unsigned long bus = colon ? strtoul(colon + 1, NULL, 16) : FAKE_CUDA_DEVICES;

    if (bus >= FAKE_CUDA_DEVICES)
        return NOT_FOUND;
    ANSWER(device, &handles[bus]);
}

unsigned nvmlDeviceGetDeviceHandleFromMigDeviceHandle(tare_nvml_device device,
                                                      tare_nvml_device *board)
{
    if (device != &handles[MIG])
        return INVALID_ARGUMENT;
    ANSWER(board, &handles[device->board]);
}

unsigned nvmlDeviceGetMaxMigDeviceCount(tare_nvml_device device, unsigned *count)
{
    (void)device;
    ANSWER(count, 7);
}

/* Indices need not be contiguous. */
unsigned nvmlDeviceGetMigDeviceHandleByIndex(tare_nvml_device device, unsigned index,
                                             tare_nvml_device *instance)
{
    if (!snapshot(device).split || index != 2)
        return NOT_FOUND;
    ANSWER(instance, &handles[MIG]);
}

unsigned nvmlDeviceGetUUID(tare_nvml_device device, char *uuid, unsigned size)
{
    snprintf(uuid, size, "%s", device->uuid);
    return error_of(__func__);
}

unsigned nvmlDeviceGetName(tare_nvml_device device, char *name, unsigned size)
{
    snprintf(name, size, "Test double %d%s", device->board, device == &handles[MIG] ? " MIG" : "");
    return error_of(__func__);
}

unsigned nvmlDeviceGetPciInfo_v3(tare_nvml_device device, tare_nvml_pci *pci)
{
    ANSWER(pci, ((tare_nvml_pci){.bus = device->board, .pciDeviceId = snapshot(device).model}));
}

unsigned nvmlDeviceGetCudaComputeCapability(tare_nvml_device device, int *major, int *minor)
{
    *minor = snapshot(device).compute_minor;
    ANSWER(major, snapshot(device).compute_major);
}

unsigned nvmlDeviceGetNumGpuCores(tare_nvml_device device, unsigned *cores)
{
    ANSWER(cores, snapshot(device).cores);
}

unsigned nvmlDeviceGetMemoryBusWidth(tare_nvml_device device, unsigned *bits)
{
    (void)device;
    ANSWER(bits, 5120);
}

unsigned nvmlDeviceGetMaxClockInfo(tare_nvml_device device, unsigned kind, unsigned *megahertz)
{
    (void)device;
    ANSWER(megahertz, kind == TARE_NVML_CLOCK_MEM ? 1593 : 1410);
}

unsigned nvmlDeviceGetMemoryInfo(tare_nvml_device device, tare_nvml_memory *memory)
{
    fake_nvml_gpu gpu = snapshot(device);
    unsigned long long used = gpu.used_bytes + RESERVED_BYTES;

    if (gpu.split)
        return NO_PERMISSION;
    ANSWER(memory, ((tare_nvml_memory){gpu.total_bytes, gpu.total_bytes - used, used}));
}

unsigned nvmlDeviceGetMemoryInfo_v2(tare_nvml_device device, tare_nvml_memory_v2 *memory)
{
    fake_nvml_gpu gpu = snapshot(device);

    if (memory->version != 0x02000028)
        return VERSION_MISMATCH;
    if (gpu.split)
        return NO_PERMISSION;
    ANSWER(memory, ((tare_nvml_memory_v2){memory->version, gpu.total_bytes, RESERVED_BYTES,
                                          gpu.total_bytes - gpu.used_bytes - RESERVED_BYTES,
                                          gpu.used_bytes}));
}

unsigned nvmlDeviceGetUtilizationRates(tare_nvml_device device, tare_nvml_utilization *percent)
{
    ANSWER(percent, ((tare_nvml_utilization){snapshot(device).load_percent, 20}));
}

unsigned nvmlDeviceGetClockInfo(tare_nvml_device device, unsigned kind, unsigned *megahertz)
{
    ANSWER(megahertz, kind == TARE_NVML_CLOCK_MEM ? 1593 : snapshot(device).megahertz);
}

unsigned nvmlDeviceGetPowerUsage(tare_nvml_device device, unsigned *milliwatts)
{
    if (device == &handles[MIG])
        return NOT_SUPPORTED;
    ANSWER(milliwatts, snapshot(device).milliwatts);
}

unsigned nvmlDeviceGetEnforcedPowerLimit(tare_nvml_device device, unsigned *milliwatts)
{
    (void)device;
    ANSWER(milliwatts, 400000);
}

unsigned nvmlDeviceGetTotalEnergyConsumption(tare_nvml_device device,
                                             unsigned long long *millijoules)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    unsigned long long milliseconds = now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
    ANSWER(millijoules, milliseconds * snapshot(device).milliwatts / 1000);
}

unsigned nvmlDeviceGetTemperature(tare_nvml_device device, unsigned sensor, unsigned *celsius)
{
    if (sensor != 0)
        return INVALID_ARGUMENT;
    ANSWER(celsius, snapshot(device).celsius);
}

unsigned nvmlDeviceGetCurrentClocksThrottleReasons(tare_nvml_device device,
                                                   unsigned long long *reasons)
{
    if (fake_nvml_error)
        return fake_nvml_error;
    ANSWER(reasons, fake_nvml_reasons[device->board]);
}

static unsigned list_processes(tare_nvml_device device, bool of_mps, unsigned *count,
                               tare_nvml_process *processes)
{
    fake_nvml_gpu gpu = snapshot(device);
    unsigned room = *count;

    *count = gpu.mps == of_mps ? gpu.process_count : 0;
    if (room < *count)
        return TARE_NVML_ERROR_INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < *count; i++)
        processes[i] = (tare_nvml_process){gpu.processes[i].pid, gpu.processes[i].bytes, ~0U, ~0U};
    return error_of("RunningProcesses");
}

unsigned nvmlDeviceGetComputeRunningProcesses_v2(tare_nvml_device device, unsigned *count,
                                                 tare_nvml_process *processes)
{
    return list_processes(device, false, count, processes);
}

unsigned nvmlDeviceGetMPSComputeRunningProcesses_v2(tare_nvml_device device, unsigned *count,
                                                    tare_nvml_process *processes)
{
    return list_processes(device, true, count, processes);
}
