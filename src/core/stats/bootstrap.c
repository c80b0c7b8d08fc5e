#include <tare/stats.h>

#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/base/random.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

enum {
    DEFAULT_RESAMPLES = 10000,
    MOST_RESAMPLES = 100000000
};

/* Inlined for each constant `draws_per_word`, so that the sums stay in registers. */
static inline double resampled_sum(tare_random *random, const double *values, size_t count,
                                   size_t draws_per_word)
{
    double sums[4] = {0};
    size_t left = count;

    for (; left >= draws_per_word; left -= draws_per_word) {
        uint64_t bits = tare_random_next(random);
#pragma GCC unroll 4
        for (size_t i = 0; i < draws_per_word; i++)
            sums[i] += values[tare_take_below(&bits, count)];
    }
    for (; left > 0; left--) {
        uint64_t bits = tare_random_next(random);
        sums[0] += values[tare_take_below(&bits, count)];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* The generator is the main cost, so each word yields as many indices as keep the bias under one
 * in a million. */
static double resampled_mean(tare_random *random, const double *values, size_t count)
{
    double sum = count <= 1 << 11   ? resampled_sum(random, values, count, 4)
                 : count <= 1 << 14 ? resampled_sum(random, values, count, 3)
                 : count <= 1 << 22 ? resampled_sum(random, values, count, 2)
                                    : resampled_sum(random, values, count, 1);

    return sum / (double)count;
}

static double value_at_share(const double *sorted, size_t count, double share)
{
    size_t index = (size_t)(share * (double)count);

    return sorted[index < count ? index : count - 1];
}

/* A resample is the sorted values read at n uniform positions, and the k-th smallest of those
 * positions is Beta(k, n - k + 1). So a quantile takes two draws instead of n. */
static double resampled_quantile(tare_random *random, const double *sorted, size_t count,
                                 double level)
{
    double position = level * (double)(count - 1);
    double rank = floor(position) + 1;
    double above = (double)count - rank;
    double share = tare_random_beta(random, rank, above + 1);
    double value = value_at_share(sorted, count, share);

    if (position == floor(position))
        return value;
    double next_share = 1 - (1 - share) * pow(tare_random_uniform(random), 1 / above);
    return value +
           (position - floor(position)) * (value_at_share(sorted, count, next_share) - value);
}

static double quantile_without(const double *sorted, size_t count, double level, size_t omitted)
{
    double position = level * (double)(count - 2);
    size_t below = (size_t)position;
    size_t above = below + 2 < count ? below + 1 : below;
    double low = sorted[below + (below >= omitted)], high = sorted[above + (above >= omitted)];

    return low + (position - (double)below) * (high - low);
}

/* The skewness of the jackknife, over six. Overwrites `scratch`. */
static double acceleration(double *scratch, const double *values, size_t count,
                           const tare_bootstrap_options *options)
{
    /* Leaving a value out moves the mean in proportion to minus that value. */
    for (size_t i = 0; i < count; i++)
        scratch[i] = options->statistic == TARE_STATISTIC_MEAN
                         ? -values[i]
                         : quantile_without(values, count, options->level, i);

    long double mean = tare_mean(scratch, count), squares = 0, cubes = 0;
    for (size_t i = 0; i < count; i++) {
        long double influence = mean - scratch[i];
        squares += influence * influence;
        cubes += influence * influence * influence;
    }
    return squares > 0 ? (double)(cubes / (6 * squares * sqrtl(squares))) : 0;
}

/* The normal score of the estimate's rank among the replicates, with ties counting half. */
static double bias(const double *replicates, size_t count, double estimate)
{
    double below = 0;

    for (size_t i = 0; i < count; i++)
        below += (replicates[i] < estimate) + (replicates[i] == estimate) / 2.0;
    return tare_normal_quantile(fmin(fmax(below, 0.5), (double)count - 0.5) / (double)count);
}

static double corrected_level(double level, double bias_score, double acceleration_rate)
{
    double z = bias_score + tare_normal_quantile(level);

    if (acceleration_rate * z >= 1) /* past the formula's pole */
        return z > 0 ? 1 : 0;
    return tare_normal_tail(-(bias_score + z / (1 - acceleration_rate * z)));
}

static tare_status choose_options(tare_bootstrap_options *chosen,
                                  const tare_bootstrap_options *options)
{
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, options));
    if (chosen->confidence == 0)
        chosen->confidence = 0.95;
    if (chosen->resamples == 0)
        chosen->resamples = DEFAULT_RESAMPLES;
    if (chosen->statistic == TARE_STATISTIC_MEDIAN)
        chosen->level = 0.5;

    if (chosen->statistic > TARE_STATISTIC_QUANTILE || chosen->method > TARE_BOOTSTRAP_PERCENTILE)
        return tare_fail(TARE_ERR_ARGUMENT, "unknown bootstrap statistic or method");
    if (!(chosen->level >= 0 && chosen->level <= 1))
        return tare_fail(TARE_ERR_ARGUMENT, "the quantile level %g is outside 0 to 1",
                         chosen->level);
    if (chosen->resamples > MOST_RESAMPLES)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu resamples exceed the limit of %d",
                         chosen->resamples, MOST_RESAMPLES);
    return tare_check_confidence(chosen->confidence);
}

/* `scratch` has room for the replicates and for the jackknife. */
static tare_status find_bounds(tare_interval *out, double *scratch, double *sorted, size_t count,
                               const tare_bootstrap_options *options)
{
    tare_random random = {options->seed};
    double low_level = (1 - options->confidence) / 2, high_level = 1 - low_level;
    double rate = acceleration(scratch, sorted, count, options);
    bool is_mean = options->statistic == TARE_STATISTIC_MEAN;

    /* Centred, so that a large offset costs no precision and a constant stays exact. */
    for (size_t i = 0; is_mean && i < count; i++)
        sorted[i] -= out->estimate;
    for (size_t i = 0; i < options->resamples; i++) {
        TARE_TRY(i % 16 == 0 ? tare_check_interrupt() : TARE_OK);
        scratch[i] = is_mean ? out->estimate + resampled_mean(&random, sorted, count)
                             : resampled_quantile(&random, sorted, count, options->level);
    }

    if (options->method == TARE_BOOTSTRAP_BCA) {
        double score = bias(scratch, options->resamples, out->estimate);
        low_level = corrected_level(low_level, score, rate);
        high_level = corrected_level(high_level, score, rate);
    }
    out->lower = tare_select_quantile(scratch, options->resamples, low_level);
    out->upper = tare_select_quantile(scratch, options->resamples, high_level);
    out->confidence = options->confidence;
    return TARE_OK;
}

tare_status tare_bootstrap(tare_interval *out, const double *values, size_t count,
                           const tare_bootstrap_options *options)
{
    tare_bootstrap_options chosen = TARE_BOOTSTRAP_OPTIONS_INIT;
    double *sorted;
    TARE_REQUIRE(out);
    TARE_TRY(choose_options(&chosen, options));
    TARE_TRY(tare_sorted_copy(&sorted, values, count));

    double *scratch = calloc(count > chosen.resamples ? count : chosen.resamples, sizeof *scratch);
    tare_status status = scratch ? TARE_OK : tare_fail_memory();
    double estimate = chosen.statistic == TARE_STATISTIC_MEAN
                          ? tare_mean(sorted, count)
                          : tare_sorted_quantile(sorted, count, chosen.level);
    *out = (tare_interval){estimate, NAN, NAN, NAN};
    if (scratch && count > 1)
        status = find_bounds(out, scratch, sorted, count, &chosen);
    free(scratch);
    free(sorted);
    return status;
}
