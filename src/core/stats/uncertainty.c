#include "core/stats/uncertainty.h"

#include "core/stats/distribution.h"

tare_uncertainty tare_uncertainty_of_mean(double stddev, size_t count)
{
    if (count < 2 || !isfinite(stddev) || stddev < 0)
        return TARE_UNKNOWN_NOISE;
    return (tare_uncertainty){stddev / sqrt((double)count), (double)count - 1, false};
}

tare_uncertainty tare_uncertainty_times(tare_uncertainty noise, double factor)
{
    noise.error *= fabs(factor);
    return isfinite(noise.error) ? noise : TARE_UNKNOWN_NOISE;
}

static double share_of_dof(tare_uncertainty part, double whole)
{
    return part.error > 0 ? pow(part.error / whole, 4) / part.dof : 0;
}

/* Welch and Satterthwaite's degrees of freedom. */
tare_uncertainty tare_uncertainty_apart(tare_uncertainty a, tare_uncertainty b)
{
    double error = hypot(a.error, b.error);
    double shares = share_of_dof(a, error) + share_of_dof(b, error);

    return (tare_uncertainty){error, shares > 0 ? 1 / shares : TARE_AMPLE_DOF,
                              a.partial || b.partial};
}

tare_uncertainty tare_uncertainty_together(tare_uncertainty a, tare_uncertainty b)
{
    double dof = fmin(a.error > 0 ? a.dof : TARE_AMPLE_DOF, b.error > 0 ? b.dof : TARE_AMPLE_DOF);

    return (tare_uncertainty){a.error + b.error, dof, a.partial || b.partial};
}

double tare_chance_of_difference(double difference, tare_uncertainty noise)
{
    if (difference == 0 || isinf(noise.error))
        return 1;
    return noise.error > 0 ? 2 * tare_student_tail(fabs(difference) / noise.error, noise.dof) : 0;
}
