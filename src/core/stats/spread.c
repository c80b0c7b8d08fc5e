#include "core/stats/spread.h"

#include "core/stats/distribution.h"
#include "core/stats/sample.h"

/* Caps the prior's weight: more gains little, and risks false alarms. */
static const double most_prior_dof = 60;
static const double lightest_tails = 1000, heaviest_tails = 3;

enum {
    FEWEST_TO_SHRINK = 4,
    FEWEST_FOR_TAILS = 500
};

/* The logarithm of a sample variance: how far its mean lies from the true one's, and its variance.
 * These are digamma(x) - log(x) and trigamma(x) for half the degrees of freedom, by their
 * asymptotic series. */
static double log_bias(double dof)
{
    double x = dof / 2, y = x + 4;

    return log(y / x) - 1 / (2 * y) - 1 / (12 * y * y) - 1 / x - 1 / (x + 1) - 1 / (x + 2) -
           1 / (x + 3);
}

static double log_variance(double dof)
{
    double x = dof / 2, sum = 0;

    for (int i = 0; i < 4; i++, x++)
        sum += 1 / (x * x);
    return sum + 1 / x + 1 / (2 * x * x) + 1 / (6 * x * x * x);
}

/* Solves f(dof) = wanted for a decreasing f. */
static double solve_dof(double (*f)(double), double wanted, double least, double most)
{
    for (int i = 0; i < 12; i++) {
        double middle = sqrt(least * most);
        if (f(middle) > wanted)
            least = middle;
        else
            most = middle;
    }
    return least;
}

static tare_spread fit_prior(const tare_spread *spreads, size_t count)
{
    double used = 0, mean = 0, squares = 0, by_chance = 0;

    for (size_t i = 0; i < count; i++) {
        if (!(spreads[i].variance > 0 && spreads[i].dof > 0))
            continue;
        double value = log(spreads[i].variance) - log_bias(spreads[i].dof);
        double step = value - mean;
        mean += step / ++used;
        squares += step * (value - mean);
        by_chance += log_variance(spreads[i].dof);
    }
    if (used < FEWEST_TO_SHRINK)
        return (tare_spread){0, 0};

    double dof = solve_dof(log_variance, squares / (used - 1) - by_chance / used, 0.5,
                           fmin(most_prior_dof, used));
    return (tare_spread){exp(mean + log_bias(dof)), dof};
}

void tare_shrink_spreads(tare_spread *spreads, size_t count)
{
    tare_spread prior = fit_prior(spreads, count);

    for (size_t i = 0; prior.dof > 0 && i < count; i++) {
        tare_spread *own = &spreads[i];
        bool is_constant = own->variance == 0 && own->dof >= 4;
        bool is_noisier =
            own->dof >= 4 && log(own->variance / prior.variance) > 3 * sqrt(2 / own->dof);
        if (is_constant || is_noisier)
            continue;
        own->variance =
            (own->dof * own->variance + prior.dof * prior.variance) / (own->dof + prior.dof);
        own->dof += prior.dof;
    }
}

static double tail_weight(double dof)
{
    return tare_student_critical(0.005, dof) / tare_student_critical(0.125, dof);
}

tare_tails tare_fit_tails(double *sizes, size_t count)
{
    double body = count < FEWEST_FOR_TAILS ? 0 : tare_select_quantile(sizes, count, 0.75);
    if (body == 0)
        return (tare_tails){1, lightest_tails};

    /* Less one standard error, so that chance alone seldom widens the tests. */
    double weight =
        tare_select_quantile(sizes, count, 0.99) / body / (1 + 1.5 / sqrt((double)count));
    double dof = solve_dof(tail_weight, weight, heaviest_tails, lightest_tails);
    return (tare_tails){body / tare_student_critical(0.125, dof), dof};
}

double tare_robust_deviation(double *values, size_t count, double centre)
{
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return 1.4826 * tare_select_quantile(values, count, 0.5);
}
