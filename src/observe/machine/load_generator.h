/* Threads that generate load and count their work while the caller samples the counters. Rates
 * cover all threads over one window, so threads that shared a CPU do not add up. */
#ifndef TARE_OBSERVE_MACHINE_LOAD_GENERATOR_H
#define TARE_OBSERVE_MACHINE_LOAD_GENERATOR_H

#include "core/base/array.h"
#include "observe/machine/machine_probe.h"

typedef struct tare_task {
    const char *name;
    size_t threads;
    size_t bytes_each; /* to read over and over; 0 to do arithmetic instead */
    double seconds;
} tare_task;

typedef struct tare_rates {
    tare_doubles windows; /* FLOP or bytes per second, in order */
    double best;
    double cpu_share; /* of their time that the threads had a CPU */
} tare_rates;

/* Free out->windows.values, even after a failure. */
tare_status tare_measure_rates(tare_rates *out, tare_machine_probe *probe, const tare_task *task);

#endif
