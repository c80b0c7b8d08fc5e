/* One call of a benchmark's function, inside the worker. */
#ifndef TARE_MEASURE_SUITE_BENCH_H
#define TARE_MEASURE_SUITE_BENCH_H

#include <tare/bench.h>

#include "measure/runner/function.h"

typedef struct tare_assignment {
    const tare_bench_entry *entry; /* as the user gave it */
    const tare_point *listed;
    tare_measure_options options;
    tare_function_driver *driver; /* or NULL, to sample it until it is known well */
    void *context;
} tare_assignment;

/* Gives a Run with one Point, which says whether the benchmark failed or was skipped. */
tare_status tare_bench_perform(tare_run **out, const tare_assignment *assignment);

#endif
