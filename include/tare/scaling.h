/* How a cost grows with the size of the problem. */
#ifndef TARE_SCALING_H
#define TARE_SCALING_H

#include <tare/base.h>

TARE_BEGIN_DECLS

/* value = coefficient * size^exponent */
typedef struct tare_scaling_law {
    double coefficient, exponent;
    double lower, upper; /* the exponent's 95% interval */
    double r_squared;    /* of the logarithms */
    size_t used, dropped;
    char complexity[32]; /* such as "O(n^2)", or "unknown" if the fit is too poor to say */
} tare_scaling_law;

/* Least squares on the logarithms. A pair is dropped unless both numbers are finite and positive.
 * Fewer than three distinct sizes in the rest is TARE_ERR_ARGUMENT. */
TARE_API tare_status tare_fit_scaling(tare_scaling_law *out, const double *sizes,
                                      const double *values, size_t count);

TARE_END_DECLS

#endif
