/* Proposed cuts, and dropping those that fail a test. */
#ifndef TARE_ANALYZE_HISTORY_CUT_FILTER_H
#define TARE_ANALYZE_HISTORY_CUT_FILTER_H

#include "analyze/history/segmentation.h"

typedef struct tare_cut {
    size_t index;
    double margin; /* the evidence beyond what is needed */
    double jump;   /* from the end of the line before it to the start of the line after */
    bool bend, drifts;
    bool weighed; /* since its neighbours last changed */
} tare_cut;

typedef struct tare_cuts {
    tare_cut *items; /* by ascending index; to free */
    size_t count;
} tare_cuts;

typedef struct tare_cleaned_series {
    const double *values; /* without cycles and spikes */
    const double *raw;    /* with the spikes */
    size_t count, min_size;
    double noise; /* the variance from one value to the next */
} tare_cleaned_series;

/* Tests the cut at `index` on the values between its neighbours, and may move it. */
typedef tare_cut tare_cut_test(const tare_cleaned_series *series, size_t from, size_t index,
                               size_t to);

/* Gives the cuts that the search proposes and that pass the test, which may be NULL. */
tare_status tare_find_tested_cuts(tare_cuts *out, const tare_cleaned_series *series,
                                  const tare_cut_search *search, tare_cut_test *test);

#endif
