/* The timed path for functions: some calls between two readings of the clock. */
#ifndef TARE_MEASURE_RUNNER_BATCH_H
#define TARE_MEASURE_RUNNER_BATCH_H

#include <tare/function.h>

typedef struct tare_batch {
    double elapsed_s;
    /* The part of that spent waiting for a CPU; 0 unless asked for and certain. */
    double preempted_s;
} tare_batch;

tare_status tare_time_batch(tare_batch *out, const tare_function *function, const tare_clock *clock,
                            size_t calls, bool detect_preemption);

/* Turns a callback's result into a status. `part` is such as "the set-up of ", or "". */
tare_status tare_check_callback(int failure, const tare_function *function, const char *part);
/* Calls any teardown. The body's `failure` is reported before the teardown's. */
tare_status tare_tear_down(const tare_function *function, int failure);

/* What timing a batch costs when the body does nothing. */
typedef struct tare_harness_cost {
    double per_batch_s, per_call_s;
} tare_harness_cost;

tare_harness_cost tare_measure_harness_cost(const tare_clock *clock);

/* CPU time of this thread, and of the others in the process. */
typedef struct tare_cpu_use {
    double own_s, others_s;
} tare_cpu_use;

tare_cpu_use tare_read_cpu_use(void);

#endif
