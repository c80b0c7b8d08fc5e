#include "core/model/metric_uncertainty.h"

#include "core/stats/distribution.h"
#include "core/stats/sample.h"

enum {
    STRETCHES = 10,
    LEAST_STRETCH = 4
};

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
    return count < 2 ? TARE_UNKNOWN_NOISE
                     : tare_uncertainty_of_mean(sqrt(squares / (double)(count - 1)), count);
}

static tare_uncertainty of_samples(const tare_metric *metric)
{
    size_t count = metric->sample_count;
    if (count < 2)
        return tare_uncertainty_of_mean(metric->stddev, metric->n);

    tare_uncertainty noise =
        tare_uncertainty_of_mean(sqrt(tare_variance(metric->samples, count)), count);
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
    double dof = metric->n > 1 ? fmin((double)metric->n - 1, TARE_AMPLE_DOF) : TARE_AMPLE_DOF;
    double half_width = fmax(metric->upper - metric->value, metric->value - metric->lower);

    if (!(metric->lower <= metric->upper) || !isfinite(half_width))
        return TARE_UNKNOWN_NOISE;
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
