/* The search for the fastest drops within a budget. */
#ifndef TARE_ML_RECOMPUTE_SEARCH_H
#define TARE_ML_RECOMPUTE_SEARCH_H

#include "ml/recompute/simulation.h"

enum {
    TARE_CURVE_ROWS = 19 /* at each 5% of the plain peak, but the last */
};

typedef struct tare_search_result {
    tare_step_cost plain, chosen;
    tare_step_cost curve[TARE_CURVE_ROWS]; /* the fastest within each share; no peak if none fits */
    bool *drops; /* the caller's, with an entry for each tensor's number */
} tare_search_result;

/* Improves on the choice in `out`, whose plain cost is given. If nothing fits, it seeks the least
 * peak. A budget of 0 asks for only that, and then the result does not depend on the times. */
tare_status tare_search_drops(tare_search_result *out, tare_simulation *simulation,
                              uint64_t budget_bytes);

#endif
