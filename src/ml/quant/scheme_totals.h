/* Aggregate time, size and error per scheme, the Pareto front and the recommendation. */
#ifndef TARE_ML_QUANT_SCHEME_TOTALS_H
#define TARE_ML_QUANT_SCHEME_TOTALS_H

#include <tare/stats.h>

#include "ml/quant/quant_evaluation.h"

typedef struct tare_scheme_totals {
    tare_interval time_s, speedup;
    size_t rounds;
    double read_s, bytes;
    double error, worst_error; /* the RMS over the layers, and the highest */
} tare_scheme_totals;

/* The sum of `count` layers, of which layer i has schemes[i]. */
tare_status tare_sum_layers(tare_scheme_totals *out, tare_layer *const *layers,
                            const tare_scheme *schemes, size_t count);

/* These take a score for each scheme, zeroed if it was not run. Speeds that differ only by noise
 * count as equal. */
bool tare_scheme_is_on_front(const tare_scheme_totals *totals, tare_scheme scheme);
/* The most accurate of the fastest schemes within the error, or else fp32. */
tare_scheme tare_recommend_scheme(const tare_scheme_totals *totals, double max_error);

#endif
