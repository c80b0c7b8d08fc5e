/* Where a function's memory goes, and whether it leaks. docs/observe/memory.md explains the method.
 * The whole process is measured, so other threads should be quiet meanwhile. */
#ifndef TARE_MEMORY_H
#define TARE_MEMORY_H

#include <tare/memory_gauge.h>
#include <tare/report.h>
#include <tare/stats.h>

TARE_BEGIN_DECLS

typedef struct tare_memory_analysis tare_memory_analysis;

enum {
    TARE_TRACED_CALLS = 3
};

typedef struct tare_memory_options {
    size_t size;
    /* At most 100,000. By default from 8 to 40: until growth has stopped, or has added 1 GiB. */
    size_t calls;
    double max_time_s;      /* no call starts later; default 5, or no limit if `calls` is given */
    tare_callback *sync;    /* waits for queued work, before each reading */
    tare_callback *collect; /* runs a garbage collector, between calls */
    const tare_memory_gauge *gauges;
    size_t gauge_count;
    tare_clock *clock; /* that `max_time_s` runs on */
    /* For a caller that can trace its allocations, both or neither. If there is a leak, the first
     * is called before the last TARE_TRACED_CALLS, which may start after `max_time_s` and are left
     * out of the peaks, the stages and the growth. The second then gives sentences for the advice
     * on each pool that leaks, each after a space. They need last only until its next call; NULL is
     * a failure. */
    tare_callback *trace_leak;
    const char *(*explain_leak)(void *context, const char *pool, double growth_bytes);
} tare_memory_options;
#define TARE_MEMORY_OPTIONS_INIT                                                 \
    {                                                                            \
        sizeof(tare_memory_options), 0, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL \
    }

/* Calls `body` repeatedly. `context` goes to it, and to `sync` and `collect`. If the first call
 * fails, so does this, with TARE_ERR_WORKLOAD. If a later one fails, or might not fit in memory,
 * the analysis covers those before it and has a warning. */
TARE_API tare_status tare_analyze_memory(tare_memory_analysis **out, tare_callback *body,
                                         void *context, const tare_memory_options *options);
/* Gives only suggestions, from readings of one device in the order taken. `shares` says how full it
 * was, from 0 to 1. It and `times_s` may be NULL, and a reading that is NaN is passed over. */
TARE_API tare_status tare_analyze_memory_readings(tare_memory_analysis **out,
                                                  const double *used_bytes, const double *shares,
                                                  const double *times_s, size_t count);
TARE_API void tare_memory_analysis_free(tare_memory_analysis *analysis);

/* Mark a part of `body`, on its own thread. Anywhere else they do nothing, so they can stay in
 * your code. Stages nest 32 deep, and there can be 1,000 different ones. A misuse, or a reading
 * that fails here, makes tare_analyze_memory fail. */
TARE_API void tare_memory_stage_begin(const char *name);
TARE_API void tare_memory_stage_end(void);

/* Both count from the level at which a call or a stage began. */
typedef struct tare_memory_use {
    double peak_bytes;
    double retained_bytes; /* at the end; negative if more was freed */
} tare_memory_use;

/* Of a stage that one call enters several times: the highest peak, and the sum of what stayed. */
typedef struct tare_memory_stage {
    const char *name;
    const char *path;             /* "outer/inner" */
    size_t depth;                 /* 1 for the outermost */
    size_t entries;               /* over all calls */
    tare_memory_use first, later; /* as for a pool; NaN if those calls never entered it */
} tare_memory_stage;

typedef enum tare_memory_trend {
    TARE_MEMORY_UNKNOWN = 0, /* too few calls, or too irregular */
    TARE_MEMORY_STEADY = 1,
    TARE_MEMORY_CACHE = 2, /* it grew, and then stopped */
    TARE_MEMORY_LEAK = 3   /* it was still growing at the end */
} tare_memory_trend;

/* "unknown", "steady", "cache" or "leak". */
TARE_API const char *tare_memory_trend_name(tare_memory_trend trend);

typedef struct tare_memory_pool {
    const char *name, *source;
    double baseline_bytes; /* in use before the first call */
    double free_bytes;     /* likewise */
    tare_memory_use first; /* the first call, with whatever it compiles or fills */
    tare_memory_use later; /* the highest peak of the other calls, and what the last one left */
    bool peaks_are_exact;  /* otherwise they are lower bounds */
    double garbage_bytes;  /* of the last call, which only `collect` released */
    size_t calls;
    const double *kept_bytes; /* after each call, over the baseline */
    tare_memory_trend trend;
    tare_interval growth_bytes; /* per call, at 95%, over the last `growth_calls` */
    size_t growth_calls;
    size_t stage_count;
    const tare_memory_stage *const *stages; /* each followed by those inside it */
} tare_memory_pool;

typedef struct tare_memory_suggestion {
    const char *code; /* stable, such as "leak"; docs/observe/memory.md lists them */
    const char *pool;
    double bytes; /* the measurement behind it, which `text` quotes */
    const char *text;
} tare_memory_suggestion;

/* These belong to the analysis, and are NULL past the last. The first pool is the host. */
TARE_API const tare_memory_pool *tare_memory_pool_at(const tare_memory_analysis *analysis,
                                                     size_t index);
TARE_API const tare_memory_suggestion *
tare_memory_suggestion_at(const tare_memory_analysis *analysis, size_t index);
TARE_API const char *tare_memory_warning_at(const tare_memory_analysis *analysis, size_t index);

/* Adds a Point for each pool and each stage in it, tagged `pool` and `stage`. */
TARE_API tare_status tare_run_add_memory_analysis(tare_run *run, const char *name,
                                                  const tare_memory_analysis *analysis);
/* Release the text with tare_free. */
TARE_API tare_status tare_report_memory_analysis(char **out, const tare_memory_analysis *analysis,
                                                 const tare_report_options *options);

TARE_END_DECLS

#endif
