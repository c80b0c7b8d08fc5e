/* The schemes on some layers. Each layer's error is its own, and each shape is timed once. */
#ifndef TARE_ML_QUANT_QUANT_EVALUATION_H
#define TARE_ML_QUANT_QUANT_EVALUATION_H

#include "core/base/table.h"
#include "ml/quant/accuracy.h"
#include "ml/quant/interleaved_run.h"

typedef struct tare_layer {
    const char *name; /* borrowed; NULL for a lone shape */
    size_t rows, columns;
    char shape[48];
    tare_scheme stored; /* in a quantized file */
    tare_interleaved_run *timing;
    tare_accuracy accuracy;
} tare_layer;

typedef struct tare_quant_evaluation {
    tare_quant_bench bench;
    tare_list layers;
    tare_table timings; /* by shape */
    size_t shapes_timed;
    bool is_quantized;                      /* so each layer is also timed as it is stored */
    bool only_times;                        /* and no error is measured */
    double weights, weights_done, timing_s; /* for the progress */
} tare_quant_evaluation;

/* Close it also after a failure. */
tare_status tare_evaluation_open(tare_quant_evaluation *out, const tare_quant_options *options);
void tare_evaluation_close(tare_quant_evaluation *evaluation);

/* Add every layer first, so that the time left is known. */
tare_status tare_evaluation_add(tare_quant_evaluation *evaluation, const char *name, size_t rows,
                                size_t columns, tare_scheme stored);
bool tare_evaluation_needs_weights(const tare_quant_evaluation *evaluation, size_t index);
/* `weights` may hold only `rows` of the layer's, if those are all that is timed. */
tare_status tare_evaluation_measure(tare_quant_evaluation *evaluation, size_t index,
                                    const float *weights, size_t rows);

/* `name` is that of the Points, unless the options give one. */
tare_status tare_evaluation_record(tare_run *run, const tare_quant_evaluation *evaluation,
                                   const char *name);

#endif
