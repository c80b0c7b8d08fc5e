#include "device/nvml.h"

#include <stdatomic.h>

#include "base/error.h"

static struct {
    TARE_NVML_FUNCTIONS(TARE_POINTER_FIELD)
} nvml;

static const tare_symbol symbols[] = {TARE_NVML_FUNCTIONS(TARE_SYMBOL_ROW)};
static tare_library library = {.file = "libnvidia-ml.so.1",
                               .remedy = "NVML, which comes with the NVIDIA driver, was not found",
                               .symbols = symbols,
                               .symbol_count = TARE_COUNT_OF(symbols),
                               .pointers = &nvml};

static tare_status check(tare_nvml_result result, const char *action)
{
    if (result == 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_UNAVAILABLE, "NVML could not %s: %s (error %u)", action,
                     nvml.nvmlErrorString(result), result);
}

/* NVML counts its users, so two threads that both get here do no harm. */
static tare_status start(void)
{
    static atomic_bool started;

    if (atomic_load(&started))
        return TARE_OK;
    TARE_TRY(tare_library_load(&library));
    TARE_TRY(check(nvml.nvmlInit_v2(), "start"));
    atomic_store(&started, true);
    return TARE_OK;
}

tare_status tare_nvml_find(tare_nvml_device *out, const char *pci_bus_id)
{
    tare_nvml_device device;

    TARE_TRY(start());
    TARE_TRY(check(nvml.nvmlDeviceGetHandleByPciBusId_v2(pci_bus_id, &device), "find the device"));
    *out = device;
    return TARE_OK;
}

tare_status tare_nvml_throttling(const char **cause, tare_nvml_device device)
{
    /* The most telling first. Being idle (0x1) and a chosen clock rate (0x2) are not slowdowns. */
    static const struct {
        unsigned long long bits;
        const char *cause;
    } slowdowns[] = {{0x20 | 0x40, "heat"},
                     {0x80, "its power supply"},
                     {0x4, "its power cap"},
                     {0x8, "its hardware protection"}};
    unsigned long long reasons;

    *cause = NULL;
    TARE_TRY(check(nvml.nvmlDeviceGetCurrentClocksEventReasons(device, &reasons),
                   "tell whether the device is throttled"));
    for (size_t i = 0; !*cause && i < TARE_COUNT_OF(slowdowns); i++) {
        if (reasons & slowdowns[i].bits)
            *cause = slowdowns[i].cause;
    }
    return TARE_OK;
}
