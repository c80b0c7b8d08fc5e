/* The benchmarks of a suite, one for each combination of values, by path. Workers are asked by path
 * and not by position, since the order may differ between two processes. */
#ifndef TARE_MEASURE_SUITE_BENCHMARK_LIST_H
#define TARE_MEASURE_SUITE_BENCHMARK_LIST_H

#include <tare/bench.h>

#include "core/base/table.h"

/* A zeroed one is empty. */
typedef struct tare_benchmark_list {
    tare_run *run;      /* has a Point for each, with no results */
    tare_table points;  /* by path, such as "deflate/level=6" */
    tare_table entries; /* by path; only in the worker */
} tare_benchmark_list;

/* Clear it after a failure too. */
tare_status tare_benchmark_list_expand(tare_benchmark_list *list, const tare_bench_entry *entries,
                                       size_t count);
/* Takes the Run that a worker sent, and keeps what matches the filters, which may be NULL. */
tare_status tare_benchmark_list_adopt(tare_benchmark_list *list, tare_run *run,
                                      const char *const *filters);
void tare_benchmark_list_clear(tare_benchmark_list *list);

/* Release it with free. */
tare_status tare_path_of(char **out, const char *name, const char *scenario, const tare_map *tags);
tare_status tare_path_of_point(char **out, const tare_point *point);

#endif
