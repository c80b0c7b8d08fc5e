/* Slow climbs that are taken back at once, as when a cache fills and is emptied. With an even
 * period they are a cycle; this is for teeth of uneven length. */
#ifndef TARE_ANALYZE_HISTORY_SAW_TOOTH_H
#define TARE_ANALYZE_HISTORY_SAW_TOOTH_H

#include "analyze/history/cut_filter.h"
#include "core/stats/line_fit.h"

/* The jump between two lines if it undoes a clear climb of either, and otherwise 0. */
double tare_reset_between(const tare_line_fit *before, const tare_line_fit *after);

/* If resets recur, gives a negative margin to those that leave the level of whole teeth as it was,
 * and to the bends within teeth. */
void tare_fail_resets(tare_cut *cuts, size_t count, const tare_sifted_series *series);

#endif
