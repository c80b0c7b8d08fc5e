/* The memory and the added time of a step in which some tensors are dropped. */
#ifndef TARE_ML_RECOMPUTE_SIMULATION_H
#define TARE_ML_RECOMPUTE_SIMULATION_H

#include "ml/recompute/step_graph.h"

typedef struct tare_step_cost {
    uint64_t peak_bytes;
    double seconds; /* of the repeats */
    size_t repeats;
} tare_step_cost;

typedef struct tare_tensor_state {
    uint32_t saves, holds; /* `holds` counts the saves, and the operators that may need it again */
    bool in_use;           /* by the forward pass or its caller */
    bool is_missing;       /* dropped, and not computed again so far */
} tare_tensor_state;

typedef struct tare_simulation {
    const tare_step_graph *graph;
    tare_tensor_state *tensors;
    uint32_t *missing_outputs; /* of each operator; while it has any, it holds its inputs */
    size_t *due, *loose;       /* lists of operators to repeat, and of tensors to let go */
    bool *repeated;            /* for each operator */
    uint64_t level, other;
    bool skips_reserves;
    tare_step_cost cost;
    uint64_t events_run; /* by all simulations, as a measure of effort that does not vary */
    /* If not NULL, gets what each tensor took at the peak. */
    uint64_t *bytes_at_peak;
} tare_simulation;

tare_status tare_simulation_open(tare_simulation *simulation, const tare_step_graph *graph);
void tare_simulation_close(tare_simulation *simulation);

/* `drops` has an entry for each tensor's number. */
tare_step_cost tare_simulate(tare_simulation *simulation, const bool *drops);

#endif
