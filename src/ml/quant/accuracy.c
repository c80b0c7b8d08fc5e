#include "ml/quant/accuracy.h"

#include <stdlib.h>

enum {
    PROBES = 16,
    PROBE_SEED = 3
};

typedef struct probes {
    float *inputs, *outputs;
    double (*by_column)[PROBES], (*exact)[PROBES];
} probes;

static void multiply_exactly(const probes *self, const float *weights, size_t rows, size_t columns)
{
    for (size_t i = 0; i < PROBES * columns; i++)
        self->by_column[i % columns][i / columns] = self->inputs[i];
    for (size_t row = 0; row < rows; row++) {
        double sums[PROBES] = {0};
        for (size_t column = 0; column < columns; column++, weights++) {
            for (size_t probe = 0; probe < PROBES; probe++)
                sums[probe] += *weights * self->by_column[column][probe];
        }
        for (size_t probe = 0; probe < PROBES; probe++)
            self->exact[row][probe] = sums[probe];
    }
}

static double relative_error(const probes *self, size_t rows)
{
    double error = 0, size = 0;

    for (size_t row = 0; row < rows; row++) {
        for (size_t probe = 0; probe < PROBES; probe++) {
            double exact = self->exact[row][probe],
                   difference = self->outputs[probe * rows + row] - exact;
            error += difference * difference;
            size += exact * exact;
        }
    }
    return error == 0 ? 0 : isnan(error) ? INFINITY : sqrt(error / size);
}

static tare_status try_schemes(tare_accuracy *out, const probes *self, tare_quant_bench *bench,
                               const float *weights, size_t rows, size_t columns)
{
    multiply_exactly(self, weights, rows, columns);
    TARE_EACH_SCHEME (i, bench->schemes) {
        tare_quantized *matrix;
        TARE_TRY(tare_quant_bench_pack(&matrix, bench, i, weights, rows, columns));
        tare_status status =
            tare_multiply(self->outputs, bench->multiplier, matrix, self->inputs, PROBES);
        out->bytes[i] = (double)matrix->bytes;
        tare_quantized_free(matrix);
        TARE_TRY(status);
        out->errors[i] = relative_error(self, rows);
    }
    return TARE_OK;
}

tare_status tare_measure_accuracy(tare_accuracy *out, tare_quant_bench *bench, const float *weights,
                                  size_t rows, size_t columns)
{
    probes self = {.outputs = calloc(rows, PROBES * sizeof *self.outputs),
                   .by_column = calloc(columns, sizeof *self.by_column),
                   .exact = calloc(rows, sizeof *self.exact)};

    tare_status status = self.outputs && self.by_column && self.exact
                             ? tare_gaussian_floats(&self.inputs, PROBES * columns, PROBE_SEED)
                             : tare_fail_memory();
    if (status == TARE_OK)
        status = try_schemes(out, &self, bench, weights, rows, columns);
    free(self.inputs);
    free(self.outputs);
    free(self.by_column);
    free(self.exact);
    return status;
}
