/* Timing a loop that fetches batches and processes them, such as a data loader feeding a model.
 * The loop runs once, and is analysed afterwards. docs/measure/pipelines.md explains the analysis.
 */
#ifndef TARE_PIPELINE_H
#define TARE_PIPELINE_H

#include <tare/function.h>
#include <tare/stats.h>

TARE_BEGIN_DECLS

/* What `fetch` returns when there are no more batches. */
#define TARE_END_OF_DATA (-1000)

/* Callbacks return 0, or anything else to end the loop with TARE_ERR_WORKLOAD. Only `fetch` is
 * required. */
typedef struct tare_pipeline {
    size_t size;
    tare_callback *fetch;
    void *context; /* passed to every callback */
    tare_callback *process;
    tare_callback *sync;  /* waits for the batch's queued work; timed with the step before it */
    tare_callback *drain; /* waits for all queued work, once, before the clock stops */
    int (*count)(void *context, double *elements); /* of the batch just done; default 1 */
    size_t max_batches;    /* with the warm-up; nothing more is fetched. 0 for no limit */
    size_t warmup_batches; /* run, but left out of the times of batches */
    tare_clock *clock;     /* read on the host; default the monotonic time */
    /* After the sync, exchanges results with the other ranks of a job. It is timed apart, since
     * waiting hides who is slow. */
    tare_callback *wait;
} tare_pipeline;
#define TARE_PIPELINE_INIT(fetch, context)                                              \
    {                                                                                   \
        sizeof(tare_pipeline), fetch, context, NULL, NULL, NULL, NULL, 0, 0, NULL, NULL \
    }

/* What one pass took. To analyse times from elsewhere, fill one in yourself. */
typedef struct tare_batches {
    size_t size;
    double wall_s;        /* everything, with the warm-up, the counting and the drain */
    double first_batch_s; /* NaN if there was none */
    double total_elements;
    size_t warmup_batches;
    /* Of each batch after the warm-up. Only `batch_s` is required. */
    size_t count;
    const double *batch_s; /* fetch, process, sync and wait together */
    const double *fetch_s; /* NULL without a process step */
    const double *elements;
    double drain_s, counting_s; /* parts of `wall_s` that are in no batch; NaN if unknown */
    const double *wait_s;       /* of each batch; NULL without a wait step */
    const double *compile_s;    /* of each batch, within its other parts; or NULL */
} tare_batches;
#define TARE_BATCHES_INIT                                                                 \
    {                                                                                     \
        sizeof(tare_batches), NAN, NAN, NAN, 0, 0, NULL, NULL, NULL, NAN, NAN, NULL, NULL \
    }

/* Runs the loop, keeping up to 32 bytes for each batch. */
TARE_API tare_status tare_time_pipeline(tare_batches **out, const tare_pipeline *pipeline);
TARE_API void tare_batches_free(tare_batches *batches);

typedef enum tare_bottleneck {
    TARE_BOTTLENECK_UNKNOWN = 0, /* fetching and processing were not timed apart */
    TARE_BOTTLENECK_LOADER = 1,
    TARE_BOTTLENECK_MODEL = 2,
    TARE_BOTTLENECK_COMPILER = 3 /* steady batches keep compiling */
} tare_bottleneck;

/* The batches once the pipeline has settled. Without any, the numbers are NaN. */
typedef struct tare_steady_state {
    size_t size;
    size_t batches;
    size_t warmup_batches;     /* those asked for and those detected */
    size_t prefetched_batches; /* of these, how many were quick only because a queue was full */
    size_t period;         /* batches in one cycle of workers that deliver together; otherwise 1 */
    bool settled;          /* false if the times were still changing at the end */
    tare_interval batch_s; /* the mean, at 95%, allowing for correlated batches */
    tare_interval elements_per_second; /* likewise; `upper` may be NaN */
    double p50_s, p90_s, p99_s, max_s;
    size_t stalls;  /* batches that took several times as long as is usual */
    double stall_s; /* the time that they added */
    double fetch_share;
    tare_bottleneck bottleneck;
    /* If the host ran ever further ahead of a device: each batch's share of the drain. The mean
     * and the throughput then include it, and have no bounds. Otherwise 0. */
    double backlog_s;
} tare_steady_state;
#define TARE_STEADY_STATE_INIT                                                                    \
    {                                                                                             \
        sizeof(tare_steady_state), 0, 0, 0, 1, false, {NAN, NAN, NAN, NAN}, {NAN, NAN, NAN, NAN}, \
            NAN, NAN, NAN, NAN, 0, NAN, NAN, TARE_BOTTLENECK_UNKNOWN, 0                           \
    }

/* `out` starts from TARE_STEADY_STATE_INIT. */
TARE_API tare_status tare_find_steady_state(tare_steady_state *out, const tare_batches *batches);

/* Adds a Point with the steady state, the totals and any warnings. */
TARE_API tare_status tare_run_add_batches(tare_run *run, const char *name,
                                          const tare_batches *batches);

TARE_END_DECLS

#endif
