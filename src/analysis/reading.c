#include "analysis/reading.h"

#include "stats/distribution.h"
#include "stats/sample.h"

static const double unlimited_freedom = 1000;

static tare_spread spread_of_one(const tare_metric *metric)
{
    if (metric->samples && metric->sample_count > 1)
        return (tare_spread){tare_variance(metric->samples, metric->sample_count),
                             (double)metric->sample_count - 1};
    if (metric->n > 1 && metric->stddev >= 0)
        return (tare_spread){metric->stddev * metric->stddev, (double)metric->n - 1};
    return (tare_spread){0, 0};
}

/* Samples of one process share its luck, so with enough processes only their means count. */
static tare_spread error_between_blocks(const tare_metric *metric)
{
    double blocks = 0, mean = 0, squares = 0;

    for (size_t first = 0, end = 0; metric->blocks && first < metric->sample_count; first = end) {
        while (end < metric->sample_count && metric->blocks[end] == metric->blocks[first])
            end++;
        double value = tare_mean(metric->samples + first, end - first), step = value - mean;
        mean += step / ++blocks;
        squares += step * (value - mean);
    }
    return blocks < 4 ? (tare_spread){0, 0}
                      : (tare_spread){squares / (blocks - 1) / blocks, blocks - 1};
}

static tare_spread error_from_bounds(const tare_metric *metric, double freedom)
{
    double confidence =
        metric->confidence > 0 && metric->confidence < 1 ? metric->confidence : 0.95;
    if (!(metric->upper >= metric->lower))
        return (tare_spread){0, 0};

    double error =
        (metric->upper - metric->lower) / 2 / tare_student_critical((1 - confidence) / 2, freedom);
    return (tare_spread){error * error, freedom};
}

tare_reading tare_reading_of(const tare_metric *metric, double factor)
{
    tare_spread single = spread_of_one(metric), blocks = error_between_blocks(metric);
    tare_spread error = {single.variance / (single.freedom + 1), single.freedom};

    /* Bounds with a stated confidence may allow for correlated samples. Others could be anything,
     * so they are the last resort. */
    if (error.freedom == 0 || !isnan(metric->confidence)) {
        tare_spread bounds =
            error_from_bounds(metric, error.freedom > 0 ? error.freedom : unlimited_freedom);
        error = bounds.freedom > 0 && bounds.variance >= error.variance ? bounds : error;
    }
    if (blocks.variance > error.variance)
        error = blocks;
    error.variance *= factor * factor;
    single.variance *= factor * factor;
    if (!isfinite(error.variance + single.variance))
        error = single = (tare_spread){0, 0};
    return (tare_reading){metric->value * factor, error, single};
}
