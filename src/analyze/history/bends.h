/* Changes of trend that show on a chart of the whole series. */
#ifndef TARE_ANALYZE_HISTORY_BENDS_H
#define TARE_ANALYZE_HISTORY_BENDS_H

#include "analyze/history/cut_filter.h"

/* Adds those that lie between the steps. `penalty` is the least squared error that any cut must
 * save. */
tare_status tare_add_bends(tare_cuts *steps, const tare_cleaned_series *series, double penalty);

#endif
