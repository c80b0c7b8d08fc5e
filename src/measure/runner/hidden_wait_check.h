/* Running together stretches a command's computing but not its waits. So where threads or processes
 * overlap the two, a longer wait can hide, and a result in the candidate's favour stands only if
 * some pairs that ran apart do not contradict it. */
#ifndef TARE_MEASURE_RUNNER_HIDDEN_WAIT_CHECK_H
#define TARE_MEASURE_RUNNER_HIDDEN_WAIT_CHECK_H

#include "core/stats/verdict.h"

typedef struct tare_hidden_wait_check {
    tare_judge *judge;
    size_t pairs;
    double sum, squares; /* of the logarithmic ratios */
} tare_hidden_wait_check;

tare_status tare_hidden_wait_add(tare_hidden_wait_check *self, double baseline_s,
                                 double candidate_s);

/* Whether another such pair is due, after `pairs` together whose totals have that `ratio`. */
bool tare_hidden_wait_is_due(const tare_hidden_wait_check *self, const tare_policy *policy,
                             size_t pairs, double ratio);

/* Takes back whatever the pairs apart put in doubt, or replaces the finding if they show a loss. */
void tare_hidden_wait_review(tare_comparison *finding, tare_hidden_wait_check *self,
                             const tare_policy *policy);

#endif
