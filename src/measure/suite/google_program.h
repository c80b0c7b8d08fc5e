/* Starting a program of Google Benchmark. Its flags are given as environment variables, which reach
 * it through any script that starts it. */
#ifndef TARE_MEASURE_SUITE_GOOGLE_PROGRAM_H
#define TARE_MEASURE_SUITE_GOOGLE_PROGRAM_H

#include "measure/suite/worker.h"

/* So that a first start finds out whether a command is such a program: `variables` and the end of
 * `line` have it only list its benchmarks, and empty `*file`, which is to be closed. */
tare_status tare_google_plan_probe(int *file, tare_buffer *variables, tare_buffer *line);
bool tare_google_answered(int file);

/* What it prints when asked for its benchmarks, or with `of_none` for none of them. */
tare_status tare_google_list(tare_buffer *out, tare_worker *worker, bool of_none);

typedef struct tare_google_plan {
    double repetitions, min_time_s;
    int cpu;         /* or -1 */
    bool needs_unit; /* on the time, which versions before 1.8 refuse */
    int preload;
} tare_google_plan;

/* Gives the descriptor of a library that moves the program's code to fresh pages, or -1. */
tare_status tare_google_open_preload(int *file);

/* Runs one benchmark. TARE_ERR_WORKLOAD if the program fails. `*out` is NULL if it has no such
 * benchmark. */
tare_status tare_google_run(tare_run **out, tare_timing *process, tare_worker *worker,
                            const char *name, tare_google_plan plan);

#endif
