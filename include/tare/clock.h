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
TARE_API void tare_clock_close(tare_clock *clock);

/* What was opened, such as "cpu", "cuda:0" or "opencl"; or the name of a custom clock. */
TARE_API const char *tare_clock_device(const tare_clock *clock);

/* The stream given at opening, or the OpenCL queue that tare made, or NULL. */
TARE_API void *tare_clock_stream(const tare_clock *clock);

TARE_END_DECLS

#endif
