#include "core/stats/sample.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/random.h"

tare_status tare_check_sample(const double *values, size_t count)
{
    if (!values || count == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "the sample is empty");
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return tare_fail(TARE_ERR_ARGUMENT, "the value at index %zu is %s", i,
                             isnan(values[i]) ? "NaN" : "infinite");
    }
    return TARE_OK;
}

tare_status tare_check_confidence(double confidence)
{
    if (confidence > 0 && confidence < 1)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT,
                     "confidence is %g: it must lie between 0 and 1, as 0.95 does", confidence);
}

/* Summing offsets from the first value gives a constant sample exactly its own mean, and long
 * double keeps huge values from overflowing. */
double tare_mean(const double *values, size_t count)
{
    long double offset_sum = 0;

    for (size_t i = 0; i < count; i++)
        offset_sum += (long double)values[i] - values[0];
    return (double)(values[0] + offset_sum / (long double)count);
}

double tare_variance(const double *values, size_t count)
{
    if (count < 2)
        return NAN;

    long double mean = tare_mean(values, count);
    long double square_sum = 0;
    for (size_t i = 0; i < count; i++)
        square_sum += (values[i] - mean) * (values[i] - mean);
    return (double)(square_sum / (long double)(count - 1));
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

void tare_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

tare_status tare_sorted_copy(double **out, const double *values, size_t count)
{
    TARE_TRY(tare_check_sample(values, count));
    *out = malloc(count * sizeof *values);
    if (!*out)
        return tare_fail_memory();
    memcpy(*out, values, count * sizeof *values);
    tare_sort(*out, count);
    return TARE_OK;
}

double tare_sorted_quantile(const double *sorted, size_t count, double level)
{
    double position = level * (double)(count - 1);
    size_t below = (size_t)position;

    if (below + 1 >= count)
        return sorted[count - 1];
    long double gap = (long double)sorted[below + 1] - sorted[below];
    return (double)(sorted[below] + (position - (double)below) * gap);
}

/* Hoare's selection: puts the value of the given rank in its place, with none larger before it
 * and none smaller after. Random pivots keep it linear on any order. */
static void select_rank(double *values, size_t count, size_t rank)
{
    tare_random random = {count};
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;

    while (low < high) {
        uint64_t bits = tare_random_next(&random);
        double pivot = values[(size_t)low + tare_take_below(&bits, (size_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < (ptrdiff_t)rank)
            low = left;
        if ((ptrdiff_t)rank < left)
            high = right;
    }
}

double tare_select_quantile(double *values, size_t count, double level)
{
    size_t below = (size_t)(level * (double)(count - 1));

    select_rank(values, count, below);
    select_rank(values + below + 1, count - below - 1, 0);
    return tare_sorted_quantile(values, count, level);
}
