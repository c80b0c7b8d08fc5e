/* Two-sided tests for samples whose size was fixed in advance. They agree with SciPy's defaults.
 * To look at the data as it arrives, use <tare/verdict.h>. No values, a NaN or an infinity is
 * TARE_ERR_ARGUMENT. */
#ifndef TARE_SIGNIFICANCE_H
#define TARE_SIGNIFICANCE_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef struct tare_test_result {
    double statistic;
    double p_value;
    double least_p_value;      /* what the most extreme data of this size would give */
    double effect_size;        /* positive when `a` is the larger */
    double degrees_of_freedom; /* NaN for the rank tests */
    bool exact;                /* p was counted, not approximated */
} tare_test_result;

/* Welch's t, with Cohen's d. A side of one value, or two equal constants, gives NaN. Unequal
 * constants give an infinite t and a p of 0. */
TARE_API tare_status tare_welch_test(tare_test_result *out, const double *a, size_t a_count,
                                     const double *b, size_t b_count);

/* The U of `a`, with Cliff's delta. Exact without ties when a side has at most 8 values. If all
 * values are equal, p is 1. */
TARE_API tare_status tare_mann_whitney_test(tare_test_result *out, const double *a, size_t a_count,
                                            const double *b, size_t b_count);

/* The smaller signed-rank sum of a - b, zeros dropped, with the rank-biserial correlation. Exact
 * up to 50 pairs, or up to 13 with ties or zeros. If all differences are zero, p is 1. */
TARE_API tare_status tare_wilcoxon_test(tare_test_result *out, const double *a, const double *b,
                                        size_t count);

/* The sum of a - b, against every way of flipping the differences' signs, with the paired effect
 * size. Always exact, so it takes at most 20 pairs. */
TARE_API tare_status tare_sign_flip_test(tare_test_result *out, const double *a, const double *b,
                                         size_t count);

/* Cohen's d: the difference of the means over the pooled deviation. Without spread it is 0 for
 * equal means and infinite otherwise. One value a side gives NaN. */
TARE_API tare_status tare_effect_size(double *out, const double *a, size_t a_count, const double *b,
                                      size_t b_count);

/* The mean of a - b over its deviation, with the same edge cases. */
TARE_API tare_status tare_paired_effect_size(double *out, const double *a, const double *b,
                                             size_t count);

typedef enum tare_adjustment {
    TARE_ADJUST_HOLM = 0,              /* bounds the chance of any false finding */
    TARE_ADJUST_BENJAMINI_HOCHBERG = 1 /* bounds the expected share of false findings */
} tare_adjustment;

/* Adjusts p-values for being many. `out` may be `p_values` itself. */
TARE_API tare_status tare_adjust_p_values(double *out, const double *p_values, size_t count,
                                          tare_adjustment adjustment);

TARE_END_DECLS

#endif
