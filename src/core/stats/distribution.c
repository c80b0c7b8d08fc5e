#include "core/stats/distribution.h"

#include <float.h>

double tare_normal_tail(double z)
{
    return erfc(z * M_SQRT1_2) / 2;
}

double tare_normal_quantile(double probability)
{
    double low = -40, high = 40;

    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        if (tare_normal_tail(-middle) < probability)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

/* lgamma itself writes to a global. */
static double log_gamma(double x)
{
    int sign;

    return lgamma_r(x, &sign);
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* The continued fraction 1 + d1/(1 + d2/(1 + ...)) of the incomplete beta function, evaluated
 * by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double value = 1, numerators = 1, denominators = 0;

    for (int term = 1; term < 100000; term++) {
        double m = floor(term / 2.0);
        double d = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                            : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        numerators = away_from_zero(1 + d / numerators);
        denominators = 1 / away_from_zero(1 + d * denominators);
        value *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 4 * DBL_EPSILON)
            break;
    }
    return value;
}

/* The regularised incomplete beta function. The caller passes 1 - x, which it can compute
 * without cancellation. */
static double incomplete_beta(double a, double b, double x, double complement)
{
    double front =
        exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log(complement));

    /* The fraction converges quickly only below the distribution's peak. */
    if (x < (a + 1) / (a + b + 2))
        return front / (a * beta_fraction(a, b, x));
    return 1 - front / (b * beta_fraction(b, a, complement));
}

double tare_student_tail(double t, double degrees_of_freedom)
{
    double total = degrees_of_freedom + t * t;
    double both_tails = isinf(total) ? 0
                                     : incomplete_beta(degrees_of_freedom / 2, 0.5,
                                                       degrees_of_freedom / total, t * t / total);

    return t >= 0 ? both_tails / 2 : 1 - both_tails / 2;
}

static double solve_student_tail(double tail, double degrees_of_freedom)
{
    double low = 0, high = 4;

    while (tare_student_tail(high, degrees_of_freedom) > tail)
        high *= 2;
    for (int step = 0; step < 48; step++) {
        double middle = (low + high) / 2;
        if (tare_student_tail(middle, degrees_of_freedom) > tail)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

/* A large file asks for the same few values once for each of its metrics. */
double tare_student_critical(double tail, double degrees_of_freedom)
{
    static _Thread_local struct {
        double tail, degrees_of_freedom, critical;
    } recent[4];
    static _Thread_local size_t oldest;

    for (size_t i = 0; i < 4; i++) {
        if (recent[i].tail == tail && recent[i].degrees_of_freedom == degrees_of_freedom)
            return recent[i].critical;
    }
    oldest = (oldest + 1) % 4;
    recent[oldest].tail = tail;
    recent[oldest].degrees_of_freedom = degrees_of_freedom;
    return recent[oldest].critical = solve_student_tail(tail, degrees_of_freedom);
}

double tare_coin_cdf(size_t heads, size_t flips)
{
    return incomplete_beta((double)(flips - heads), (double)heads + 1, 0.5, 0.5);
}
