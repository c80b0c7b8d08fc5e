/* Changes of level that no trend, curve or random walk explains. */
#ifndef TARE_ANALYZE_HISTORY_STEPS_H
#define TARE_ANALYZE_HISTORY_STEPS_H

#include "analyze/history/cut_filter.h"

tare_status tare_find_steps(tare_cuts *out, const tare_cleaned_series *series,
                            const tare_cut_search *search);

#endif
