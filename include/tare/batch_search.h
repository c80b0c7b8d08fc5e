/* Finding the batch size with the best throughput that fits in memory. See docs/observe/memory.md.
 */
#ifndef TARE_BATCH_SEARCH_H
#define TARE_BATCH_SEARCH_H

#include <tare/memory_gauge.h>
#include <tare/report.h>
#include <tare/stats.h>

TARE_BEGIN_DECLS

typedef struct tare_batch_search tare_batch_search;

/* What `prepare`, `body` or `sync` returns when a size does not fit. The search goes on below it.
 */
#define TARE_OUT_OF_MEMORY (-1001)

/* Callbacks return 0, or anything else to end the search with TARE_ERR_WORKLOAD. */
typedef struct tare_batch_function {
    size_t size;
    int (*body)(void *context, size_t batch_size); /* the only one that is required */
    void *context;
    /* Makes the input for the calls that follow. Its memory counts, and its time does not. */
    int (*prepare)(void *context, size_t batch_size);
    tare_callback *sync;    /* waits for queued work; timed */
    tare_callback *release; /* frees what a size left behind, also after a failure */
} tare_batch_function;
#define TARE_BATCH_FUNCTION_INIT(body, context)                      \
    {                                                                \
        sizeof(tare_batch_function), body, context, NULL, NULL, NULL \
    }

typedef struct tare_batch_search_options {
    size_t size;
    size_t min_size, max_size; /* default 1 and 65,536; at most 2^40 */
    size_t multiple_of;        /* of every size tried */
    /* The most that may be added to each pool. Never more than the default, which is 90% of what
     * is free there. */
    double budget_bytes;
    double max_time_s; /* default 30; the smallest size is always tried */
    double margin;     /* a throughput within this fraction of the best is as good; default 0.03 */
    const tare_memory_gauge *gauges;
    size_t gauge_count;
    tare_clock *clock; /* read on the host; default the monotonic time */
    /* Asked between samples. After false, the search ends with the sizes that it has. */
    bool (*keep_going)(void *context);
} tare_batch_search_options;
#define TARE_BATCH_SEARCH_OPTIONS_INIT                                           \
    {                                                                            \
        sizeof(tare_batch_search_options), 0, 0, 0, 0, 0, 0, NULL, 0, NULL, NULL \
    }

/* It does not fail if nothing fits: the choice then says so. */
TARE_API tare_status tare_find_batch_size(tare_batch_search **out,
                                          const tare_batch_function *function,
                                          const tare_batch_search_options *options);
TARE_API void tare_batch_search_free(tare_batch_search *search);

typedef enum tare_batch_outcome {
    TARE_BATCH_MEASURED = 0,
    TARE_BATCH_OVER_BUDGET = 1,   /* it ran once, and took more than the budget */
    TARE_BATCH_OUT_OF_MEMORY = 2, /* the function said so */
    TARE_BATCH_NOT_RUN = 3        /* it was predicted not to fit */
} tare_batch_outcome;

/* "measured", "over_budget", "out_of_memory" or "not_run". */
TARE_API const char *tare_batch_outcome_name(tare_batch_outcome outcome);

typedef struct tare_batch_trial {
    size_t batch_size;
    tare_batch_outcome outcome;
    tare_interval time_s, items_per_second; /* of one call, at 95% */
    size_t samples;
    bool finalist; /* timed again, in turns with the other fast sizes */
    /* Of the pool that it fills most, over the level before the search. The prediction was made
     * before the size ran, and includes a safety margin. */
    const char *pool;
    double peak_bytes, predicted_bytes, budget_bytes;
} tare_batch_trial;

/* What kept the search from larger sizes. */
typedef enum tare_batch_limit {
    TARE_BATCH_PLATEAU = 0, /* they had stopped helping */
    TARE_BATCH_MEMORY = 1,
    TARE_BATCH_MAX_SIZE = 2,
    TARE_BATCH_TIME = 3,
    TARE_BATCH_STOPPED = 4 /* by `keep_going` */
} tare_batch_limit;

/* "plateau", "memory", "max_size", "time" or "stopped". */
TARE_API const char *tare_batch_limit_name(tare_batch_limit limit);

typedef struct tare_batch_choice {
    /* The smallest size that is as good as the fastest, within the margin or within noise. Both
     * are NULL if no size was measured. */
    const tare_batch_trial *best, *fastest;
    tare_batch_limit limit;
} tare_batch_choice;

/* These belong to the search. Trials go by size, and an _at function gives NULL past the last. */
TARE_API const tare_batch_choice *tare_batch_search_choice(const tare_batch_search *search);
TARE_API const tare_batch_trial *tare_batch_trial_at(const tare_batch_search *search, size_t index);
TARE_API const char *tare_batch_search_warning_at(const tare_batch_search *search, size_t index);

/* Adds a Point for each trial, tagged `batch_size`. */
TARE_API tare_status tare_run_add_batch_search(tare_run *run, const char *name,
                                               const tare_batch_search *search);
/* Release the text with tare_free. */
TARE_API tare_status tare_report_batch_search(char **out, const tare_batch_search *search,
                                              const tare_report_options *options);

TARE_END_DECLS

#endif
