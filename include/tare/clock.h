/* The source of time for a measurement: the host, a device, or your own. See
 * docs/measure/devices.md. */
#ifndef TARE_CLOCK_H
#define TARE_CLOCK_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef struct tare_clock tare_clock;

/* `device` is one of:
 *   "cpu" or NULL          the host
 *   "cuda", "cuda:N"       CUDA events. Without N: the device of `stream`, or else this thread's
 *                          current one, or else the first
 *   "opencl", "opencl:N"   OpenCL markers. Without `stream`, tare makes a queue on device N
 *   "auto"                 "cuda" if the machine has it, and otherwise "cpu"
 * `stream` is the CUstream, cudaStream_t or cl_command_queue to use wherever a later call gives
 * NULL, and must outlive the clock. Without it, CUDA uses its legacy default stream.
 * TARE_ERR_UNAVAILABLE says why the machine has no such device. */
TARE_API tare_status tare_clock_open(tare_clock **out, const char *device, void *stream);

/* A clock that calls `read_ns`, which must never go back. Give it a counter that your code
 * advances, and a measurement becomes exact and instant, which suits tests. Time limits then run
 * on that clock too. `context` is borrowed and must outlive the clock. */
TARE_API tare_status tare_clock_open_custom(tare_clock **out, const char *name,
                                            int64_t (*read_ns)(void *context), void *context);

/* The events of a device that tare has no driver for. `stream` is passed on as it was given.
 * Callbacks return 0, or anything else to fail with TARE_ERR_DEVICE. */
typedef struct tare_event_source {
    size_t size;
    const char *device, *model; /* such as "cuda:0", and the product's name */
    void *context;
    int (*create)(void *context, void **event);
    void (*destroy)(void *context, void *event);
    int (*record)(void *context, void *event, void *stream); /* never waits */
    int (*query)(void *context, void *event, bool *reached); /* never waits */
    int (*wait)(void *context, void *event);                 /* for the whole device if NULL */
    int (*elapsed)(void *context, void *from, void *to, double *seconds);
    /* Optional: the size of its cache, and what queues a write of as many bytes. */
    size_t cache_bytes;
    int (*flush_cache)(void *context, void *stream);
} tare_event_source;

/* The source is copied, but what it points to must outlive the clock. It has no launch gate. */
TARE_API tare_status tare_clock_open_events(tare_clock **out, const tare_event_source *source,
                                            void *stream);

TARE_API void tare_clock_close(tare_clock *clock);

/* What was opened, such as "cpu", "cuda:0" or "opencl"; or the name of a custom clock. */
TARE_API const char *tare_clock_device(const tare_clock *clock);

/* The stream given at opening, or the OpenCL queue that tare made, or NULL. */
TARE_API void *tare_clock_stream(const tare_clock *clock);

TARE_END_DECLS

#endif
