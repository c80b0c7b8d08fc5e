/* The paired comparison of two checkouts, for a bisection. */
#ifndef TARE_MEASURE_GIT_COMMIT_COMPARISON_H
#define TARE_MEASURE_GIT_COMMIT_COMPARISON_H

#include <tare/bisect.h>

/* `loss` is NULL for the ends, and afterwards what was found between them: only that is measured,
 * and only until it is clear whether over half of it is there. Free the Run after a failure too. */
tare_status tare_compare_checkouts(tare_run **out, const tare_bisect_options *options,
                                   const tare_checkout *baseline, const tare_checkout *candidate,
                                   const tare_comparison *loss);

/* The greatest loss in the Run of the ends, or NULL. `count` gets how many there are. */
const tare_comparison *tare_greatest_loss(size_t *count, const tare_run *run);
/* The same benchmark and metric in a later Run. TARE_ERR_WORKLOAD if it was not measured there. */
tare_status tare_find_same_metric(const tare_comparison **out, const tare_run *run,
                                  const tare_comparison *loss);

#endif
