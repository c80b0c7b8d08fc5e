#include "measure/runner/hidden_wait_check.h"

#include "core/base/error.h"

enum {
    FEWEST_APART = 2,
    FIRST_DUE_AFTER = 3,
    TOGETHER_PER_APART = 4
};

tare_status tare_hidden_wait_add(tare_hidden_wait_check *self, double baseline_s,
                                 double candidate_s)
{
    double log_ratio = log(candidate_s / baseline_s);

    self->pairs++;
    self->sum += log_ratio;
    self->squares += log_ratio * log_ratio;
    return tare_judge_add(self->judge, baseline_s, candidate_s);
}

/* One standard error is enough for a doubt, which only costs further pairs. */
static bool suggests_more_than(const tare_hidden_wait_check *self, double loss)
{
    if (self->pairs < FEWEST_APART)
        return true;

    double pairs = (double)self->pairs, mean = self->sum / pairs;
    double variance = fmax(0, self->squares - pairs * mean * mean) / (pairs - 1);
    return mean - sqrt(variance / pairs) > log1p(loss);
}

bool tare_hidden_wait_is_due(const tare_hidden_wait_check *self, const tare_policy *policy,
                             size_t pairs, double ratio)
{
    double tolerated = fmax(policy->margin, policy->gate ? policy->threshold : 0);
    double claimed = ratio < 1 - policy->margin
                         ? 0
                         : fmin(policy->margin, policy->gate ? policy->threshold : INFINITY);

    if (pairs < FIRST_DUE_AFTER || ratio > 1 + tolerated)
        return false;
    return self->pairs < pairs / TOGETHER_PER_APART || suggests_more_than(self, claimed);
}

void tare_hidden_wait_review(tare_comparison *finding, tare_hidden_wait_check *self,
                             const tare_policy *policy)
{
    tare_comparison apart = *tare_judge_finding(self->judge);

    if (apart.verdict == TARE_VERDICT_WORSE &&
        tare_comparison_evidence(&apart).lower > finding->upper) {
        tare_apply_policy(&apart, policy, apart.pairs);
        apart.reason = "this is from pairs that ran apart, since running together hid the loss";
        *finding = apart;
        return;
    }

    bool doubts_gate =
        finding->gate == TARE_GATE_PASSED && suggests_more_than(self, policy->threshold);
    bool doubts_verdict =
        (finding->verdict == TARE_VERDICT_SAME && suggests_more_than(self, policy->margin)) ||
        (finding->verdict == TARE_VERDICT_BETTER && suggests_more_than(self, 0));
    finding->gate = doubts_gate ? TARE_GATE_UNDECIDED : finding->gate;
    finding->verdict = doubts_verdict ? TARE_VERDICT_INCONCLUSIVE : finding->verdict;
    if (doubts_gate || doubts_verdict)
        finding->reason = "running together can hide a wait, and the pairs that ran apart do not "
                          "yet rule one out";
}
