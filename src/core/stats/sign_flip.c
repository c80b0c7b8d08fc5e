#include <float.h>
#include <tare/significance.h>

#include "core/base/error.h"

enum {
    MOST_PAIRS = 20
};

tare_status tare_sign_flip_test(tare_test_result *out, const double *a, const double *b,
                                size_t count)
{
    TARE_REQUIRE(out);
    if (count > MOST_PAIRS)
        return tare_fail(TARE_ERR_ARGUMENT, "the sign-flip test takes at most %d pairs, not %zu",
                         MOST_PAIRS, count);
    *out = (tare_test_result){.degrees_of_freedom = NAN, .exact = true};
    TARE_TRY(tare_paired_effect_size(&out->effect_size, a, b, count));

    double magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        out->statistic += a[i] - b[i];
        magnitude += fabs(a[i] - b[i]);
    }

    /* Sums that differ only by rounding count as equally extreme. */
    double threshold = fabs(out->statistic) - (double)count * DBL_EPSILON * magnitude;
    size_t patterns = (size_t)1 << count, as_extreme = 0;
    for (size_t pattern = 0; pattern < patterns; pattern++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += pattern >> i & 1 ? b[i] - a[i] : a[i] - b[i];
        as_extreme += fabs(sum) >= threshold;
    }
    out->p_value = (double)as_extreme / (double)patterns;
    out->least_p_value = 2 / (double)patterns;
    return TARE_OK;
}
