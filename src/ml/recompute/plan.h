#ifndef TARE_ML_RECOMPUTE_PLAN_H
#define TARE_ML_RECOMPUTE_PLAN_H

#include "ml/recompute/search.h"

struct tare_recompute_plan {
    const tare_step_graph *graph;
    tare_recompute_options options;
    uint64_t budget_bytes; /* for the step */
    uint64_t fixed_bytes;  /* what else the budget as given covers */
    uint64_t whole_bytes;  /* the step's part of what a percentage is of */
    double plain_seconds;
    tare_search_result found;
    tare_step_cost least;
    bool *repeated;                                /* for each operator */
    uint64_t *bytes_at_peak, *bytes_at_plain_peak; /* for each tensor */
};

static inline bool tare_recompute_plan_fits(const tare_recompute_plan *plan)
{
    return plan->found.chosen.peak_bytes <= plan->budget_bytes;
}

/* The part of a peak that is tensors of the forward pass, other than its outputs. */
uint64_t tare_activation_bytes(const tare_step_graph *graph, const uint64_t *bytes_at_peak);

/* The rows of the trade-off, by rising peak and falling time. Returns how many. */
size_t tare_recompute_curve(tare_step_cost out[TARE_CURVE_ROWS + 3],
                            const tare_recompute_plan *plan);

#endif
