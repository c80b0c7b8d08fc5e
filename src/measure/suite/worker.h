/* One version of a suite, as its driver sees it. An adapter runs its benchmarks in the way that the
 * tool they were written for needs. */
#ifndef TARE_MEASURE_SUITE_WORKER_H
#define TARE_MEASURE_SUITE_WORKER_H

#include <tare/suite.h>

#include "measure/runner/explainer.h"
#include "measure/suite/benchmark_list.h"
#include "platform/system/launcher.h"

enum {
    TARE_BASELINE,
    TARE_CANDIDATE,
    TARE_SIDES
};

typedef struct tare_worker {
    const struct tare_adapter *adapter;
    void *state; /* the adapter's */
    tare_suite suite;
    tare_suite_options options;
    tare_session *session;
    tare_launcher *launcher;
    tare_benchmark_list list; /* what the filters leave */
    bool is_ready;            /* its round has begun, and it has not crashed since */
    bool is_google;        /* the protocol's adapter found a program of Google Benchmark instead */
    bool has_shared_pages; /* it could not move its code to fresh memory */
    const tare_stack_sampler *sampler; /* for its processes from now on, or NULL */
} tare_worker;

/* One side of a paired block. */
typedef struct tare_block_side {
    tare_worker *worker;
    const char *path;
    tare_run **result; /* set once it has left the benchmark; has one Point */
    const struct tare_block_side *baseline;
    int *flags; /* those of channel.h that both sides support; each clears the others */
    int cpu;    /* that both sides are to share, or -1 */
    double call_s;
} tare_block_side;

/* The time of one call. */
typedef struct tare_turn {
    tare_timing mean, typical;
} tare_turn;

/* A benchmark that fails is a result, not an error. Each step of a block may set the side's
 * `result`, which ends its part in the block. */
typedef struct tare_adapter {
    size_t state_size;
    /* Gives a Run with a Point for each benchmark. `close` follows, after a failure too. */
    tare_status (*open)(tare_run **listed, tare_worker *self);
    void (*close)(tare_worker *self);
    /* Samples one benchmark as the session's options say. The Run has one Point. */
    tare_status (*measure)(tare_run **out, tare_worker *self, const char *path);

    /* For comparisons. The first two are optional, and so are the last two if `enter` gives the
     * result. */
    tare_status (*begin_round)(tare_worker *self);
    void (*end_round)(tare_worker *self);
    tare_status (*enter)(tare_block_side *side);
    tare_status (*take_turn)(tare_turn *out, tare_block_side *side);
    tare_status (*leave)(tare_block_side *side);
    /* Optional. Both sides get it before either gets `begin_round`. */
    tare_status (*prepare_round)(tare_worker *self);
    /* A turn that is long enough to be sampled. Without `take_turn` it stands by itself. */
    tare_status (*take_profiled_turn)(tare_profiled_work *out, tare_block_side *side);
} tare_adapter;

extern const tare_adapter tare_protocol_adapter, tare_google_adapter, tare_results_adapter;

/* Chooses the adapter, and lists the benchmarks. Close it after a failure too. */
tare_status tare_worker_open(tare_worker *self, tare_session *session, const tare_suite *suite,
                             const tare_suite_options *options);
/* Accepts a zeroed one. */
void tare_worker_close(tare_worker *self);

tare_status tare_worker_prepare_round(tare_worker *self);
tare_status tare_worker_begin_round(tare_worker *self);
void tare_worker_end_round(tare_worker *self);

/* Fails, saying why the list of benchmarks is empty. */
tare_status tare_worker_fail_empty(const tare_worker *self);

/* For adapters: */

double tare_worker_timeout_s(const tare_worker *self);

/* Adds the suite's environment and `line` to a program, which may have variables already. */
tare_status tare_worker_program(tare_program *program, const tare_worker *self, const char *line);

typedef struct tare_worker_launch {
    tare_buffer line;
    tare_program program; /* with only its variables */
    double timeout_s;     /* 0 for none */
    int cpu;
    tare_buffer *output; /* optional; gets the standard output, of a program that fails too */
    tare_launch_result result;
} tare_worker_launch;

/* Runs a program to its end, and clears `line` and `program`. TARE_ERR_WORKLOAD if it fails. */
tare_status tare_worker_launch_once(tare_worker *self, tare_worker_launch *launch);

/* TARE_ERR_WORKLOAD, with how the latest process ended and the end of its standard error. */
tare_status tare_worker_fail_ended(tare_worker *self, const tare_launch_result *result, bool hung);

/* Turns TARE_ERR_WORKLOAD into a Run whose Point failed with the latest error. Returns any other
 * status as it is. */
tare_status tare_worker_note_failure(tare_run **out, const tare_worker *self, const char *path,
                                     tare_status status);

#endif
