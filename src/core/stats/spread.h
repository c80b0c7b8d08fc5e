/* Empirical Bayes estimates of variance, from many small samples. */
#ifndef TARE_CORE_STATS_SPREAD_H
#define TARE_CORE_STATS_SPREAD_H

#include <tare/base.h>

/* A variance and its degrees of freedom, which are 0 if nothing is known. */
typedef struct tare_spread {
    double variance, dof;
} tare_spread;

/* Moves each variance toward the others', the more so the more alike they are, and adds the
 * degrees of freedom that this gains (Smyth 2004). One that plainly differs keeps its own. */
void tare_shrink_spreads(tare_spread *spreads, size_t count);

/* A scaled Student's t. */
typedef struct tare_tails {
    double scale, dof;
} tare_tails;

/* Fits the sizes of standardised residuals, which it reorders. Too few give the standard normal. */
tare_tails tare_fit_tails(double *sizes, size_t count);

/* The deviation that the median distance from `centre` implies. Overwrites the values. */
double tare_robust_deviation(double *values, size_t count, double centre);

#endif
