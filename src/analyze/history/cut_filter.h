/* Drops the proposed cuts that a trend, a random walk or a saw-tooth explains. */
#ifndef TARE_ANALYZE_HISTORY_CUT_FILTER_H
#define TARE_ANALYZE_HISTORY_CUT_FILTER_H

#include <tare/base.h>

typedef struct tare_cut {
    size_t index;
    double margin; /* the evidence beyond what is needed */
    bool bend, drifts;
    bool weighed; /* since its neighbours last changed */
    double reset; /* the jump, if it only takes back a climb beside it; otherwise 0 */
} tare_cut;

typedef struct tare_cleaned_series {
    const double *values; /* without cycles and spikes */
    const double *raw;    /* with the spikes */
    size_t count, min_size;
    double noise; /* the variance from one value to the next */
} tare_cleaned_series;

/* Moves and drops cuts, of which only `index` need be set. Returns how many remain. */
size_t tare_filter_cuts(tare_cut *cuts, size_t count, const tare_cleaned_series *series);

#endif
