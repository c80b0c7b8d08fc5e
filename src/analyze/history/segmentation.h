/* Dividing a series into parts of constant mean or slope, by least squares. */
#ifndef TARE_ANALYZE_HISTORY_SEGMENTATION_H
#define TARE_ANALYZE_HISTORY_SEGMENTATION_H

#include <tare/changes.h>

typedef struct tare_cut_search {
    tare_change_method method;
    size_t min_size;
    double penalty; /* the squared error that a cut has to save */
    bool thorough;  /* the cuts are final, not proposals that will be moved and tested */
    bool lines;     /* PELT only: the parts are straight lines */
} tare_cut_search;

/* Writes the first index of every part but the first, ascending. `cuts` has room for `count` + 1,
 * and `count` is at least twice `min_size`. */
tare_status tare_find_cuts(size_t *cuts, size_t *found, const double *values, size_t count,
                           const tare_cut_search *search);

#endif
