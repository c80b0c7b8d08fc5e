#include <tare/significance.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

typedef struct placed {
    double p_value;
    size_t place;
} placed;

static int by_p_value(const void *left, const void *right)
{
    double a = ((const placed *)left)->p_value, b = ((const placed *)right)->p_value;

    return (a > b) - (a < b);
}

static void adjust_holm(double *out, const placed *sorted, size_t count)
{
    double highest = 0;

    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, sorted[i].p_value * (double)(count - i));
        out[sorted[i].place] = fmin(1, highest);
    }
}

static void adjust_benjamini_hochberg(double *out, const placed *sorted, size_t count)
{
    double lowest = 1;

    for (size_t rank = count; rank > 0; rank--) {
        lowest = fmin(lowest, sorted[rank - 1].p_value * (double)count / (double)rank);
        out[sorted[rank - 1].place] = lowest;
    }
}

tare_status tare_adjust_p_values(double *out, const double *p_values, size_t count,
                                 tare_adjustment adjustment)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(p_values, count));
    if (adjustment > TARE_ADJUST_BENJAMINI_HOCHBERG)
        return tare_fail(TARE_ERR_ARGUMENT, "unknown adjustment %d", (int)adjustment);
    for (size_t i = 0; i < count; i++) {
        if (p_values[i] < 0 || p_values[i] > 1)
            return tare_fail(TARE_ERR_ARGUMENT, "the p-value at index %zu is %g, outside 0 to 1", i,
                             p_values[i]);
    }

    placed *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        sorted[i] = (placed){p_values[i], i};
    qsort(sorted, count, sizeof *sorted, by_p_value);
    if (adjustment == TARE_ADJUST_HOLM)
        adjust_holm(out, sorted, count);
    else
        adjust_benjamini_hochberg(out, sorted, count);
    free(sorted);
    return TARE_OK;
}
