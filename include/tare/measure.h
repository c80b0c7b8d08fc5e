/* What measuring and comparing share, for functions and commands alike.
 *
 * Each of those calls adds Points to a Run. After TARE_ERR_INTERRUPTED or TARE_ERR_WORKLOAD the
 * Run still holds what was measured, and a Point that failed says why. */
#ifndef TARE_MEASURE_H
#define TARE_MEASURE_H

#include <tare/clock.h>
#include <tare/rules.h>

TARE_BEGIN_DECLS

typedef struct tare_progress {
    const char *name; /* of what is being run */
    bool warming_up;
    size_t samples; /* or rounds, in a comparison */
    double elapsed_s;
    double remaining_s; /* an estimate; it may stop sooner. NaN at first */
    double time_s;      /* the mean so far; NaN at first and in a comparison */
    double ratio;       /* of the first undecided candidate, or NaN */
    const char *task;   /* such as "building", while there is nothing to count; or NULL */
} tare_progress;

/* Called about ten times a second, never while a function is being timed. Return false to stop. */
typedef bool tare_progress_fn(void *context, const tare_progress *progress);

#define TARE_NO_WARMUP (-1)

typedef enum tare_cache_mode {
    TARE_CACHE_DEFAULT = 0, /* cold on a device that has a cache, and otherwise warm */
    TARE_CACHE_COLD = 1,    /* the device's L2 is overwritten before each call */
    TARE_CACHE_WARM = 2     /* calls are batched */
} tare_cache_mode;

/* A number to take from each run of a command, or a gate on "cpu_time" or "peak_rss_bytes". */
typedef struct tare_command_metric {
    size_t size;
    const char *name;
    /* An extended regular expression, which may also use \d. Its first group holds the number, and
     * its last match counts. NULL for the two metrics that tare measures itself. */
    const char *pattern;
    const char *file;         /* that each run writes; default its standard output and error */
    tare_direction direction; /* required with a pattern */
    bool gate;
    double fail_above; /* the loss, as a fraction */
} tare_command_metric;
#define TARE_COMMAND_METRIC_INIT(name, pattern)                                         \
    {                                                                                   \
        sizeof(tare_command_metric), name, pattern, NULL, TARE_DIRECTION_INFO, false, 0 \
    }

/* docs/measure/measuring.md lists the defaults. A count or a time that you give is kept to; a
 * default gives way to them. */
typedef struct tare_measure_options {
    size_t size;
    double max_time_s;               /* includes warm-up; one sample is always taken */
    size_t min_samples, max_samples; /* pairs, in a comparison; at most 10 million */
    double precision;                /* stop when the interval is within this fraction each way */
    int warmup;                      /* calls or runs; by default found by watching the times */
    const char *pin;                 /* CPUs to run on, such as "2" or "0-3,8", or "none" */
    tare_clock *clock;               /* for functions; default CLOCK_MONOTONIC */
    tare_progress_fn *progress;
    void *progress_context;

    /* For comparisons: */
    double confidence; /* default 0.95, for all candidates together */
    double margin;     /* "same" is within this; default 0.01, or fail_above if that is larger */
    bool gate;         /* judge against fail_above; see tare_run_gate */
    double fail_above; /* a fraction */
    uint64_t seed;     /* of the coin that orders each round; default random */

    /* For functions on a device's clock, which times what they queue (docs/measure/devices.md): */
    void *stream; /* that the functions queue their work in; default the clock's */
    tare_cache_mode cache;
    bool launch_gate;  /* hold the stream until a sample is queued, to leave out launch delay */
    double watchdog_s; /* the longest that it is held; default 1 */

    /* For commands: */
    const tare_command_metric *metrics;
    size_t metric_count; /* at most 64 */
    /* Compare at most 16 by running them at the same time, in short slices, so that all meet the
     * same noise. They must tolerate each other. See docs/measure/together.md. */
    bool together;

    /* For a comparison: go on until the candidates are told from each other too, and give each
     * Point a `speed_rank`. That is 1 more than the number that were shown to be faster. */
    bool rank;
    /* For a comparison: limits by name, as for tare_check. `fail_above` overrides their general
     * threshold. For functions and commands, a threshold or a bound there makes a gate. */
    const tare_rules *rules;
    /* For a comparison on the host: go on with profiled pairs, which have a budget of their own,
     * and name the functions that differ. See <tare/attribution.h>. For functions it installs a
     * handler for SIGURG. */
    bool explain;
} tare_measure_options;
#define TARE_MEASURE_OPTIONS_INIT                                                               \
    {                                                                                           \
        sizeof(tare_measure_options), 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, 0, 0, false, 0, 0, \
            NULL, TARE_CACHE_DEFAULT, false, 0, NULL, 0, false, false, NULL, false              \
    }

TARE_END_DECLS

#endif
