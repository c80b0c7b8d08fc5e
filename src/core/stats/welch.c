/* Comparisons of means: Welch's test and Cohen's d. */
#include <tare/significance.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"
#include "core/stats/uncertainty.h"

static double standardize(double difference, double variance)
{
    return difference == 0 && variance == 0 ? 0 : difference / sqrt(variance);
}

static double square_sum(const double *values, size_t count)
{
    return count > 1 ? tare_variance(values, count) * (double)(count - 1) : 0;
}

tare_status tare_effect_size(double *out, const double *a, size_t a_count, const double *b,
                             size_t b_count)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(a, a_count));
    TARE_TRY(tare_check_sample(b, b_count));

    double pooled =
        (square_sum(a, a_count) + square_sum(b, b_count)) / (double)(a_count + b_count - 2);
    *out = standardize(tare_mean(a, a_count) - tare_mean(b, b_count), pooled);
    return TARE_OK;
}

tare_status tare_paired_effect_size(double *out, const double *a, const double *b, size_t count)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(a, count));
    TARE_TRY(tare_check_sample(b, count));

    double *differences = malloc(count * sizeof *differences);
    if (!differences)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        differences[i] = a[i] - b[i];
    *out = standardize(tare_mean(differences, count), tare_variance(differences, count));
    free(differences);
    return TARE_OK;
}

static tare_uncertainty noise_of_mean(const double *values, size_t count)
{
    return tare_uncertainty_of_mean(sqrt(tare_variance(values, count)), count);
}

tare_status tare_welch_test(tare_test_result *out, const double *a, size_t a_count, const double *b,
                            size_t b_count)
{
    TARE_REQUIRE(out);
    *out = (tare_test_result){NAN, NAN, NAN, NAN, NAN, false};
    TARE_TRY(tare_effect_size(&out->effect_size, a, a_count, b, b_count));
    if (a_count < 2 || b_count < 2)
        return TARE_OK;

    tare_uncertainty noise =
        tare_uncertainty_apart(noise_of_mean(a, a_count), noise_of_mean(b, b_count));
    if (noise.partial) /* a variance overflowed */
        return TARE_OK;

    double difference = tare_mean(a, a_count) - tare_mean(b, b_count);
    out->statistic = difference / noise.error;
    out->degrees_of_freedom = noise.error > 0 ? noise.dof : NAN;
    out->least_p_value = 0;
    if (!isnan(out->statistic))
        out->p_value = tare_chance_of_difference(difference, noise);
    return TARE_OK;
}
