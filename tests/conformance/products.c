/* Every kernel that runs here, against a double-precision product of the decoded weights. It needs
 * no test library, so that it can be cross-compiled and run under emulation. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "ml/quant/multiplier.h"

typedef enum data_kind {
    GAUSSIAN,
    SATURATING, /* the largest codes by the largest inputs, with the signs that add up */
    TINY,
    HUGE_AND_ONE_SIGNED,
    DATA_KINDS
} data_kind;

typedef struct trial {
    size_t rows, columns, batch, group_size;
    data_kind kind;
    float *weights, *decoded, *inputs, *outputs;
} trial;

static tare_random dice = {1};

static size_t roll(size_t most)
{
    return 1 + tare_random_next(&dice) % most;
}

static void fill(const trial *self)
{
    static const float saturating_inputs[] = {127, -127, 120, -120, 119, -121};

    for (size_t i = 0; i < self->rows * self->columns; i++) {
        float normal = (float)tare_random_normal(&dice);
        float kinds[] = {normal, i / self->columns % 3 == 1 ? -3.0F : 3.0F, 1e-30F * normal,
                         1e25F * (5 + normal)};
        self->weights[i] = kinds[self->kind];
    }
    /* Whole numbers up to 127, times a power of two, are rounded without loss, if each 32 of
     * them reach 127. */
    for (size_t row = 0; row < self->batch; row++) {
        float *inputs = self->inputs + row * self->columns, scale = ldexpf(1, (int)roll(20) - 10);
        for (size_t i = 0; i < self->columns; i++)
            inputs[i] = scale * (self->kind == SATURATING ? saturating_inputs[row % 6]
                                                          : (float)roll(255) - 128);
        for (size_t first = 0; first < self->columns; first += 32) {
            size_t count = self->columns - first < 32 ? self->columns - first : 32;
            inputs[first + roll(count) - 1] = scale * (row % 2 ? -127.0F : 127.0F);
        }
    }
}

static bool is_right(const trial *self)
{
    for (size_t at = 0; at < self->batch * self->rows; at++) {
        const float *inputs = self->inputs + at / self->rows * self->columns;
        const float *weights = self->decoded + at % self->rows * self->columns;
        double exact = 0, magnitude = 0;
        for (size_t i = 0; i < self->columns; i++) {
            exact += (double)weights[i] * inputs[i];
            magnitude += fabs((double)weights[i] * inputs[i]);
        }
        /* Floats are summed in runs of at most 1,024, and then those runs. */
        double additions = fmin((double)self->columns, 1024) + (double)self->columns / 32 + 4;
        if (!(fabs(self->outputs[at] - exact) <= additions * FLT_EPSILON / 2 * magnitude)) {
            printf("Output %zu is %.9g, not %.9g.\n", at, self->outputs[at], exact);
            return false;
        }
    }
    return true;
}

static bool try_scheme(const trial *self, tare_scheme scheme, tare_multiplier *const *multipliers)
{
    tare_quantize_options options = {sizeof options, self->group_size};
    tare_quantized *matrix;

    bool right = tare_quantize(&matrix, scheme, self->weights, self->rows, self->columns,
                               &options) == TARE_OK &&
                 tare_dequantize(self->decoded, matrix) == TARE_OK;
    for (; right && *multipliers; multipliers++) {
        for (size_t i = 0; i < self->batch * self->rows; i++)
            self->outputs[i] = NAN;
        tare_multiplier_evict(*multipliers, matrix);
        tare_multiplier_read(*multipliers, matrix);
        right = tare_multiply(self->outputs, *multipliers, matrix, self->inputs, self->batch) ==
                    TARE_OK &&
                is_right(self);
        if (!right)
            printf("On %s with %zu threads.\n", (*multipliers)->kernels->name,
                   (*multipliers)->threads);
    }
    if (!right)
        printf("FAILED: %s, %zux%zu, batch %zu, data %d. %s\n", tare_scheme_name(scheme),
               self->rows, self->columns, self->batch, self->kind, tare_last_error());
    tare_quantized_free(matrix);
    return right;
}

static bool run_trial(trial self, tare_multiplier *const *multipliers)
{
    self.weights = calloc(self.rows * self.columns, sizeof(float));
    self.decoded = calloc(self.rows * self.columns, sizeof(float));
    self.inputs = calloc(self.batch * self.columns, sizeof(float));
    self.outputs = calloc(self.batch * self.rows, sizeof(float));
    bool right = self.weights && self.decoded && self.inputs && self.outputs;

    if (right)
        fill(&self);
    for (int scheme = 0; right && scheme < TARE_SCHEME_COUNT; scheme++)
        right = !tare_scheme_name((tare_scheme)scheme) ||
                try_scheme(&self, (tare_scheme)scheme, multipliers);
    free(self.weights);
    free(self.decoded);
    free(self.inputs);
    free(self.outputs);
    return right;
}

int main(void)
{
    /* The least; past a batch, a tile and every width's span; and long enough to overflow 32 bits.
     */
    static const size_t shapes[][3] = {{1, 1, 1},     {17, 33, 67},  {3, 16417, 6},
                                       {2, 70001, 2}, {257, 64, 15}, {33, 576, 9}};
    tare_multiplier *multipliers[16] = {0}, **next = multipliers;
    bool right = true;

    for (size_t i = 0; tare_kernel_set_at(i); i++) {
        printf("%s\n", tare_kernel_set_at(i)->name);
        for (size_t threads = 1; threads <= (i == 0 ? 3 : 1); threads += 2)
            right &= tare_multiplier_open(next++, &(tare_multiplier_options){
                                                      sizeof(tare_multiplier_options), threads,
                                                      tare_kernel_set_at(i)->name}) == TARE_OK;
    }
    for (size_t i = 0; right && i < 2 * sizeof shapes / sizeof *shapes; i++)
        right = run_trial((trial){shapes[i / 2][0], shapes[i / 2][1], shapes[i / 2][2], 96,
                                  .kind = i % 2 ? SATURATING : GAUSSIAN},
                          multipliers);
    for (int i = 0; right && i < 48; i++)
        right = run_trial((trial){roll(100), roll(200), roll(20), 32 * roll(2),
                                  .kind = (data_kind)(i % DATA_KINDS)},
                          multipliers);
    while (next > multipliers)
        tare_multiplier_close(*--next);
    return !right;
}
