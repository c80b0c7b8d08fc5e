#include "ml/quant/quant_evaluation.h"

#include <stdlib.h>

#include "core/base/number.h"

enum {
    MOST_COLUMNS = 1 << 20,
    WEIGHT_SEED = 1
};

tare_status tare_evaluation_open(tare_quant_evaluation *out, const tare_quant_options *options)
{
    *out = (tare_quant_evaluation){0};
    return tare_quant_bench_open(&out->bench, options);
}

static void free_timing(void *timing)
{
    tare_interleaved_clear(timing);
    free(timing);
}

void tare_evaluation_close(tare_quant_evaluation *evaluation)
{
    tare_quant_bench_close(&evaluation->bench);
    tare_list_clear(&evaluation->layers, free);
    tare_table_clear(&evaluation->timings, free_timing);
}

tare_status tare_evaluation_add(tare_quant_evaluation *evaluation, const char *name, size_t rows,
                                size_t columns, tare_scheme stored)
{
    TARE_TRY(tare_check_shape(rows, columns));
    if (columns > MOST_COLUMNS)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu inputs are too many to time: the most is %d",
                         columns, MOST_COLUMNS);

    tare_layer *layer = malloc(sizeof *layer);
    TARE_TRY(tare_list_push(&evaluation->layers, layer, free));
    *layer = (tare_layer){name, rows, columns, .shape = "", stored};
    layer->accuracy.bytes[TARE_SCHEME_FP32] =
        (double)tare_matrix_bytes(TARE_SCHEME_FP32, rows, columns);
    layer->accuracy.bytes[stored] = (double)tare_matrix_bytes(stored, rows, columns);
    tare_format(layer->shape, sizeof layer->shape, "%zux%zu", rows, columns);
    evaluation->weights += (double)rows * (double)columns;
    if (!tare_table_get(&evaluation->timings, layer->shape))
        TARE_TRY(tare_table_put(&evaluation->timings, layer->shape,
                                calloc(1, sizeof(tare_interleaved_run)), free_timing));
    layer->timing = tare_table_get(&evaluation->timings, layer->shape);
    layer->timing->schemes |= evaluation->bench.schemes | TARE_ONLY(stored);
    return TARE_OK;
}

bool tare_evaluation_needs_weights(const tare_quant_evaluation *evaluation, size_t index)
{
    const tare_layer *layer = evaluation->layers.items[index];

    return !evaluation->only_times || layer->timing->times_s[0].count == 0;
}

static void expect_end(tare_quant_evaluation *evaluation)
{
    tare_quant_bench *bench = &evaluation->bench;
    double checking_s = tare_session_elapsed_s(&bench->session) - evaluation->timing_s;

    bench->session.expected_end_s =
        checking_s * evaluation->weights / evaluation->weights_done + evaluation->timing_s +
        (double)(evaluation->timings.count - evaluation->shapes_timed) * bench->options.max_time_s;
}

tare_status tare_evaluation_measure(tare_quant_evaluation *evaluation, size_t index,
                                    const float *weights, size_t rows)
{
    tare_layer *layer = evaluation->layers.items[index];
    tare_quant_bench *bench = &evaluation->bench;

    bench->session.progress.name = layer->name ? layer->name : layer->shape;
    bench->session.progress.samples = index;
    if (!evaluation->only_times)
        TARE_TRY(tare_measure_accuracy(&layer->accuracy, bench, weights, rows, layer->columns));
    for (size_t i = 0; i < TARE_SCHEME_COUNT; i++)
        layer->accuracy.bytes[i] =
            rint(layer->accuracy.bytes[i] * (double)layer->rows / (double)rows);
    evaluation->weights_done += (double)layer->rows * (double)layer->columns;
    expect_end(evaluation);
    if (layer->timing->times_s[0].count > 0)
        return TARE_OK;

    double began_s = tare_session_elapsed_s(&bench->session);
    TARE_TRY(tare_time_schemes(layer->timing, bench, weights, layer->rows, layer->columns,
                               bench->options.max_time_s));
    evaluation->timing_s += tare_session_elapsed_s(&bench->session) - began_s;
    evaluation->shapes_timed++;
    return TARE_OK;
}

static tare_status evaluate_shape(tare_run *run, tare_quant_evaluation *evaluation, size_t rows,
                                  size_t columns)
{
    float *weights;
    TARE_TRY(tare_evaluation_add(evaluation, NULL, rows, columns, TARE_SCHEME_FP32));
    size_t held_rows = tare_timed_rows(rows, columns);
    TARE_TRY(tare_gaussian_floats(&weights, held_rows * columns, WEIGHT_SEED));

    tare_status status = tare_evaluation_measure(evaluation, 0, weights, held_rows);
    free(weights);
    TARE_TRY(status);
    return tare_evaluation_record(run, evaluation,
                                  ((const tare_layer *)evaluation->layers.items[0])->shape);
}

tare_status tare_compare_schemes(tare_run *run, size_t rows, size_t columns,
                                 const tare_quant_options *options)
{
    tare_quant_evaluation evaluation;
    TARE_REQUIRE(run);

    tare_status status = tare_evaluation_open(&evaluation, options);
    if (status == TARE_OK)
        status = evaluate_shape(run, &evaluation, rows, columns);
    tare_evaluation_close(&evaluation);
    return status;
}
