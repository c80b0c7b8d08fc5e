/* Turns a tree, its cgroups and the GPUs into samples and totals. It has no clock and no thread. */
#ifndef TARE_OBSERVE_MONITOR_SAMPLER_H
#define TARE_OBSERVE_MONITOR_SAMPLER_H

#include "observe/monitor/gpu_sampler.h"
#include "observe/monitor/process_log.h"
#include "platform/system/cgroup.h"

typedef struct tare_sampler {
    tare_sample sample; /* the latest */
    double rate_span_s; /* that its rates are over; 0 if they repeat the previous sample's */
    tare_tree tree;
    tare_gpu_sampler gpu;
    double throttled_s, oom_kills; /* since the opening */
    tare_process_log processes;

    bool reads_gpus, reads_each_process;
    double shortest_span_s, rates_at_s, limits_at_s;
    tare_usage rated_usage;
    tare_cgroups groups;
    tare_cpu_quota quota;
    double oom_kills_before;
    double began_s; /* on CLOCK_MONOTONIC, before anything was counted */
} tare_sampler;

/* `root` is put before every path: "" outside tests. Times count from the opening. Close the
 * sampler also after a failure. */
tare_status tare_sampler_open(tare_sampler *sampler, const char *root,
                              const tare_monitor_options *options);
void tare_sampler_close(tare_sampler *sampler);

/* `closing` rereads what is otherwise read once a second. */
tare_status tare_sampler_read(tare_sampler *sampler, double time_s, bool closing);

#endif
