/* The metrics that tare's own measurements produce. */
#include <string.h>

#include "base/error.h"
#include "measure/subject.h"

#define DEF(name, unit, direction, priority, description)                                          \
    {                                                                                              \
        sizeof(tare_metric_def), name, unit, TARE_DIRECTION_##direction, TARE_PRIORITY_##priority, \
            NULL, description                                                                      \
    }

static const tare_metric_def builtins[] = {
    DEF("time", "s", LOWER, PRIMARY, "Mean time of one iteration"),
    DEF("cpu_time", "s", LOWER, SECONDARY, "User and system time, with waited-for children"),
    DEF("user_time", "s", INFO, SECONDARY, "CPU time in the program"),
    DEF("system_time", "s", INFO, SECONDARY, "CPU time in the kernel"),
    DEF("peak_rss_bytes", "B", LOWER, SECONDARY, "Peak resident memory of the largest process"),
    DEF("shell_time", "s", INFO, SECONDARY, "The shell's start-up, which time includes"),
    DEF("first_call_time", "s", INFO, SECONDARY, "The first call, which time leaves out"),
    DEF("harness_time", "s", INFO, SECONDARY, "The harness's cost per call, removed from time"),
    DEF("calls_per_sample", "", INFO, SECONDARY, "Calls timed together as one sample"),
    DEF("preempted_samples", "", INFO, SECONDARY, "Samples whose wait for a CPU was removed"),
    DEF("launch_time", "s", INFO, SECONDARY, "The host's time to queue one call on the device"),
    DEF("flush_bytes", "B", INFO, SECONDARY, "Written before each call, to empty the cache"),
    DEF("throttled_samples", "", INFO, SECONDARY, "Samples taken while the device was slowed"),
    DEF("items_per_second", "items/s", HIGHER, SECONDARY, "Items of one call over time"),
    DEF("bytes_per_second", "B/s", HIGHER, SECONDARY, "Bytes of one call over time"),
    DEF("fetch_time", "s", INFO, SECONDARY, "The part of time spent waiting for the batch"),
    DEF("process_time", "s", INFO, SECONDARY, "The part of time spent processing the batch"),
    DEF("time_p50", "s", INFO, SECONDARY, "Median time of a steady batch"),
    DEF("time_p90", "s", INFO, SECONDARY, "Nine steady batches in ten take at most this"),
    DEF("time_p99", "s", INFO, SECONDARY, "99 steady batches in 100 take at most this"),
    DEF("stalls", "", INFO, SECONDARY, "Steady batches that took over three times the usual"),
    DEF("first_batch_time", "s", INFO, SECONDARY, "The first batch, with start-up and compiling"),
    DEF("warmup_batches", "", INFO, SECONDARY, "Leading batches that time leaves out"),
    DEF("wall_time", "s", INFO, SECONDARY, "The whole pass"),
};

tare_status tare_define_builtin_metric(tare_run *run, const char *name)
{
    for (size_t i = 0; i < TARE_COUNT_OF(builtins); i++) {
        if (strcmp(name, builtins[i].name) == 0 && !tare_run_metric_def(run, name))
            return tare_run_define_metric(run, &builtins[i]);
    }
    return TARE_OK;
}
