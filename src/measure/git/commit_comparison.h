/* The paired comparison of two checkouts, for a bisection. One that comes out unclear is repeated
 * with several times the budget, unless the number of runs was given. Free the Run after a failure
 * too. */
#ifndef TARE_MEASURE_GIT_COMMIT_COMPARISON_H
#define TARE_MEASURE_GIT_COMMIT_COMPARISON_H

#include <tare/bisect.h>

typedef struct tare_ends {
    const tare_comparison *loss; /* the greatest, or NULL */
    size_t losses, undecided;
} tare_ends;

tare_status tare_compare_ends(tare_ends *out, tare_run **run, const tare_bisect_options *options,
                              const tare_checkout *good, const tare_checkout *bad);

/* How much of the loss between the ends a comparison shows. The bounds are NaN if it has none. */
typedef struct tare_loss_share {
    double estimate, lower, upper;
} tare_loss_share;

tare_loss_share tare_share_of(const tare_comparison *finding, const tare_comparison *loss);

/* Measures only what `loss` is of. TARE_ERR_WORKLOAD if that cannot be measured there. */
tare_status tare_compare_commits(const tare_comparison **out, tare_run **run,
                                 const tare_bisect_options *options,
                                 const tare_checkout *const sides[2], const tare_comparison *loss,
                                 bool (*is_clear)(tare_loss_share share));

/* With profiled pairs, which those above never take. */
tare_status tare_explain_commits(tare_run **run, const tare_bisect_options *options,
                                 const tare_checkout *const sides[2], const tare_comparison *loss);

#endif
