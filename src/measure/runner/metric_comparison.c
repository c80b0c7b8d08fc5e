#include "measure/runner/metric_comparison.h"

#include <stdlib.h>

#include "analyze/gate/limits.h"
#include "core/base/number.h"
#include "core/stats/judge.h"

tare_status tare_metric_comparison_new(tare_metric_comparison **out, const tare_policy *policy,
                                       tare_direction direction)
{
    tare_judge *judge;
    TARE_TRY(tare_judge_for(&judge, policy));

    *out = malloc(sizeof **out);
    if (!*out) {
        tare_judge_free(judge);
        return tare_fail_memory();
    }
    **out = (tare_metric_comparison){
        .policy = *policy, .direction = direction, .limit = TARE_LIMIT_INIT, .judge = judge};
    return TARE_OK;
}

void tare_metric_comparison_free(void *self)
{
    tare_judge_free(((tare_metric_comparison *)self)->judge);
    free(((tare_metric_comparison *)self)->candidate_values.values);
    free(self);
}

void tare_metric_set_limit(tare_metric_comparison *self, const tare_limit *limit, const char *unit)
{
    self->limit = *limit;
    tare_format(self->unit, sizeof self->unit, "%s", unit);
}

tare_status tare_metric_add_block(tare_metric_comparison *self, double baseline, double candidate,
                                  double log_ratio, size_t turns)
{
    TARE_TRY(tare_doubles_push(&self->candidate_values, candidate));
    self->baseline_total += baseline;
    self->candidate_total += candidate;
    self->turns += turns;

    /* Such as a count of errors. This difference is near the logarithm wherever there is one. */
    if (baseline <= 0 || candidate <= 0) {
        double scale = fabs(baseline) / 2 + fabs(candidate) / 2;
        self->has_no_ratio = true;
        candidate = exp(scale > 0 ? candidate / scale - baseline / scale : 0);
        baseline = 1;
    }
    log_ratio = isnan(log_ratio) ? log(candidate) - log(baseline) : log_ratio;
    if (self->direction == TARE_DIRECTION_HIGHER)
        return tare_judge_add_block(self->judge, 1 / baseline, 1 / candidate, -log_ratio);
    return tare_judge_add_block(self->judge, baseline, candidate, log_ratio);
}

tare_comparison tare_metric_costs(tare_metric_comparison *self)
{
    tare_comparison finding = *tare_judge_finding(self->judge);

    tare_apply_policy(&finding, &self->policy, self->turns);
    tare_limit_tolerate(&finding, &self->limit,
                        (self->candidate_total - self->baseline_total) / (double)finding.pairs);
    return finding;
}

void tare_paired_enforce(tare_comparison *finding, const tare_limit *limit, const char *unit,
                         char *reason, size_t size)
{
    if (tare_limit_enforce(finding, limit, unit, reason, size))
        finding->threshold = NAN; /* which is not what it failed */
    else if (finding->gate == TARE_GATE_NONE && tare_limit_has_bounds(limit) &&
             !isnan(finding->value))
        finding->gate = TARE_GATE_PASSED;
}

tare_comparison tare_metric_finding(tare_metric_comparison *self)
{
    tare_comparison finding = tare_metric_costs(self);

    finding.value = self->candidate_total / (double)finding.pairs;
    finding.baseline_value = self->baseline_total / (double)finding.pairs;
    if (self->direction == TARE_DIRECTION_HIGHER)
        finding = tare_comparison_inverse(finding);
    if (self->has_no_ratio) {
        finding.ratio = finding.lower = finding.upper = NAN;
        finding.mean_ratio = finding.mean_lower = finding.mean_upper = NAN;
    }
    if (finding.basis == TARE_BASIS_MEAN && !self->has_no_ratio &&
        self->policy.name == TARE_POLICY_BEYOND_THRESHOLD) {
        tare_format(self->reason, sizeof self->reason,
                    "occasional calls change the mean by %+.1f%%", 100 * (finding.mean_ratio - 1));
        finding.reason = self->reason;
    }
    tare_paired_enforce(&finding, &self->limit, self->unit, self->reason, sizeof self->reason);
    return finding;
}
