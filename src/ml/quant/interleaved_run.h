/* Timing every scheme on one matrix. They take turns in a new order each round, so that what the
 * machine does to one it does to all. */
#ifndef TARE_ML_QUANT_INTERLEAVED_RUN_H
#define TARE_ML_QUANT_INTERLEAVED_RUN_H

#include "core/base/array.h"
#include "ml/quant/bench.h"

/* A zeroed race is empty. */
typedef struct tare_race {
    tare_doubles times_s[TARE_SCHEME_COUNT]; /* for each round, the median call of its turn */
    double read_s[TARE_SCHEME_COUNT];        /* that reading its bytes would take at the limit */
} tare_race;

/* How many rows are timed: all, unless their packed forms would pass about 600 MiB together. */
size_t tare_race_rows(size_t rows, size_t columns);

/* `weights` holds at least those rows, and times are scaled to all. Clear it also after a failure.
 */
tare_status tare_race_run(tare_race *out, tare_quant_bench *bench, const float *weights,
                          size_t rows, size_t columns, double seconds);
void tare_race_clear(tare_race *race);

#endif
