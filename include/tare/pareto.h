/* Which candidates are worth having when several metrics matter. */
#ifndef TARE_PARETO_H
#define TARE_PARETO_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* `values` has a row for each candidate and a column for each metric. Sets on_front[i] unless
 * another candidate is at least as good on every metric and better on one, so exact duplicates
 * stay or go together. Values must be finite, and each direction lower or higher.
 *
 * Two or three metrics take O(n log n). More take up to O(n^2), and at most 50,000 candidates. */
TARE_API tare_status tare_pareto_front(bool *on_front, const double *values, size_t count,
                                       const tare_direction *directions, size_t metric_count);

TARE_END_DECLS

#endif
