/* Summaries and intervals. Each is a pure function of its arguments. No values, a NaN or an
 * infinity is TARE_ERR_ARGUMENT. Confidence is a fraction, such as 0.95. */
#ifndef TARE_STATS_H
#define TARE_STATS_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef struct tare_summary {
    size_t count;
    double mean, median, min, max;
    double stddev; /* divides by count - 1; NaN for one value */
    double cv;     /* stddev / |mean|; NaN for one value or a mean of 0 */
    double mad;    /* median absolute deviation from the median, unscaled */
} tare_summary;

TARE_API tare_status tare_summarize(tare_summary *out, const double *values, size_t count);

/* The quantile at each level in [0, 1], interpolated linearly as NumPy does by default. */
TARE_API tare_status tare_quantiles(double *out, const double *values, size_t count,
                                    const double *levels, size_t level_count);

/* Sets is_outlier[i] where the modified z-score exceeds `threshold` (3.5 is customary). When
 * most values are equal, the mean absolute deviation stands in for the median one. Fewer than
 * three values have no outliers. */
TARE_API tare_status tare_find_outliers(bool *is_outlier, const double *values, size_t count,
                                        double threshold);

/* One value has an estimate but no bounds: they and the confidence are then NaN. */
typedef struct tare_interval {
    double estimate, lower, upper;
    double confidence;
} tare_interval;

/* The default interval: Student's t for the mean. Unlike a bootstrap, it keeps its coverage at
 * five or ten values. */
TARE_API tare_status tare_mean_interval(tare_interval *out, const double *values, size_t count,
                                        double confidence);

/* The mean of values in time order, where neighbours may be alike: the wider of the default
 * interval and the one over the means of ten consecutive stretches. */
TARE_API tare_status tare_serial_mean_interval(tare_interval *out, const double *values,
                                               size_t count, double confidence);

/* The median, between two order statistics, for any distribution. out->confidence is the level
 * attained, which for very few values is below the one asked for (95% takes six). */
TARE_API tare_status tare_median_interval(tare_interval *out, const double *values, size_t count,
                                          double confidence);

typedef enum tare_statistic {
    TARE_STATISTIC_MEAN = 0,
    TARE_STATISTIC_MEDIAN = 1,
    TARE_STATISTIC_QUANTILE = 2
} tare_statistic;

typedef enum tare_bootstrap_method {
    TARE_BOOTSTRAP_BCA = 0, /* bias-corrected and accelerated */
    TARE_BOOTSTRAP_PERCENTILE = 1
} tare_bootstrap_method;

typedef struct tare_bootstrap_options {
    size_t size;
    tare_statistic statistic;
    tare_bootstrap_method method;
    double level;      /* of TARE_STATISTIC_QUANTILE, in [0, 1] */
    double confidence; /* default 0.95 */
    size_t resamples;  /* default 10,000; at most 100 million */
    uint64_t seed;
} tare_bootstrap_options;
#define TARE_BOOTSTRAP_OPTIONS_INIT                                                         \
    {                                                                                       \
        sizeof(tare_bootstrap_options), TARE_STATISTIC_MEAN, TARE_BOOTSTRAP_BCA, 0, 0, 0, 0 \
    }

/* The same values and seed always give the same interval. Too narrow below about 30 values. */
TARE_API tare_status tare_bootstrap(tare_interval *out, const double *values, size_t count,
                                    const tare_bootstrap_options *options);

TARE_END_DECLS

#endif
