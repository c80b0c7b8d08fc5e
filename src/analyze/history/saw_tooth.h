/* Saw-teeth: slow climbs that drop back at once, as when a cache fills and is emptied. Those with a
 * fixed period are removed as a cycle; this handles teeth of uneven length. */
#ifndef TARE_ANALYZE_HISTORY_SAW_TOOTH_H
#define TARE_ANALYZE_HISTORY_SAW_TOOTH_H

#include "analyze/history/cut_filter.h"
#include "core/stats/line_fit.h"

/* The jump between two lines if it undoes a clear climb of either, and otherwise 0. */
double tare_reset_between(const tare_line_fit *before, const tare_line_fit *after);

/* If resets recur, gives a negative margin to those that leave the level of whole teeth as it was,
 * and to the bends within teeth. */
void tare_reject_resets(tare_cut *cuts, size_t count, const tare_cleaned_series *series);

#endif
