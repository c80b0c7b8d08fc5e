/* Saw-teeth: slow climbs that drop back at once, as when a cache fills and is emptied. Those with a
 * fixed period are removed as a cycle; this handles teeth of uneven length and shape. */
#ifndef TARE_ANALYZE_HISTORY_SAW_TOOTH_H
#define TARE_ANALYZE_HISTORY_SAW_TOOTH_H

#include "analyze/history/cut_filter.h"

/* Returns whether the series is a saw-tooth. If so, keeps only the steps at which whole teeth move.
 */
bool tare_drop_teeth(tare_cuts *steps, const tare_cleaned_series *series);

#endif
