#ifndef TARE_ML_QUANT_ACCURACY_H
#define TARE_ML_QUANT_ACCURACY_H

#include "ml/quant/bench.h"

/* By scheme. */
typedef struct tare_accuracy {
    double errors[TARE_SCHEME_COUNT]; /* infinite if the outputs overflow */
    double bytes[TARE_SCHEME_COUNT];
} tare_accuracy;

/* Runs each scheme on Gaussian inputs, against the weights' product in double precision. One
 * packed form exists at a time. */
tare_status tare_measure_accuracy(tare_accuracy *out, tare_quant_bench *bench, const float *weights,
                                  size_t rows, size_t columns);

#endif
