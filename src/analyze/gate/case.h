/* The gate's work on one metric of one benchmark. It is paired (pairing.c), given a reference and
 * its noise (reference.c), and decided (decision.c). */
#ifndef TARE_ANALYZE_GATE_CASE_H
#define TARE_ANALYZE_GATE_CASE_H

#include <tare/check.h>

#include "core/base/array.h"
#include "core/stats/spread.h"
#include "core/stats/uncertainty.h"

/* A metric's value, with what its own Run says about how well it is known. */
typedef struct tare_estimate {
    double value;
    tare_uncertainty noise;
    double samples; /* how many the value is the mean of */
} tare_estimate;

/* Rare outliers seen in several benchmarks, and so expected in any. */
typedef struct tare_spikes {
    double rate, height; /* per value; in deviations */
} tare_spikes;

typedef struct tare_case {
    tare_comparison result;
    char reason[200]; /* room for a `result.reason` that has to be composed */
    const tare_point *point;
    tare_limit limit; /* with its amounts in `unit` */
    const char *unit;
    tare_direction direction;

    /* The rest is set only if there is something to compare. */
    bool comparable;
    tare_estimate before, after; /* `before.value` is NaN if only the history has one */
    const tare_trend *trend;     /* or NULL */
    double trend_factor;         /* converts it to `unit` */
    bool relative;               /* all is positive, so spreads are those of logarithms */
    tare_spread between_runs;
    tare_tails tails;
    tare_spikes spikes;
} tare_case;

/* What the steps of one check share. */
typedef struct tare_check_state {
    const tare_run *baseline, *current;
    tare_check_options options; /* with the defaults filled in */
    tare_list cases;
    tare_run *result;
} tare_check_state;

/* Makes a case for each metric in either Run, and resolves those that cannot be compared. */
tare_status tare_pair_points(tare_check_state *check);

/* Takes each suspect's `after` from another Run, and lists those that it has. */
tare_status tare_pair_rerun(tare_list *remeasured, const tare_list *suspects,
                            const tare_run *rerun);

/* Sets the baseline value of each comparable case, and how results vary between Runs. */
tare_status tare_find_references(const tare_check_state *check);

/* Gives verdicts to the cases, as one family of tests. */
tare_status tare_decide(const tare_list *cases, const tare_check_options *options);

/* The loss as a fraction of the baseline value; negative for a gain. */
double tare_case_loss(const tare_case *each);

#endif
