/* White's marginal standard error rule (MSER): cut where the mean of the rest is best determined.
 * Smoothing and clipping keep a loader's period and its stalls from misleading the rule. */
#include "core/stats/warmup.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/sample.h"

enum {
    FEWEST_VALUES = 6,
    LONGEST_PERIOD = 64,
    MOST_FOR_PERIOD = 4096 /* values that the search for a period looks at */
};

/* Differences under this share of the level are not worth cutting for. */
static const double least_spread = 0.01;
static const double clip_deviations = 3;

/* W workers that finish together give one long wait in every W batches. Returns the shortest lag
 * at which the series clearly repeats, or 1. */
static size_t find_period(const double *values, size_t count)
{
    double mean = tare_mean(values, count), energy = 0, lowest = 1;

    for (size_t i = 0; i < count; i++)
        energy += (values[i] - mean) * (values[i] - mean);
    for (size_t lag = 1; lag <= LONGEST_PERIOD && 3 * lag <= count && energy > 0; lag++) {
        double product = 0;
        for (size_t i = lag; i < count; i++)
            product += (values[i] - mean) * (values[i - lag] - mean);
        double correlation = product / energy * (double)count / (double)(count - lag);
        /* A trend correlates at every lag; a periodic series dips before it comes back. */
        if (correlation > 0.5 && lowest < 0.1)
            return lag;
        lowest = fmin(lowest, correlation);
    }
    return 1;
}

/* Each output is the mean of `period` values from its place on. */
static void smooth(double *out, const double *values, size_t out_count, size_t period)
{
    long double sum = 0;

    for (size_t i = 0; i + 1 < period; i++)
        sum += values[i];
    for (size_t i = 0; i < out_count; i++) {
        sum += values[i + period - 1];
        out[i] = (double)(sum / (long double)period);
        sum -= values[i];
    }
}

/* Rescales to deviations from the level of the later half, and clips those. Otherwise one stall
 * would have everything before it cut. */
static void standardize(double *values, size_t count, double *scratch)
{
    size_t later = count - count / 2;

    for (size_t i = 0; i < later; i++)
        scratch[i] = values[count / 2 + i];
    double level = tare_select_quantile(scratch, later, 0.5);
    for (size_t i = 0; i < later; i++)
        scratch[i] = fabs(scratch[i] - level);
    /* Four in five normal values lie within 1.28 deviations. */
    double deviation = fmax(tare_select_quantile(scratch, later, 0.8) / 1.28, least_spread * level);

    for (size_t i = 0; i < count; i++) {
        double score = values[i] == level ? 0 : (values[i] - level) / deviation;
        values[i] = fmax(-clip_deviations, fmin(score, clip_deviations));
    }
}

static size_t best_cut(const double *scores, size_t count)
{
    double sum = 0, square_sum = 0, least_error = INFINITY;
    size_t best = 0;

    for (size_t cut = count; cut-- > 0;) {
        double kept = (double)(count - cut);
        sum += scores[cut];
        square_sum += scores[cut] * scores[cut];
        /* The added variance stops a stretch that is steady by chance from looking perfect. */
        double error = (square_sum / kept - sum * sum / (kept * kept) + 0.5) / kept;
        if (cut <= count / 2 && error <= least_error) {
            least_error = error;
            best = cut;
        }
    }
    return best;
}

/* Whether the kept values still trend: their first and last thirds differ by more than their
 * spread explains, and by enough to matter. */
static bool still_changing(const double *values, size_t count, double *scratch)
{
    size_t third = count / 3;
    double first[2], last[2];
    if (third < 3)
        return false;

    for (size_t i = 0; i < count; i++)
        scratch[i] = values[i];
    for (size_t i = 0; i < 2; i++) {
        first[i] = tare_select_quantile(scratch, third, i ? 0.75 : 0.25);
        last[i] = tare_select_quantile(scratch + count - third, third, i ? 0.75 : 0.25);
    }
    return first[0] > 1.1 * last[1] || last[0] > 1.1 * first[1];
}

tare_status tare_find_warmup(tare_warmup *out, const double *values, size_t count)
{
    *out = (tare_warmup){0, true, 1};
    if (count < FEWEST_VALUES)
        return TARE_OK;

    size_t recent = count / 2 < MOST_FOR_PERIOD ? count / 2 : MOST_FOR_PERIOD;
    size_t period = find_period(values + count - recent, recent), windows = count - period + 1;
    double *smoothed = calloc(2 * windows, sizeof *smoothed);
    if (!smoothed)
        return tare_fail_memory();

    smooth(smoothed, values, windows, period);
    standardize(smoothed, windows, smoothed + windows);
    out->period = period;
    out->length = best_cut(smoothed, windows);
    smooth(smoothed, values, windows, period);
    out->settled =
        !still_changing(smoothed + out->length, windows - out->length, smoothed + windows);
    free(smoothed);
    return TARE_OK;
}

tare_status tare_periodic_mean_interval(tare_interval *out, const double *values, size_t count,
                                        size_t period, double confidence)
{
    size_t cycles = count / period;
    if (period == 1 || cycles < 2)
        return tare_serial_mean_interval(out, values, count, confidence);

    double *means = malloc(cycles * sizeof *means);
    if (!means)
        return tare_fail_memory();
    for (size_t i = 0; i < cycles; i++)
        means[i] = tare_mean(values + count - (cycles - i) * period, period);
    tare_status status = tare_serial_mean_interval(out, means, cycles, confidence);
    free(means);
    return status;
}
