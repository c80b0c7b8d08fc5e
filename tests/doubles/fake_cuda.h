/* A test double of the CUDA driver, with two devices. A build with tests leaves it, and one of
 * NVML, in tests/doubles/ as libcuda.so.1 and libnvidia-ml.so.1: put that in LD_LIBRARY_PATH.
 *
 * To queue simulated work, call fake_cuda_queue(stream, nanoseconds). It returns at once, and the
 * work then takes that much real time, after whatever is ahead of it in the stream. From Python:
 *
 *     driver = ctypes.CDLL("libcuda.so.1")
 *     driver.fake_cuda_stream.restype = ctypes.c_void_p
 *     side = driver.fake_cuda_stream(0)  # on device 0; NULL is the default stream
 *     driver.fake_cuda_queue(ctypes.c_void_p(side), ctypes.c_int64(5_000_000))
 *
 * cuLaunchKernel does the same, with the nanoseconds as the kernel's first argument. Streams never
 * wait for each other. Timestamps are computed, not read by a thread, so work that was queued back
 * to back takes exactly its length however busy the machine is.
 *
 * FAKE_CUDA_INIT_ERROR=100 in the environment makes cuInit fail with that code. */
#ifndef TESTS_FAKE_CUDA_H
#define TESTS_FAKE_CUDA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FAKE_CUDA_DEVICES = 2
};

/* It lasts until the process ends. */
void *fake_cuda_stream(int device);
/* One whose context is not the primary one, so it takes only events that were made there. */
void *fake_cuda_green_stream(int device);
/* A default stream is that of the current device, or of device 0. */
void fake_cuda_queue(void *stream, int64_t duration_ns);
/* Work that takes `cold_ns` if the L2 was overwritten since the last such work. */
void fake_cuda_queue_cached(void *stream, int64_t warm_ns, int64_t cold_ns);
/* Nothing queued from now on runs until it is resumed, which lets a test prove "never waits". */
void fake_cuda_pause(void *stream);
void fake_cuda_resume(void *stream);
/* Begins or ends a graph capture. False if some call has ruined the capture. */
bool fake_cuda_capture(void *stream, bool capturing);

/* A test may read and set these while no other thread is in the driver. */
typedef struct fake_cuda_state {
    int l2_bytes;
    int64_t memset_ns;   /* the time of a memset */
    unsigned fault;      /* what calls on streams and events return, such as 700 */
    unsigned gate_error; /* what cuStreamWaitValue32 returns, such as 801 */
    long event_limit;    /* of live events */
    long live_events, live_allocations, context_users;
    long device_waits, event_waits, memsets, holds;
    size_t memset_bytes; /* of the latest */
} fake_cuda_state;

extern fake_cuda_state fake_cuda;

/* In the double of NVML: its mask of reasons for each device, and what reading one returns. */
extern unsigned long long fake_nvml_reasons[FAKE_CUDA_DEVICES];
extern unsigned fake_nvml_error;

#endif
