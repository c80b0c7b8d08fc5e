/* What timing and checking the schemes share: the options, the threads and the progress. */
#ifndef TARE_ML_QUANT_BENCH_H
#define TARE_ML_QUANT_BENCH_H

#include <tare/quant_speed.h>

#include "core/base/error.h"
#include "measure/runner/session.h"
#include "ml/quant/multiplier.h"

typedef struct tare_quant_bench {
    tare_quant_options options; /* with their defaults */
    tare_scheme_set schemes;    /* with fp32 */
    bool has_own_time;          /* the caller gave max_time_s */
    tare_multiplier *multiplier;
    tare_session session; /* for the progress */
} tare_quant_bench;

/* Close it also after a failure. */
tare_status tare_quant_bench_open(tare_quant_bench *out, const tare_quant_options *options);
void tare_quant_bench_close(tare_quant_bench *bench);

tare_status tare_quant_bench_pack(tare_quantized **out, tare_quant_bench *bench, tare_scheme scheme,
                                  const float *weights, size_t rows, size_t columns);

/* The same values for the same seed. The caller frees them. */
tare_status tare_gaussian_floats(float **out, size_t count, uint64_t seed);

#endif
