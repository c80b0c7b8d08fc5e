#include "core/model/uncertainty.h"

#include "core/stats/distribution.h"
#include "core/stats/sample.h"

enum {
    AMPLE_DOF = 10000, /* beyond this, Student's t is practically normal */
    STRETCHES = 10,
    LEAST_STRETCH = 4
};

static const tare_uncertainty unknown = {.partial = true};

static tare_uncertainty of_mean(double stddev, size_t count)
{
    if (count < 2 || !isfinite(stddev) || stddev < 0)
        return unknown;
    return (tare_uncertainty){stddev / sqrt((double)count), (double)count - 1, false};
}

static tare_uncertainty wider(tare_uncertainty a, tare_uncertainty b)
{
    return a.partial || (!b.partial && b.error > a.error) ? b : a;
}

static size_t stretch_of(const tare_metric *metric, size_t sample, bool by_block)
{
    return by_block ? metric->blocks[sample] : sample * STRETCHES / metric->sample_count;
}

/* Samples from one process or one moment are correlated, so use batch means. */
static tare_uncertainty of_stretches(const tare_metric *metric, bool by_block)
{
    double mean = 0, squares = 0;
    size_t count = 0;

    for (size_t first = 0, end = 1; end <= metric->sample_count; end++) {
        if (end < metric->sample_count &&
            stretch_of(metric, end, by_block) == stretch_of(metric, first, by_block))
            continue;
        double next = tare_mean(metric->samples + first, end - first), step = next - mean;
        mean += step / (double)++count;
        squares += step * (next - mean);
        first = end;
    }
    return count < 2 ? unknown : of_mean(sqrt(squares / (double)(count - 1)), count);
}

static tare_uncertainty of_samples(const tare_metric *metric)
{
    size_t count = metric->sample_count;
    if (count < 2)
        return of_mean(metric->stddev, metric->n);

    tare_uncertainty noise = of_mean(sqrt(tare_variance(metric->samples, count)), count);
    if (metric->blocks)
        noise = wider(noise, of_stretches(metric, true));
    if (count / STRETCHES >= LEAST_STRETCH)
        noise = wider(noise, of_stretches(metric, false));
    return noise;
}

/* Bounds that state no confidence are taken for a 95% interval. A skewed one counts by its longer
 * side. */
static tare_uncertainty of_bounds(const tare_metric *metric)
{
    double confidence =
        metric->confidence > 0 && metric->confidence < 1 ? metric->confidence : 0.95;
    double dof = metric->n > 1 ? fmin((double)metric->n - 1, AMPLE_DOF) : AMPLE_DOF;
    double half_width = fmax(metric->upper - metric->value, metric->value - metric->lower);

    if (!(metric->lower <= metric->upper) || !isfinite(half_width))
        return unknown;
    return (tare_uncertainty){half_width / tare_student_critical((1 - confidence) / 2, dof), dof,
                              false};
}

tare_uncertainty tare_uncertainty_of(const tare_metric *metric)
{
    tare_uncertainty noise = of_samples(metric);

    /* A stated interval may cover noise that the standard deviation does not show. */
    if (noise.partial || (metric->sample_count < 2 && !isnan(metric->confidence)))
        noise = wider(noise, of_bounds(metric));
    return noise;
}

tare_uncertainty tare_uncertainty_times(tare_uncertainty noise, double factor)
{
    noise.error *= fabs(factor);
    return isfinite(noise.error) ? noise : unknown;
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

    return (tare_uncertainty){error, 1 / fmax(shares, 1.0 / AMPLE_DOF), a.partial || b.partial};
}

tare_uncertainty tare_uncertainty_together(tare_uncertainty a, tare_uncertainty b)
{
    double dof = fmin(a.error > 0 ? a.dof : AMPLE_DOF, b.error > 0 ? b.dof : AMPLE_DOF);

    return (tare_uncertainty){a.error + b.error, dof, a.partial || b.partial};
}

double tare_chance_of_difference(double difference, tare_uncertainty noise)
{
    if (difference == 0 || isinf(noise.error))
        return 1;
    return noise.error > 0 ? 2 * tare_student_tail(fabs(difference) / noise.error, noise.dof) : 0;
}
