#include "platform/device/gpu_order.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "platform/device/gpu_readings.h"

typedef struct card {
    char uuid[TARE_NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    char instance[TARE_NVML_DEVICE_UUID_V2_BUFFER_SIZE]; /* the first, if it is split by MIG */
    unsigned instance_count;
    uint64_t address; /* on the PCI bus */
    unsigned model;
    double speed; /* 0 if it is unknown or does not matter */
} card;

typedef struct card_list {
    card cards[TARE_MAX_GPUS];
    size_t count;
} card_list;

static void find_instances(card *out, tare_nvml_device board)
{
    unsigned most = 0;
    tare_nvml_device instance;

    out->instance_count = 0;
    if (TARE_NVML(nvmlDeviceGetMaxMigDeviceCount, board, &most) != 0)
        return;
    for (unsigned i = most; i-- > 0;)
        out->instance_count +=
            TARE_NVML(nvmlDeviceGetMigDeviceHandleByIndex, board, i, &instance) == 0 &&
            TARE_NVML(nvmlDeviceGetUUID, instance, out->instance, sizeof out->instance) == 0;
}

/* Of a GPU that MIG splits, CUDA uses an instance. The board's readings are all instances' sums. */
static const char *used_by_cuda(const card *self)
{
    return self->instance_count ? self->instance : self->uuid;
}

static tare_status describe(card *out, tare_nvml_device *device, unsigned index)
{
    tare_nvml_pci pci = {0};

    TARE_TRY(
        tare_nvml_check(TARE_NVML(nvmlDeviceGetHandleByIndex_v2, index, device), "open a GPU"));
    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetUUID, *device, out->uuid, sizeof out->uuid),
                             "identify a GPU"));
    bool on_bus = TARE_NVML(nvmlDeviceGetPciInfo_v3, *device, &pci) == 0;
    out->address = on_bus ? (uint64_t)pci.domain << 16 | pci.bus << 8 | pci.device : index;
    out->model = pci.pciDeviceId;
    out->speed = 0;
    find_instances(out, *device);
    return TARE_OK;
}

static int fastest_then_by_address(const void *first, const void *second)
{
    const card *a = first, *b = second;

    if (a->speed != b->speed)
        return a->speed > b->speed ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* CUDA does not publish how it ranks unlike GPUs, so that order is a guess. */
static tare_status take_inventory(card_list *out, bool *guessed)
{
    const char *rule = getenv("CUDA_DEVICE_ORDER");
    bool by_speed = !rule || strcmp(rule, "PCI_BUS_ID") != 0;
    tare_nvml_device devices[TARE_MAX_GPUS] = {0};
    unsigned count = 0;

    TARE_TRY(tare_nvml_check(TARE_NVML(nvmlDeviceGetCount_v2, &count), "count the GPUs"));
    if (count == 0)
        return tare_fail(TARE_ERR_UNAVAILABLE, "the NVIDIA driver finds no GPU");
    /* One that a cgroup denies us is counted here, but CUDA does not number it. */
    for (unsigned i = 0; i < count && out->count < TARE_MAX_GPUS; i++)
        out->count += describe(&out->cards[out->count], &devices[out->count], i) == TARE_OK;
    if (out->count == 0)
        return TARE_ERR_UNAVAILABLE;

    for (size_t i = 1; by_speed && i < out->count; i++)
        *guessed |= out->cards[i].model != out->cards[0].model;
    for (size_t i = 0; *guessed && i < out->count; i++)
        tare_read_gpu(&out->cards[i].speed, devices[i], devices[i], TARE_GPU_PEAK_FLOPS);
    for (size_t i = 0; i < out->count; i++)
        *guessed |= out->cards[i].instance_count > 1;
    qsort(out->cards, out->count, sizeof *out->cards, fastest_then_by_address);
    return TARE_OK;
}

/* An entry is an index, or the start of exactly one UUID. NULL if it names no GPU. */
static const char *find_card(const card_list *all, const char *entry)
{
    const char *found = NULL;

    if (strncmp(entry, "GPU-", 4) != 0) {
        char *end;
        long index = strtol(entry, &end, 10);
        return end > entry && index >= 0 && (size_t)index < all->count
                   ? used_by_cuda(&all->cards[index])
                   : NULL;
    }
    for (size_t i = 0; i < all->count; i++) {
        if (strncmp(all->cards[i].uuid, entry, strlen(entry)) != 0)
            continue;
        if (found)
            return NULL;
        found = used_by_cuda(&all->cards[i]);
    }
    return found;
}

static const char *find_instance(const char *entry)
{
    tare_nvml_device device;

    return TARE_NVML(nvmlDeviceGetHandleByUUID, entry, &device) == 0 ? entry : NULL;
}

static bool is_listed(const tare_gpu_order *order, const char *uuid)
{
    for (size_t i = 0; i < order->count; i++) {
        if (strcmp(order->uuids[i], uuid) == 0)
            return true;
    }
    return false;
}

static void append(tare_gpu_order *order, const char *uuid)
{
    tare_format(order->uuids[order->count++], sizeof *order->uuids, "%s", uuid);
}

/* As in CUDA, the list ends at the first entry that names nothing, and a repeat voids it. */
static void select_visible(tare_gpu_order *out, const card_list *all, const char *list)
{
    bool by_index = false;

    while (*list && out->count < TARE_MAX_GPUS) {
        char entry[sizeof *out->uuids] = "";
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        if (length < sizeof entry)
            memcpy(entry, list, length);
        list += length + (list[length] == ',');

        const char *uuid =
            strncmp(entry, "MIG-", 4) == 0 ? find_instance(entry) : find_card(all, entry);
        if (!uuid)
            break;
        if (is_listed(out, uuid)) {
            out->count = 0;
            break;
        }
        by_index |= entry[0] != 'G' && entry[0] != 'M';
        append(out, uuid);
    }
    out->guessed &= by_index;
}

tare_status tare_infer_gpu_order(tare_gpu_order *out, const char *visible)
{
    card_list all = {0};

    *out = (tare_gpu_order){0};
    TARE_TRY(take_inventory(&all, &out->guessed));
    if (!visible) {
        for (size_t i = 0; i < all.count; i++)
            append(out, used_by_cuda(&all.cards[i]));
        return TARE_OK;
    }
    select_visible(out, &all, visible);
    if (out->count == 0)
        return tare_fail(TARE_ERR_UNAVAILABLE,
                         "CUDA_VISIBLE_DEVICES='%.200s' selects no GPU of the %zu here", visible,
                         all.count);
    return TARE_OK;
}
