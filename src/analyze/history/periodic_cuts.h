/* Cuts that recur periodically. They are what is left of a cycle that could not be subtracted, as
 * when its period is not a whole number of values. */
#ifndef TARE_ANALYZE_HISTORY_PERIODIC_CUTS_H
#define TARE_ANALYZE_HISTORY_PERIODIC_CUTS_H

#include "analyze/history/cut_filter.h"

/* Rejects those cuts, by making their margin negative. */
void tare_reject_periodic(tare_cut *cuts, size_t count, const tare_cleaned_series *series);

#endif
