/* A cold product costs something for each call, each row, each column and each weight. Four shapes
 * give those four costs. */
#include <stdlib.h>

#include "core/stats/sample.h"
#include "ml/quant/interleaved_run.h"

enum {
    LARGEST_BATCH = 64, /* a larger one is this one repeated */
    SEED = 1
};

static const size_t calibration_rows[] = {128, 1280}, calibration_columns[] = {256, 1792};
static const double seconds_each[2][2] = {{0.02, 0.04}, {0.04, 0.3}};

struct tare_speed_estimator {
    tare_scheme_set schemes;
    double times_s[TARE_SCHEME_COUNT][2][2];
};

static tare_status calibrate(tare_speed_estimator *out, tare_quant_bench *bench,
                             const float *weights)
{
    double repeats = fmax(1, (double)bench->options.batch / LARGEST_BATCH);
    tare_status status = TARE_OK;

    bench->options.batch = repeats > 1 ? LARGEST_BATCH : bench->options.batch;
    bench->options.cache = TARE_CACHE_COLD;
    bench->has_own_time = true;
    out->schemes = bench->schemes;
    for (size_t corner = 0; status == TARE_OK && corner < 4; corner++) {
        size_t row = corner / 2, column = corner % 2;
        tare_interleaved_run timing = {bench->schemes};
        status = tare_time_schemes(&timing, bench, weights, calibration_rows[row],
                                   calibration_columns[column], seconds_each[row][column]);
        TARE_EACH_SCHEME (i, status == TARE_OK ? bench->schemes : 0)
            out->times_s[i][row][column] =
                repeats *
                tare_select_quantile(timing.times_s[i].values, timing.times_s[i].count, 0.5);
        tare_interleaved_clear(&timing);
    }
    return status;
}

tare_status tare_speed_estimator_new(tare_speed_estimator **out, const tare_quant_options *options)
{
    tare_quant_bench bench;
    float *weights = NULL;
    TARE_REQUIRE(out);
    *out = malloc(sizeof **out);
    if (!*out)
        return tare_fail_memory();

    tare_status status = tare_quant_bench_open(&bench, options);
    if (status == TARE_OK)
        status = tare_gaussian_floats(&weights, calibration_rows[1] * calibration_columns[1], SEED);
    if (status == TARE_OK)
        status = calibrate(*out, &bench, weights);
    free(weights);
    tare_quant_bench_close(&bench);
    if (status != TARE_OK) {
        free(*out);
        *out = NULL;
    }
    return status;
}

void tare_speed_estimator_free(tare_speed_estimator *estimator)
{
    free(estimator);
}

/* Noise can make a cost negative, which far from the four shapes would make a time so. */
static double predict_s(const double times_s[2][2], double rows, double columns)
{
    double r0 = (double)calibration_rows[0], r1 = (double)calibration_rows[1];
    double c0 = (double)calibration_columns[0], c1 = (double)calibration_columns[1];
    double more_rows_s = times_s[1][0] - times_s[0][0],
           more_columns_s = times_s[0][1] - times_s[0][0];
    double weight_s = fmax(times_s[1][1] - times_s[0][0] - more_rows_s - more_columns_s, 0) /
                      ((r1 - r0) * (c1 - c0));
    double row_s = fmax(more_rows_s / (r1 - r0) - weight_s * c0, 0);
    double column_s = fmax(more_columns_s / (c1 - c0) - weight_s * r0, 0);
    double call_s = fmax(times_s[0][0] - r0 * row_s - c0 * column_s - r0 * c0 * weight_s, 1e-9);

    return call_s + rows * row_s + columns * column_s + rows * columns * weight_s;
}

tare_status tare_estimate_speed_improvement(double *speedup, double *time_s,
                                            const tare_speed_estimator *estimator,
                                            tare_scheme scheme, size_t rows, size_t columns)
{
    TARE_REQUIRE(speedup);
    TARE_REQUIRE(time_s);
    TARE_REQUIRE(estimator);
    TARE_TRY(tare_check_scheme(scheme));
    TARE_TRY(tare_check_shape(rows, columns));
    if (!(estimator->schemes & TARE_ONLY(scheme)))
        return tare_fail(TARE_ERR_ARGUMENT, "%s was not among the estimator's schemes",
                         tare_schemes[scheme].name);

    double padded_rows = (double)(tare_divide_up(rows, TARE_PANEL_ROWS) * TARE_PANEL_ROWS);
    double padded_columns =
        (double)(tare_divide_up(columns, TARE_CHUNK_COLUMNS) * TARE_CHUNK_COLUMNS);
    *time_s = predict_s(estimator->times_s[scheme], padded_rows, padded_columns);
    *speedup =
        predict_s(estimator->times_s[TARE_SCHEME_FP32], padded_rows, padded_columns) / *time_s;
    return TARE_OK;
}
