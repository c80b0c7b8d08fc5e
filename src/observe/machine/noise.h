/* What would disturb a measurement made now. */
#ifndef TARE_OBSERVE_MACHINE_NOISE_H
#define TARE_OBSERVE_MACHINE_NOISE_H

#include "observe/machine/machine_probe.h"

/* Shares are from 0 to 1, and NaN is unknown. */
typedef struct tare_noise {
    double clock_resolution_s, clock_read_s;
    double jitter, cpu_wait, steal;
    double load_per_cpu;
    double quota_cores, throttled_periods;
    char governor[32]; /* empty if the kernel has none */
    bool boost;
} tare_noise;

/* Of the whole machine, since it started. */
typedef struct tare_cpu_ticks {
    double busy, stolen; /* the first includes the second */
} tare_cpu_ticks;

/* `root` is put before every path: "" outside tests. */
tare_cpu_ticks tare_read_cpu_ticks(const char *root);
double tare_steal_between(tare_cpu_ticks before, tare_cpu_ticks after);

/* Fills in what the kernel knows, and leaves the rest unknown. */
void tare_read_noise(tare_noise *out, const char *root);

/* Times the clock, and equal tasks on the calling thread for `seconds`. */
tare_status tare_measure_noise(tare_noise *out, tare_machine_probe *probe, double seconds);

/* Adds the Point "noise", with a warning and a remedy for each problem. */
tare_status tare_add_noise_point(tare_run *run, const tare_noise *noise);

#endif
