#include "measure/suite/metric_comparison.h"

#include <stdlib.h>

#include "core/base/number.h"
#include "core/stats/judge.h"

tare_status tare_metric_comparison_new(tare_metric_comparison **out,
                                       const tare_thresholds *thresholds, tare_direction direction)
{
    tare_judge_options rules = {sizeof rules, thresholds->confidence, thresholds->margin,
                                thresholds->family_size};
    tare_judge *judge;
    TARE_TRY(tare_judge_new(&judge, &rules));

    *out = malloc(sizeof **out);
    if (!*out) {
        tare_judge_free(judge);
        return tare_fail_memory();
    }
    **out =
        (tare_metric_comparison){.thresholds = *thresholds, .direction = direction, .judge = judge};
    return TARE_OK;
}

void tare_metric_comparison_free(void *self)
{
    tare_judge_free(((tare_metric_comparison *)self)->judge);
    free(((tare_metric_comparison *)self)->candidate_values.values);
    free(self);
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

static bool is_no_loss(const tare_comparison *finding, const tare_metric_comparison *self)
{
    const tare_thresholds *thresholds = &self->thresholds;

    return finding->upper <= 1 + thresholds->margin &&
           finding->mean_ratio <= 1 + thresholds->margin &&
           self->turns >= TARE_FEWEST_PAIRS_FOR_SAME;
}

/* Returns whether it is settled. A change near the threshold is followed until it is known well. */
static bool decide(tare_comparison *finding, tare_metric_comparison *self)
{
    const tare_thresholds *thresholds = &self->thresholds;
    tare_evidence evidence = tare_comparison_evidence(finding);
    double size = fabs(log(evidence.ratio)), half_width = log(evidence.upper / evidence.lower) / 2;
    double threshold = log1p(thresholds->threshold);
    bool is_real =
        finding->verdict == TARE_VERDICT_WORSE || finding->verdict == TARE_VERDICT_BETTER;
    bool is_precise = thresholds->precision == 0 || half_width <= thresholds->precision;

    if (is_real && size > threshold) {
        double share = finding->basis == TARE_BASIS_MEAN ? 0.5 : 0.25;
        return is_precise && (half_width <= fmin(size - threshold, share * size) ||
                              half_width <= fmax(threshold / 4, tare_comparison_floor(finding)));
    }
    if (finding->verdict == TARE_VERDICT_WORSE && size > threshold / 2)
        finding->reason = "a real loss, but within the threshold";

    bool is_same = is_no_loss(finding, self) && finding->lower >= 1 / (1 + thresholds->margin) &&
                   size <= fmax(threshold, tare_comparison_floor(finding));
    finding->verdict = is_same ? TARE_VERDICT_SAME : TARE_VERDICT_INCONCLUSIVE;
    return is_same && is_precise;
}

static void restate(double *ratio, double *lower, double *upper, const tare_metric_comparison *self)
{
    double least = *lower;

    if (self->has_no_ratio) {
        *ratio = *lower = *upper = NAN;
    } else if (self->direction == TARE_DIRECTION_HIGHER) {
        *ratio = 1 / *ratio;
        *lower = 1 / *upper;
        *upper = 1 / least;
    }
}

tare_comparison tare_metric_finding(bool *settled, tare_metric_comparison *self)
{
    tare_comparison finding = *tare_judge_finding(self->judge);
    bool is_settled = decide(&finding, self), is_worse = finding.verdict == TARE_VERDICT_WORSE;
    bool is_open = finding.verdict == TARE_VERDICT_INCONCLUSIVE && !is_no_loss(&finding, self);

    finding.threshold = self->thresholds.threshold;
    finding.gate = is_worse                             ? TARE_GATE_FAILED
                   : is_open && self->thresholds.strict ? TARE_GATE_UNDECIDED
                                                        : TARE_GATE_PASSED;
    if (is_worse)
        finding.severity = tare_severity_of(tare_comparison_evidence(&finding).ratio - 1);
    finding.value = self->candidate_total / (double)finding.pairs;
    finding.baseline_value = self->baseline_total / (double)finding.pairs;
    restate(&finding.ratio, &finding.lower, &finding.upper, self);
    restate(&finding.mean_ratio, &finding.mean_lower, &finding.mean_upper, self);
    if (finding.basis == TARE_BASIS_MEAN && !self->has_no_ratio) {
        tare_format(self->reason, sizeof self->reason,
                    "occasional calls change the mean by %+.1f%%", 100 * (finding.mean_ratio - 1));
        finding.reason = self->reason;
    }
    if (settled)
        *settled = is_settled;
    return finding;
}
