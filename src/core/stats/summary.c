#include <tare/stats.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

tare_status tare_summarize(tare_summary *out, const double *values, size_t count)
{
    double *sorted;
    TARE_REQUIRE(out);
    TARE_TRY(tare_sorted_copy(&sorted, values, count));

    out->count = count;
    out->mean = tare_mean(values, count);
    out->median = tare_sorted_quantile(sorted, count, 0.5);
    out->min = sorted[0];
    out->max = sorted[count - 1];
    out->stddev = sqrt(tare_variance(values, count));
    out->cv = out->mean != 0 ? out->stddev / fabs(out->mean) : NAN;

    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(sorted[i] - out->median);
    out->mad = tare_select_quantile(sorted, count, 0.5);
    free(sorted);
    return TARE_OK;
}

tare_status tare_quantiles(double *out, const double *values, size_t count, const double *levels,
                           size_t level_count)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(levels);
    for (size_t i = 0; i < level_count; i++) {
        if (!(levels[i] >= 0 && levels[i] <= 1))
            return tare_fail(TARE_ERR_ARGUMENT, "the quantile level %g is outside 0 to 1",
                             levels[i]);
    }

    double *sorted;
    TARE_TRY(tare_sorted_copy(&sorted, values, count));
    for (size_t i = 0; i < level_count; i++)
        out[i] = tare_sorted_quantile(sorted, count, levels[i]);
    free(sorted);
    return TARE_OK;
}

/* The standard deviation that a normal sample with this spread about its median would have. */
static double robust_deviation(const tare_summary *summary, const double *values)
{
    if (summary->mad > 0)
        return summary->mad / 0.6745;

    double distance_sum = 0;
    for (size_t i = 0; i < summary->count; i++)
        distance_sum += fabs(values[i] - summary->median);
    return distance_sum / (double)summary->count * sqrt(M_PI_2);
}

tare_status tare_find_outliers(bool *is_outlier, const double *values, size_t count,
                               double threshold)
{
    tare_summary summary;
    TARE_REQUIRE(is_outlier);
    if (!(threshold > 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the outlier threshold %g is not positive", threshold);
    TARE_TRY(tare_summarize(&summary, values, count));

    double limit = threshold * robust_deviation(&summary, values);
    for (size_t i = 0; i < count; i++)
        is_outlier[i] = count >= 3 && fabs(values[i] - summary.median) > limit;
    return TARE_OK;
}
