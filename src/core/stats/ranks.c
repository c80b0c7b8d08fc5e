/* Rank tests: Mann-Whitney and Wilcoxon. */
#include <tare/significance.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

/* Where SciPy stops counting and starts approximating. */
enum {
    LARGEST_EXACT_SIDE = 8,
    MOST_EXACT_PAIRS = 50,
    MOST_EXACT_TIED_PAIRS = 13
};

typedef struct ranked {
    double value; /* replaced by its rank */
    bool favours_a;
} ranked;

typedef struct ranking {
    double a_sum;    /* of the ranks that favour a */
    double tie_term; /* the sum of t^3 - t over groups of t equal values */
} ranking;

static int by_value(const void *left, const void *right)
{
    double a = ((const ranked *)left)->value, b = ((const ranked *)right)->value;

    return (a > b) - (a < b);
}

/* Equal values share the mean of their ranks. */
static ranking assign_ranks(ranked *items, size_t count)
{
    ranking result = {0, 0};

    qsort(items, count, sizeof *items, by_value);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && items[end].value == items[begin].value)
            end++;
        double tied = (double)(end - begin);
        result.tie_term += tied * tied * tied - tied;
        for (size_t i = begin; i < end; i++) {
            items[i].value = (double)(begin + 1 + end) / 2;
            result.a_sum += items[i].favours_a ? items[i].value : 0;
        }
    }
    return result;
}

static double two_sided(double tail)
{
    return fmin(1, 2 * tail);
}

/* U's distribution has the generating function prod (1 - q^(large + i)) / (1 - q^i), for i from
 * 1 to `small`, so each factor is one pass over the counts. */
static tare_status count_mann_whitney(tare_test_result *out, size_t u, size_t small, size_t large)
{
    long double *ways = calloc(u + 1, sizeof *ways);
    long double orderings = 1, as_extreme = 0;
    if (!ways)
        return tare_fail_memory();

    ways[0] = 1;
    for (size_t i = 1; i <= small; i++) {
        for (size_t k = u; k >= large + i; k--)
            ways[k] -= ways[k - large - i];
        for (size_t k = i; k <= u; k++)
            ways[k] += ways[k - i];
        orderings *= (long double)(large + i) / (long double)i;
    }
    for (size_t k = 0; k <= u; k++)
        as_extreme += ways[k];
    free(ways);
    out->p_value = two_sided((double)(as_extreme / orderings));
    out->least_p_value = two_sided((double)(1 / orderings));
    out->exact = true;
    return TARE_OK;
}

tare_status tare_mann_whitney_test(tare_test_result *out, const double *a, size_t a_count,
                                   const double *b, size_t b_count)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(a, a_count));
    TARE_TRY(tare_check_sample(b, b_count));

    size_t count = a_count + b_count;
    ranked *items = calloc(count, sizeof *items);
    if (!items)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++)
        items[i] = i < a_count ? (ranked){a[i], true} : (ranked){b[i - a_count], false};
    ranking ranks = assign_ranks(items, count);
    free(items);

    double n = (double)count, pairs = (double)a_count * (double)b_count;
    double u = ranks.a_sum - (double)a_count * (double)(a_count + 1) / 2;
    *out = (tare_test_result){u, 1, 1, 2 * u / pairs - 1, NAN, false};

    size_t small = a_count < b_count ? a_count : b_count;
    if (ranks.tie_term == 0 && small <= LARGEST_EXACT_SIDE)
        return count_mann_whitney(out, (size_t)fmin(u, pairs - u), small, count - small);

    double variance = pairs / 12 * (n + 1 - ranks.tie_term / (n * (n - 1)));
    if (variance > 0) {
        out->p_value = two_sided(tare_normal_tail((fabs(u - pairs / 2) - 0.5) / sqrt(variance)));
        out->least_p_value = two_sided(tare_normal_tail((pairs / 2 - 0.5) / sqrt(variance)));
    }
    return TARE_OK;
}

/* The share of sign patterns whose rank sum is at most `limit`. Doubled ranks are whole numbers
 * even with ties. */
static double count_sign_patterns(const ranked *items, size_t count, double limit)
{
    double ways[MOST_EXACT_PAIRS * (MOST_EXACT_PAIRS + 1) / 2 + 1] = {1};
    size_t doubled_limit = (size_t)(2 * limit);
    double patterns = 0;

    for (size_t i = 0; i < count; i++) {
        size_t doubled_rank = (size_t)(2 * items[i].value);
        for (size_t sum = doubled_limit; sum >= doubled_rank; sum--)
            ways[sum] += ways[sum - doubled_rank];
    }
    for (size_t sum = 0; sum <= doubled_limit; sum++)
        patterns += ways[sum];
    return ldexp(patterns, -(int)count);
}

tare_status tare_wilcoxon_test(tare_test_result *out, const double *a, const double *b,
                               size_t count)
{
    TARE_REQUIRE(out);
    TARE_TRY(tare_check_sample(a, count));
    TARE_TRY(tare_check_sample(b, count));

    ranked *items = calloc(count, sizeof *items);
    if (!items)
        return tare_fail_memory();
    size_t nonzero = 0;
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i])
            items[nonzero++] = (ranked){fabs(a[i] - b[i]), a[i] > b[i]};
    }
    ranking ranks = assign_ranks(items, nonzero);

    double n = (double)nonzero, total = n * (n + 1) / 2;
    bool untied = ranks.tie_term == 0 && nonzero == count;
    out->statistic = fmin(ranks.a_sum, total - ranks.a_sum);
    out->effect_size = nonzero ? 2 * ranks.a_sum / total - 1 : 0;
    out->degrees_of_freedom = NAN;
    out->exact = nonzero == 0 || count <= (untied ? MOST_EXACT_PAIRS : MOST_EXACT_TIED_PAIRS);
    if (out->exact) {
        out->p_value = two_sided(count_sign_patterns(items, nonzero, out->statistic));
        out->least_p_value = two_sided(ldexp(1, -(int)nonzero));
    } else {
        double deviation = sqrt(total * (2 * n + 1) / 12 - ranks.tie_term / 48);
        out->p_value = two_sided(tare_normal_tail((total / 2 - out->statistic) / deviation));
        out->least_p_value = two_sided(tare_normal_tail(total / 2 / deviation));
    }
    free(items);
    return TARE_OK;
}
