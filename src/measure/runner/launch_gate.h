/* Holds a stream while a sample is queued, so that the device then runs it without gaps. Work that
 * waits for the device would never return, so a watchdog thread opens a gate that stays closed. */
#ifndef TARE_MEASURE_RUNNER_LAUNCH_GATE_H
#define TARE_MEASURE_RUNNER_LAUNCH_GATE_H

#include <pthread.h>

#include "platform/device/clock.h"

typedef struct tare_launch_gate {
    tare_clock *clock; /* NULL unless it was started */
    int64_t limit_ns;
    pthread_t watchdog;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    bool closed, ending;
    int64_t closed_at_ns;
} tare_launch_gate;

/* The gate must not move until it is ended. Ending accepts a zeroed one. */
tare_status tare_launch_gate_start(tare_launch_gate *gate, tare_clock *clock, double limit_s);
void tare_launch_gate_end(tare_launch_gate *gate);

/* After success, open it before any wait, on every path. */
tare_status tare_launch_gate_close(tare_launch_gate *gate, void *stream);
/* False if the watchdog opened it first. */
bool tare_launch_gate_open(tare_launch_gate *gate);

#endif
