/* The most likely locations of a change within a stretch of values. */
#ifndef TARE_ANALYZE_HISTORY_CHANGE_LOCATIONS_H
#define TARE_ANALYZE_HISTORY_CHANGE_LOCATIONS_H

#include "analyze/history/model_fit.h"

enum {
    TARE_LONGEST_STRETCH = 500,
    TARE_MOST_LOCATIONS = 4
};

/* Fills `out` with copies of the stretch that differ in `cut` and `ramp`, and returns how many.
 * Each leaves `min_size` values on both sides. */
size_t tare_find_locations(tare_stretch *out, const tare_stretch *stretch, size_t min_size);

#endif
