#include "platform/device/nvml.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tare/gpu.h>

#include "core/base/error.h"

tare_nvml_functions tare_nvml;

static const tare_symbol symbols[] = {TARE_NVML_FUNCTIONS(TARE_SYMBOL_ROW)};
static tare_library library = {.file = "libnvidia-ml.so.1",
                               .remedy = "NVML, which comes with the NVIDIA driver, was not found",
                               .symbols = symbols,
                               .symbol_count = TARE_COUNT_OF(symbols),
                               .pointers = &tare_nvml};

static atomic_bool started;
static atomic_int calls_under_way;
/* Written only in a new child, which has one thread. */
static unsigned generation = 1;
static bool forked_during_call;

/* A thread that was inside NVML does not exist in the child, and would hold its locks for ever.
 * Making fork wait instead would hang the program whenever a faulty GPU hangs NVML. */
static void forget_parent(void)
{
    forked_during_call = atomic_load(&calls_under_way) > 0;
    atomic_store(&started, false);
    generation++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

unsigned tare_nvml_generation(void)
{
    return generation;
}

void tare_nvml_enter(void)
{
    atomic_fetch_add(&calls_under_way, 1);
}

tare_nvml_result tare_nvml_leave(tare_nvml_result result)
{
    atomic_fetch_sub(&calls_under_way, 1);
    return result;
}

static const char *remedy_for(tare_nvml_result result)
{
    switch (result) {
    case TARE_NVML_ERROR_NO_PERMISSION:
        return ". Under MIG, name the instance in CUDA_VISIBLE_DEVICES";
    case TARE_NVML_ERROR_DRIVER_NOT_LOADED:
        return ". Check nvidia-smi, and that libnvidia-ml.so.1 is not the toolkit's stub";
    case TARE_NVML_ERROR_FUNCTION_NOT_FOUND:
        return ". Install a later driver";
    case TARE_NVML_ERROR_LIB_RM_VERSION_MISMATCH:
        return ". Reboot, or reinstall the driver";
    default:
        return "";
    }
}

tare_status tare_nvml_check(tare_nvml_result result, const char *action)
{
    if (result == 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_UNAVAILABLE, "NVML could not %s: %s (error %u)%s", action,
                     tare_nvml.nvmlErrorString(result), result, remedy_for(result));
}

static tare_status initialise(void)
{
    TARE_TRY(tare_library_load(&library));
    return tare_nvml_check(tare_nvml.nvmlInit_v2(), "start");
}

/* NVML counts its users, so two threads that both get here do no harm. */
tare_status tare_nvml_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (atomic_load(&started))
        return TARE_OK;
    if (forked_during_call)
        return tare_fail(TARE_ERR_UNAVAILABLE,
                         "this process was forked while another thread was inside NVML, so it "
                         "cannot use NVML. Start workers by spawning");
    pthread_once(&once, watch_forks);
    tare_nvml_enter();
    tare_status status = initialise();
    tare_nvml_leave(0);
    if (status == TARE_OK)
        atomic_store(&started, true);
    return status;
}

tare_status tare_nvml_find(tare_nvml_device *out, const char *pci_bus_id)
{
    tare_nvml_device device = NULL;

    TARE_TRY(tare_nvml_start());
    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetHandleByPciBusId_v2, pci_bus_id, &device),
                             "find the device"));
    *out = device;
    return TARE_OK;
}

/* The most informative first. Being idle (0x1) and a chosen clock rate (0x2) are not slowdowns. */
static const struct {
    unsigned bits;
    const char *cause;
} slowdowns[] = {{TARE_NVML_SOFTWARE_THERMAL | TARE_NVML_HARDWARE_THERMAL, "heat"},
                 {TARE_NVML_POWER_BRAKE, "its power supply"},
                 {TARE_NVML_POWER_CAP, "its power cap"},
                 {TARE_NVML_HARDWARE_SLOWDOWN, "its hardware protection"}};

tare_status tare_nvml_slowdowns(double *out, tare_nvml_device device)
{
    unsigned long long reasons = 0, kept = 0;

    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetCurrentClocksEventReasons, device, &reasons),
                             "tell whether the device is throttled"));
    for (size_t i = 0; i < TARE_COUNT_OF(slowdowns); i++)
        kept |= reasons & slowdowns[i].bits;
    *out = (double)kept;
    return TARE_OK;
}

const char *tare_gpu_throttling_cause(double reading)
{
    unsigned reasons = reading > 0 && reading <= UINT32_MAX ? (unsigned)reading : 0;

    for (size_t i = 0; i < TARE_COUNT_OF(slowdowns); i++) {
        if (reasons & slowdowns[i].bits)
            return slowdowns[i].cause;
    }
    return NULL;
}

tare_status tare_nvml_throttling(const char **cause, tare_nvml_device device)
{
    double reading = NAN;
    tare_status status = tare_nvml_slowdowns(&reading, device);

    *cause = tare_gpu_throttling_cause(reading);
    return status;
}
