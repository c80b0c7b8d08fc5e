/* Cuts that come and go like clockwork. They are what is left of a cycle that could not be
 * subtracted, as when its period is no whole number of values. */
#ifndef TARE_ANALYZE_HISTORY_PERIODIC_CUTS_H
#define TARE_ANALYZE_HISTORY_PERIODIC_CUTS_H

#include "analyze/history/cut_filter.h"

/* Gives those cuts a negative margin. */
void tare_fail_scheduled(tare_cut *cuts, size_t count, const tare_sifted_series *series);

#endif
