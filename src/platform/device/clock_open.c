/* From a device string to a clock. Apart from clock.c, so that a static program that names no
 * device does not link dlopen. */
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "platform/device/clock.h"

/* X(a) is the device "a" or "a:N", which tare_a_clock_open opens. Its `index` is negative if none
 * was given. After a failure, `*out` is closed here. */
#define DEVICES(X) \
    X(cuda)        \
    X(opencl)
#define DECLARE(name) \
    tare_status tare_##name##_clock_open(tare_clock **out, int index, void *stream);
#define ROW(name) {#name, tare_##name##_clock_open, true},
#define SPELLINGS(name) ", " #name ", " #name ":N"

DEVICES(DECLARE)

typedef struct back_end {
    const char *name;
    tare_status (*open)(tare_clock **out, int index, void *stream);
    bool takes_index;
} back_end;

static tare_status open_host(tare_clock **out, int index, void *stream)
{
    (void)index;
    (void)stream;
    *out = (tare_clock *)&tare_host_clock; /* its functions write nothing to it */
    return TARE_OK;
}

/* Never OpenCL: the queue that tare would make holds none of the program's work. */
static tare_status open_best(tare_clock **out, int index, void *stream)
{
    tare_status status = tare_cuda_clock_open(out, index, stream);

    if (status != TARE_ERR_UNAVAILABLE)
        return status;
    tare_clock_close(*out);
    return open_host(out, index, stream);
}

static const back_end back_ends[] = {{"cpu", open_host}, {"auto", open_best}, DEVICES(ROW)};

static tare_status parse(const back_end **out, int *index, const char *device)
{
    size_t length = strcspn(device, ":");
    const char *number = device[length] ? device + length + 1 : NULL;
    size_t digits = number ? strspn(number, "0123456789") : 0;
    bool has_index = digits >= 1 && digits <= 4 && !number[digits];

    for (*out = back_ends; *out < back_ends + TARE_COUNT_OF(back_ends); ++*out) {
        if (strlen((*out)->name) == length && strncmp((*out)->name, device, length) == 0 &&
            (!number || (has_index && (*out)->takes_index))) {
            *index = number ? (int)strtol(number, NULL, 10) : -1;
            return TARE_OK;
        }
    }
    return tare_fail(TARE_ERR_ARGUMENT,
                     "'%.100s' is not a device: use cpu" DEVICES(SPELLINGS) " or auto", device);
}

tare_status tare_clock_check_device(const char *device)
{
    const back_end *chosen;
    int index;

    return parse(&chosen, &index, device);
}

tare_status tare_clock_open(tare_clock **out, const char *device, void *stream)
{
    const back_end *chosen;
    int index;

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(parse(&chosen, &index, device ? device : "cpu"));

    tare_status status = chosen->open(out, index, stream);
    if (status != TARE_OK) {
        tare_clock_close(*out);
        *out = NULL;
    }
    return status;
}
