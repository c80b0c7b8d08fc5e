/* The timed path on a device: some calls between two stamps in a stream. One timer serves all the
 * functions of a session, so that they are treated alike. */
#ifndef TARE_MEASURE_RUNNER_DEVICE_TIMER_H
#define TARE_MEASURE_RUNNER_DEVICE_TIMER_H

#include <tare/function.h>

#include "measure/runner/launch_gate.h"

enum {
    TARE_REASON_SIZE = 512
};

typedef struct tare_device_timer {
    tare_clock *clock;
    void *stream;
    tare_stamp begin, end;
    bool cold;
    bool gated; /* batches are held until they are queued */
    tare_launch_gate gate;
    double watchdog_s;
    double idle_drain_s; /* what it takes to wait for a device that has nothing to do */
    /* Empty, unless something that was wanted turned out to be impossible: */
    char why_ungated[TARE_REASON_SIZE], why_throttling_unknown[TARE_REASON_SIZE];
} tare_device_timer;

/* `options` has a device's clock. The timer begins ungated. Close it even after a failure. */
tare_status tare_device_timer_open(tare_device_timer *timer, const tare_measure_options *options);
/* Accepts a zeroed one. */
void tare_device_timer_close(tare_device_timer *timer);

typedef struct tare_device_batch {
    double device_s; /* between the stamps */
    double launch_s; /* that the host spent in the calls */
    double drain_s;  /* that the device then took to finish everything else */
    bool timed_out;  /* the watchdog opened the gate, which voids the times */
} tare_device_batch;

/* Leaves the device idle. TARE_ERR_UNAVAILABLE if it is to be gated and cannot be. */
tare_status tare_device_time_batch(tare_device_batch *out, tare_device_timer *timer,
                                   const tare_function *function, size_t calls);

/* What is slowing the device, or NULL. If that cannot be known, it sets `why_throttling_unknown`.
 */
const char *tare_device_throttling(tare_device_timer *timer);

#endif
