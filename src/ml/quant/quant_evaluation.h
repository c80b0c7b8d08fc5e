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
    tare_race *race;
    tare_accuracy accuracy;
} tare_layer;

typedef struct tare_study {
    tare_quant_bench bench;
    tare_list layers;
    tare_table races; /* by shape */
    size_t races_run;
    double weights, weights_done, racing_s; /* for the progress */
} tare_study;

/* Close it also after a failure. */
tare_status tare_study_open(tare_study *out, const tare_quant_options *options);
void tare_study_close(tare_study *study);

/* Add every layer first, so that the time left is known. */
tare_status tare_study_add(tare_study *study, const char *name, size_t rows, size_t columns);
/* `weights` may hold only `rows` of the layer's, if those are all that a race takes. */
tare_status tare_study_measure(tare_study *study, size_t index, const float *weights, size_t rows);

/* `name` is that of the Points, unless the options give one. */
tare_status tare_study_record(tare_run *run, const tare_study *study, const char *name);

#endif
