/* The distributions that tests and intervals refer to. A tail is P(X > x). */
#ifndef TARE_CORE_STATS_DISTRIBUTION_H
#define TARE_CORE_STATS_DISTRIBUTION_H

#include <tare/base.h>

double tare_normal_tail(double z);
double tare_normal_quantile(double probability);

double tare_student_tail(double t, double degrees_of_freedom);
/* The t whose tail is `tail`, which must be below one half. */
double tare_student_critical(double tail, double degrees_of_freedom);

/* The chance of at most `heads` in `flips` flips of a fair coin; heads < flips. */
double tare_coin_cdf(size_t heads, size_t flips);

#endif
