/* Keeping only those proposed cuts that a trend, wander or a saw-tooth does not explain. */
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

typedef struct tare_sifted_series {
    const double *values; /* without cycles and spikes */
    const double *raw;    /* with the spikes */
    size_t count, min_size;
    double noise; /* the variance from one value to the next */
} tare_sifted_series;

/* Moves and drops cuts, of which only `index` need be set. Returns how many remain. */
size_t tare_sift_cuts(tare_cut *cuts, size_t count, const tare_sifted_series *series);

#endif
