/* Times every scheme on one matrix, interleaved in a new order each round so that drift affects all
 * alike. */
#ifndef TARE_ML_QUANT_INTERLEAVED_RUN_H
#define TARE_ML_QUANT_INTERLEAVED_RUN_H

#include "core/base/array.h"
#include "ml/quant/bench.h"

typedef struct tare_interleaved_run {
    tare_scheme_set schemes;                 /* to time, with fp32. The rest begins as zeros */
    tare_doubles times_s[TARE_SCHEME_COUNT]; /* for each round, the median call of its turn */
    double read_s[TARE_SCHEME_COUNT];        /* that reading its bytes would take at the limit */
} tare_interleaved_run;

/* Whether a speed-up is known well enough to rank by. */
bool tare_speedup_is_clear(double lower, double upper);

/* How many rows are timed: all, unless their packed forms would pass about 600 MiB together. */
size_t tare_timed_rows(size_t rows, size_t columns);

/* `weights` holds at least those rows, and times are scaled to all. Unless the user gave the time,
 * it goes on past `seconds` while a speed-up is unclear. Clear it also after a failure. */
tare_status tare_time_schemes(tare_interleaved_run *out, tare_quant_bench *bench,
                              const float *weights, size_t rows, size_t columns, double seconds);
void tare_interleaved_clear(tare_interleaved_run *timing);

#endif
