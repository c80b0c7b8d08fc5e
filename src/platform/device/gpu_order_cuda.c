/* The order of GPUs from CUDA itself. It is neither loaded nor started here: after cuInit, a
 * process's forked children cannot use it. */
#include <dlfcn.h>
#include <string.h>

#include "core/base/number.h"
#include "platform/device/gpu_order.h"

typedef struct cuda_queries {
    unsigned (*count)(int *count);
    unsigned (*device)(int *device, int ordinal);
    unsigned (*uuid)(unsigned char bytes[16], int device);
} cuda_queries;

static bool bind(void *pointer, void *library, const char *name)
{
    void *address = dlsym(library, name);

    memcpy(pointer, (const void *)&address, sizeof address);
    return address != NULL;
}

/* The bytes do not say whether they are those of a whole GPU or of a MIG instance. */
static bool name_for_nvml(char *out, size_t size, const unsigned char bytes[16])
{
    static const char *const kinds[] = {"GPU", "MIG"};
    tare_nvml_device device;

    for (size_t kind = 0; kind < TARE_COUNT_OF(kinds); kind++) {
        size_t length = tare_format(out, size, "%s", kinds[kind]);
        for (int i = 0; i < 16; i++) {
            bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
            length += tare_format(out + length, size - length, "%s%02x", starts_group ? "-" : "",
                                  bytes[i]);
        }
        if (TARE_NVML(nvmlDeviceGetHandleByUUID, out, &device) == 0)
            return true;
    }
    return false;
}

static bool ask(tare_gpu_order *out, const cuda_queries *cuda)
{
    int count;

    if (cuda->count(&count) != 0 || count < 1 || count > TARE_MAX_GPUS)
        return false;
    *out = (tare_gpu_order){.count = count};
    for (int i = 0; i < count; i++) {
        unsigned char bytes[16];
        int device;
        if (cuda->device(&device, i) != 0 || cuda->uuid(bytes, device) != 0 ||
            !name_for_nvml(out->uuids[i], sizeof out->uuids[i], bytes))
            return false;
    }
    return true;
}

bool tare_ask_cuda_for_order(tare_gpu_order *out)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    cuda_queries cuda;

    if (!library)
        return false;
    bool answered = bind((void *)&cuda.count, library, "cuDeviceGetCount") &&
                    bind((void *)&cuda.device, library, "cuDeviceGet") &&
                    bind((void *)&cuda.uuid, library, "cuDeviceGetUuid_v2") && ask(out, &cuda);
    dlclose(library);
    return answered;
}
