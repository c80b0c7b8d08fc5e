#include "ml/quant/quant_evaluation.h"

#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/seconds.h"

enum {
    MOST_COLUMNS = 1 << 20,
    WEIGHT_SEED = 1
};

tare_status tare_study_open(tare_study *out, const tare_quant_options *options)
{
    *out = (tare_study){0};
    return tare_quant_bench_open(&out->bench, options);
}

static void free_race(void *race)
{
    tare_race_clear(race);
    free(race);
}

void tare_study_close(tare_study *study)
{
    tare_quant_bench_close(&study->bench);
    tare_list_clear(&study->layers, free);
    tare_table_clear(&study->races, free_race);
}

tare_status tare_study_add(tare_study *study, const char *name, size_t rows, size_t columns)
{
    TARE_TRY(tare_check_shape(rows, columns));
    if (columns > MOST_COLUMNS)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu inputs are too many to time: the most is %d",
                         columns, MOST_COLUMNS);

    tare_layer *layer = malloc(sizeof *layer);
    TARE_TRY(tare_list_push(&study->layers, layer, free));
    *layer = (tare_layer){name, rows, columns, .shape = ""};
    tare_format(layer->shape, sizeof layer->shape, "%zux%zu", rows, columns);
    study->weights += (double)rows * (double)columns;
    if (!tare_table_get(&study->races, layer->shape))
        TARE_TRY(
            tare_table_put(&study->races, layer->shape, calloc(1, sizeof(tare_race)), free_race));
    layer->race = tare_table_get(&study->races, layer->shape);
    return TARE_OK;
}

static void expect_end(tare_study *study)
{
    tare_quant_bench *bench = &study->bench;
    double checking_s = tare_now_s() - bench->began_s - study->racing_s;

    bench->expected_end_s =
        checking_s * study->weights / study->weights_done + study->racing_s +
        (double)(study->races.count - study->races_run) * bench->options.max_time_s;
}

tare_status tare_study_measure(tare_study *study, size_t index, const float *weights, size_t rows)
{
    tare_layer *layer = study->layers.items[index];
    tare_quant_bench *bench = &study->bench;

    bench->progress.name = layer->name ? layer->name : layer->shape;
    bench->progress.samples = index;
    TARE_TRY(tare_measure_accuracy(&layer->accuracy, bench, weights, rows, layer->columns));
    for (size_t i = 0; i < TARE_SCHEME_COUNT; i++)
        layer->accuracy.bytes[i] =
            rint(layer->accuracy.bytes[i] * (double)layer->rows / (double)rows);
    study->weights_done += (double)layer->rows * (double)layer->columns;
    expect_end(study);
    if (layer->race->times_s[0].count > 0)
        return TARE_OK;

    double began_s = tare_now_s();
    TARE_TRY(tare_race_run(layer->race, bench, weights, layer->rows, layer->columns,
                           bench->options.max_time_s));
    study->racing_s += tare_now_s() - began_s;
    study->races_run++;
    return TARE_OK;
}

static tare_status study_shape(tare_run *run, tare_study *study, size_t rows, size_t columns)
{
    float *weights;
    TARE_TRY(tare_study_add(study, NULL, rows, columns));
    size_t held_rows = tare_race_rows(rows, columns);
    TARE_TRY(tare_gaussian_floats(&weights, held_rows * columns, WEIGHT_SEED));

    tare_status status = tare_study_measure(study, 0, weights, held_rows);
    free(weights);
    TARE_TRY(status);
    return tare_study_record(run, study, ((const tare_layer *)study->layers.items[0])->shape);
}

tare_status tare_compare_schemes(tare_run *run, size_t rows, size_t columns,
                                 const tare_quant_options *options)
{
    tare_study study;
    TARE_REQUIRE(run);

    tare_status status = tare_study_open(&study, options);
    if (status == TARE_OK)
        status = study_shape(run, &study, rows, columns);
    tare_study_close(&study);
    return status;
}
