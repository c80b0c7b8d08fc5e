/* The drops that minimise the time of the repeats plus a price on the bytes that are kept. */
#ifndef TARE_ML_RECOMPUTE_MIN_CUT_H
#define TARE_ML_RECOMPUTE_MIN_CUT_H

#include "ml/recompute/step_graph.h"

/* Only the tensors in `may_drop` are dropped or paid for. The price is in seconds for a byte. */
tare_status tare_cheapest_drops(bool *drops, const tare_step_graph *graph, const bool *may_drop,
                                double price);

#endif
