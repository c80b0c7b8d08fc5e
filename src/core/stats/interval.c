#include <tare/stats.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

enum {
    STRETCHES = 10
};

static double student_half_width(const double *values, size_t count, double confidence)
{
    return tare_student_critical((1 - confidence) / 2, (double)(count - 1)) *
           sqrt(tare_variance(values, count) / (double)count);
}

tare_status tare_mean_interval(tare_interval *out, const double *values, size_t count,
                               double confidence)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(values, count));
    TARE_TRY(tare_check_confidence(confidence));

    double mean = tare_mean(values, count);
    *out = (tare_interval){mean, NAN, NAN, NAN};
    if (count > 1) {
        double half_width = student_half_width(values, count, confidence);
        *out = (tare_interval){mean, mean - half_width, mean + half_width, confidence};
    }
    return TARE_OK;
}

tare_status tare_serial_mean_interval(tare_interval *out, const double *values, size_t count,
                                      double confidence)
{
    TARE_TRY(tare_mean_interval(out, values, count, confidence));
    if (count <= STRETCHES)
        return TARE_OK;

    double means[STRETCHES];
    for (size_t i = 0; i < STRETCHES; i++) {
        size_t begin = i * count / STRETCHES, end = (i + 1) * count / STRETCHES;
        means[i] = tare_mean(values + begin, end - begin);
    }
    double half_width = student_half_width(means, STRETCHES, confidence);
    out->lower = fmin(out->lower, out->estimate - half_width);
    out->upper = fmax(out->upper, out->estimate + half_width);
    return TARE_OK;
}

/* The chance that the median lies between the values `trimmed` places from either end. */
static double median_coverage(size_t trimmed, size_t count)
{
    return 1 - 2 * tare_coin_cdf(trimmed, count);
}

tare_status tare_median_interval(tare_interval *out, const double *values, size_t count,
                                 double confidence)
{
    double *sorted;
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_confidence(confidence));
    TARE_TRY(tare_sorted_copy(&sorted, values, count));

    *out = (tare_interval){tare_sorted_quantile(sorted, count, 0.5), NAN, NAN, NAN};
    if (count > 1) {
        size_t trimmed = 0, too_many = count / 2;
        while (too_many - trimmed > 1) {
            size_t middle = (trimmed + too_many) / 2;
            if (median_coverage(middle, count) >= confidence)
                trimmed = middle;
            else
                too_many = middle;
        }
        out->lower = sorted[trimmed];
        out->upper = sorted[count - 1 - trimmed];
        out->confidence = median_coverage(trimmed, count);
    }
    free(sorted);
    return TARE_OK;
}
