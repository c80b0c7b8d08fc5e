/* Fitting value = a * size^b. */
#include <tare/scaling.h>

#include "core/base/number.h"
#include "core/stats/distribution.h"

/* Of the logarithms, updated in Welford's way so that nothing cancels. */
typedef struct moments {
    size_t count;
    double mean_x, mean_y, xx, xy, yy;
    double distinct[3];
    size_t distinct_count; /* counted up to three */
} moments;

static void add_pair(moments *sums, double x, double y)
{
    double dx = x - sums->mean_x, dy = y - sums->mean_y;
    bool is_new = sums->distinct_count < TARE_COUNT_OF(sums->distinct);

    sums->count++;
    sums->mean_x += dx / (double)sums->count;
    sums->mean_y += dy / (double)sums->count;
    sums->xx += dx * (x - sums->mean_x);
    sums->xy += dx * (y - sums->mean_y);
    sums->yy += dy * (y - sums->mean_y);
    for (size_t i = 0; i < sums->distinct_count; i++)
        is_new &= sums->distinct[i] != x;
    if (is_new)
        sums->distinct[sums->distinct_count++] = x;
}

static bool is_near(double exponent, double usual)
{
    return fabs(exponent - usual) < 0.15;
}

/* The usual classes are half a power apart. A flat line explains no variance however well it
 * fits, so it is judged by the scatter around it. */
static bool supports_a_label(const tare_scaling_law *law, double scatter)
{
    bool is_narrow = law->upper - law->exponent <= 0.5;
    bool is_flat = is_near(law->exponent, 0) && scatter < log(1.5);

    return law->r_squared >= 0.99 || (is_narrow && (law->r_squared >= 0.9 || is_flat));
}

static void name_complexity(tare_scaling_law *law, double scatter)
{
    static const struct {
        double exponent;
        const char *name;
    } usual[] = {{0, "O(1)"},       {0.5, "O(sqrt(n))"}, {1, "O(n)"},
                 {1.5, "O(n^1.5)"}, {2, "O(n^2)"},       {3, "O(n^3)"}};
    const char *name = NULL;

    for (size_t i = 0; i < TARE_COUNT_OF(usual); i++)
        name = is_near(law->exponent, usual[i].exponent) ? usual[i].name : name;
    if (!supports_a_label(law, scatter))
        name = "unknown";
    if (name)
        tare_format(law->complexity, sizeof law->complexity, "%s", name);
    else
        tare_format(law->complexity, sizeof law->complexity, "O(n^%.1f)", law->exponent);
}

tare_status tare_fit_scaling(tare_scaling_law *out, const double *sizes, const double *values,
                             size_t count)
{
    moments sums = {0};
    TARE_REQUIRE(out);
    if (count > 0) {
        TARE_REQUIRE(sizes);
        TARE_REQUIRE(values);
    }

    for (size_t i = 0; i < count; i++) {
        if (sizes[i] > 0 && values[i] > 0 && isfinite(sizes[i]) && isfinite(values[i]))
            add_pair(&sums, log(sizes[i]), log(values[i]));
    }
    if (sums.distinct_count < 3 || !(sums.xx > 0))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a scaling fit needs three distinct sizes and has %zu, after dropping "
                         "%zu of %zu pairs that are not positive and finite",
                         sums.distinct_count, count - sums.count, count);

    double slope = sums.xy / sums.xx, dof = (double)sums.count - 2;
    double unexplained = fmax(0, sums.yy - slope * sums.xy);
    double scatter = sqrt(unexplained / dof);
    double half_width = tare_student_critical(0.025, dof) * scatter / sqrt(sums.xx);
    *out = (tare_scaling_law){.coefficient = exp(sums.mean_y - slope * sums.mean_x),
                              .exponent = slope,
                              .lower = slope - half_width,
                              .upper = slope + half_width,
                              .r_squared = sums.yy > 0 ? 1 - unexplained / sums.yy : 1,
                              .used = sums.count,
                              .dropped = count - sums.count};
    name_complexity(out, scatter);
    return TARE_OK;
}
