#ifndef TARE_ML_QUANT_PAIRED_TIMES_H
#define TARE_ML_QUANT_PAIRED_TIMES_H

#include <tare/stats.h>

/* Of one piece of work and of its baseline, in each round. */
typedef struct tare_paired_times {
    const double *times_s, *baseline_s;
    size_t rounds;
} tare_paired_times;

/* The sum of the pieces' mean times, which is optional, and the baselines' sum over that. */
tare_status tare_paired_speedup(tare_interval *time_s, tare_interval *speedup,
                                const tare_paired_times *pieces, size_t count);

#endif
