/* Sampling what a process tree uses: CPU, memory, I/O, its cgroup's limits and GPUs.
 *
 * Any thread may read a monitor or sample it at any time, and its callback may read it. Start,
 * stop and close it from one thread at a time, and never from the callback. In the child of a
 * fork, stopping and closing do nothing and every other call fails. */
#ifndef TARE_MONITOR_H
#define TARE_MONITOR_H

#include <tare/resources.h>

TARE_BEGIN_DECLS

typedef struct tare_monitor tare_monitor;

typedef enum tare_scope {
    TARE_SCOPE_TREE = 0, /* the process and its descendants, also once they are orphans */
    TARE_SCOPE_PROCESS = 1,
    /* The tree without its root. If the root is a subreaper (prctl(2)), not even an orphan that
     * lives between two samples escapes. */
    TARE_SCOPE_DESCENDANTS = 2,
    /* Only the CPU and memory of the one process, at a fraction of the cost. */
    TARE_SCOPE_MINIMAL = 3
} tare_scope;

/* `values` is indexed by tare_resource. `time_s` counts from the opening of the monitor. Calls
 * never overlap, and the next sample waits for this one: hand slow work to another thread. */
typedef void tare_sample_callback(void *context, double time_s, const double *values);

typedef struct tare_monitor_options {
    size_t size;
    int pid; /* default this process, whose high-water mark (ru_maxrss) is then reset */
    tare_scope scope;
    bool since_launch;  /* also count what the processes used before the monitor opened */
    double interval_s;  /* 0.001 to 86400; default 0.1 */
    size_t max_samples; /* kept for the series: 16 to 2^24; default 4096 */
    bool gpus;          /* also read the GPUs that the process's CUDA_VISIBLE_DEVICES shows */
    const char *visible_devices; /* in place of that variable */
    tare_sample_callback *on_sample;
    void *context;
    /* Also follow each process's CPU time and memory, and the threads' waits for a CPU. */
    bool each_process;
} tare_monitor_options;
#define TARE_MONITOR_OPTIONS_INIT                                                               \
    {                                                                                           \
        sizeof(tare_monitor_options), 0, TARE_SCOPE_TREE, false, 0, 0, false, NULL, NULL, NULL, \
            false                                                                               \
    }

/* Totals and peaks count from here. Gives TARE_ERR_NOT_FOUND if there is no such process. */
TARE_API tare_status tare_monitor_open(tare_monitor **out, const tare_monitor_options *options);
TARE_API void tare_monitor_close(tare_monitor *monitor);

/* Takes one sample on the calling thread. Once every process has ended, the totals are brought up
 * to date and nothing is recorded. */
TARE_API tare_status tare_monitor_sample(tare_monitor *monitor);

/* Takes a sample, and starts a thread that takes one at each multiple of the interval. */
TARE_API tare_status tare_monitor_start(tare_monitor *monitor);

/* Ends the thread, if any, and takes the closing sample. After that the results stand still.
 * Returns the first failure of any of the thread's samples. */
TARE_API tare_status tare_monitor_stop(tare_monitor *monitor);

/* Gives a GPU resource from another source. Later samples carry it, until it is given again. */
TARE_API tare_status tare_monitor_supply(tare_monitor *monitor, tare_resource resource,
                                         double value);

/* What wait4(2) said of a command that was watched `since_launch`. NaN is unknown. */
typedef struct tare_final_usage {
    size_t size;
    double cpu_s;
    double peak_rss_bytes; /* only if it was started by a small process: ru_maxrss is inherited */
    double read_bytes, write_bytes, page_faults, major_faults;
} tare_final_usage;
#define TARE_FINAL_USAGE_INIT                                  \
    {                                                          \
        sizeof(tare_final_usage), NAN, NAN, NAN, NAN, NAN, NAN \
    }

/* Raises the totals and peaks to these, so that the time after the last sample is not lost. */
TARE_API tare_status tare_monitor_add_final_usage(tare_monitor *monitor,
                                                  const tare_final_usage *usage);

/* Of every sample taken, kept or not. Without a reading, the numbers are NaN. */
typedef struct tare_resource_stats {
    size_t size;
    size_t count;
    double first, latest, min, max;
    double mean;           /* for a rate, weighted by time */
    char unavailable[200]; /* why `latest` is NaN; otherwise empty */
} tare_resource_stats;
#define TARE_RESOURCE_STATS_INIT                                    \
    {                                                               \
        sizeof(tare_resource_stats), 0, NAN, NAN, NAN, NAN, NAN, "" \
    }

/* `out` starts from TARE_RESOURCE_STATS_INIT. */
TARE_API tare_status tare_monitor_stats(tare_resource_stats *out, tare_monitor *monitor,
                                        tare_resource resource);

typedef struct tare_monitor_summary {
    size_t size;
    size_t samples, missed_samples; /* missed: deadlines that passed while the thread was held up */
    double start_s;                 /* the opening, on CLOCK_MONOTONIC */
    double duration_s;              /* from then to the latest sample */
    bool ended;                     /* no process is left */
    /* With the kernel's high-water marks, so also of spikes between samples. */
    double peak_memory_bytes, peak_rss_bytes;
    bool peak_is_exact; /* never for a tree of several processes */
    /* These include processes that have ended. */
    double cpu_s, read_bytes, write_bytes, page_faults, major_faults;
    double throttled_s, oom_kills; /* in the cgroup */
    double gpu_energy_j;
    double monitor_cpu_s; /* what the sampling thread itself has used */
} tare_monitor_summary;
#define TARE_MONITOR_SUMMARY_INIT                                                                 \
    {                                                                                             \
        sizeof(tare_monitor_summary), 0, 0, NAN, NAN, false, NAN, NAN, false, NAN, NAN, NAN, NAN, \
            NAN, NAN, NAN, NAN, NAN                                                               \
    }

/* `out` starts from TARE_MONITOR_SUMMARY_INIT. */
TARE_API tare_status tare_monitor_summarize(tare_monitor_summary *out, tare_monitor *monitor);

/* Copies `*count` rows, each a time and then `resources` values (pass TARE_RESOURCE_COUNT). Past
 * `max_samples`, a pair of rows stands for a stretch of time, and holds each resource's lowest and
 * highest value there. Release the rows with tare_free(). */
TARE_API tare_status tare_monitor_series(double **rows, size_t *count, tare_monitor *monitor,
                                         size_t resources);

/* Adds a Point, of scenario "monitor", with the summary, the series, what was unavailable and any
 * warnings. `out` may be NULL. */
TARE_API tare_status tare_run_add_monitor(tare_point **out, tare_run *run, const char *name,
                                          tare_monitor *monitor);

TARE_END_DECLS

#endif
