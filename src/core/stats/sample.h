/* Building blocks over arrays of finite values. Only the check validates its input. */
#ifndef TARE_CORE_STATS_SAMPLE_H
#define TARE_CORE_STATS_SAMPLE_H

#include <tare/base.h>

/* Refuses an empty array and values that are not finite. */
tare_status tare_check_sample(const double *values, size_t count);
tare_status tare_check_confidence(double confidence);

double tare_mean(const double *values, size_t count);
/* NaN for one value. */
double tare_variance(const double *values, size_t count);

void tare_sort(double *values, size_t count);
/* Checks the sample too. The caller frees the copy. */
tare_status tare_sorted_copy(double **out, const double *values, size_t count);
double tare_sorted_quantile(const double *sorted, size_t count, double level);
/* Reorders the values; faster than sorting them. */
double tare_select_quantile(double *values, size_t count, double level);

#endif
