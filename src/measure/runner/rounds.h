/* The scheduler of every comparison: of functions, commands, suites and quantization schemes. Each
 * round takes the entries that are still open in a fresh random order, so drift and any penalty for
 * going first fall on all alike. It ends when none is open, the budget is spent, or it is
 * interrupted. */
#ifndef TARE_MEASURE_RUNNER_ROUNDS_H
#define TARE_MEASURE_RUNNER_ROUNDS_H

#include "measure/runner/session.h"

/* Its user's own state follows this, in the same struct. */
typedef struct tare_rounds {
    tare_session *session;
    size_t entries;
    tare_budget budget; /* a round may change it */
    /* Optional. Decided entries sit out, which leaves the time to the undecided ones. */
    bool (*is_open)(const struct tare_rounds *rounds, size_t entry);
    tare_status (*run)(struct tare_rounds *rounds, const size_t *order, size_t count);

    size_t finished; /* rounds */
    double began_s;
    double round_s; /* what recent ones took */
} tare_rounds;

tare_status tare_run_rounds(tare_rounds *rounds);

/* Since the first round began. */
double tare_rounds_spent_s(const tare_rounds *rounds);

#endif
