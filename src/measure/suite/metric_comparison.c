#include "measure/suite/metric_comparison.h"

#include <stdlib.h>

#include "core/base/number.h"
#include "core/stats/judge.h"

tare_status tare_metric_comparison_new(tare_metric_comparison **out, const tare_standard *standard,
                                       tare_direction direction)
{
    tare_judge_options rules = {sizeof rules, standard->confidence, standard->margin,
                                standard->family_size};
    tare_judge *judge;
    TARE_TRY(tare_judge_new(&judge, &rules));

    *out = malloc(sizeof **out);
    if (!*out) {
        tare_judge_free(judge);
        return tare_fail_memory();
    }
    **out = (tare_metric_comparison){.standard = *standard, .direction = direction, .judge = judge};
    return TARE_OK;
}

void tare_metric_comparison_free(void *score)
{
    tare_judge_free(((tare_metric_comparison *)score)->judge);
    free(((tare_metric_comparison *)score)->candidate_values.values);
    free(score);
}

tare_status tare_metric_comparison_add(tare_metric_comparison *score, double baseline,
                                       double candidate, double log_ratio, size_t turns)
{
    TARE_TRY(tare_doubles_push(&score->candidate_values, candidate));
    score->baseline_total += baseline;
    score->candidate_total += candidate;
    score->turns += turns;

    /* Such as a count of errors. This difference is near the logarithm wherever there is one. */
    if (baseline <= 0 || candidate <= 0) {
        double scale = fabs(baseline) / 2 + fabs(candidate) / 2;
        score->has_no_ratio = true;
        candidate = exp(scale > 0 ? candidate / scale - baseline / scale : 0);
        baseline = 1;
    }
    log_ratio = isnan(log_ratio) ? log(candidate) - log(baseline) : log_ratio;
    if (score->direction == TARE_DIRECTION_HIGHER)
        return tare_judge_add_block(score->judge, 1 / baseline, 1 / candidate, -log_ratio);
    return tare_judge_add_block(score->judge, baseline, candidate, log_ratio);
}

static bool is_no_loss(const tare_comparison *finding, const tare_metric_comparison *score)
{
    const tare_standard *standard = &score->standard;

    return finding->upper <= 1 + standard->margin && finding->mean_ratio <= 1 + standard->margin &&
           score->turns >= TARE_FEWEST_PAIRS_FOR_SAME;
}

/* Returns whether it is settled. A change near the threshold is followed until it is known well. */
static bool decide(tare_comparison *finding, tare_metric_comparison *score)
{
    const tare_standard *standard = &score->standard;
    tare_evidence evidence = tare_comparison_evidence(finding);
    double size = fabs(log(evidence.ratio)), reach = log(evidence.upper / evidence.lower) / 2;
    double threshold = log1p(standard->threshold);
    bool is_real =
        finding->verdict == TARE_VERDICT_WORSE || finding->verdict == TARE_VERDICT_BETTER;
    bool is_precise = standard->precision == 0 || reach <= standard->precision;

    if (is_real && size > threshold) {
        double share = finding->basis == TARE_BASIS_MEAN ? 0.5 : 0.25;
        return is_precise && (reach <= fmin(size - threshold, share * size) ||
                              reach <= fmax(threshold / 4, tare_comparison_floor(finding)));
    }
    if (finding->verdict == TARE_VERDICT_WORSE && size > threshold / 2)
        finding->reason = "a real loss, but within the threshold";

    bool is_same = is_no_loss(finding, score) && finding->lower >= 1 / (1 + standard->margin) &&
                   size <= fmax(threshold, tare_comparison_floor(finding));
    finding->verdict = is_same ? TARE_VERDICT_SAME : TARE_VERDICT_INCONCLUSIVE;
    return is_same && is_precise;
}

static void restate(double *ratio, double *lower, double *upper,
                    const tare_metric_comparison *score)
{
    double least = *lower;

    if (score->has_no_ratio) {
        *ratio = *lower = *upper = NAN;
    } else if (score->direction == TARE_DIRECTION_HIGHER) {
        *ratio = 1 / *ratio;
        *lower = 1 / *upper;
        *upper = 1 / least;
    }
}

tare_comparison tare_metric_comparison_finding(bool *settled, tare_metric_comparison *score)
{
    tare_comparison finding = *tare_judge_finding(score->judge);
    bool is_settled = decide(&finding, score), is_worse = finding.verdict == TARE_VERDICT_WORSE;
    bool is_open = finding.verdict == TARE_VERDICT_INCONCLUSIVE && !is_no_loss(&finding, score);

    finding.threshold = score->standard.threshold;
    finding.gate = is_worse                            ? TARE_GATE_FAILED
                   : is_open && score->standard.strict ? TARE_GATE_UNDECIDED
                                                       : TARE_GATE_PASSED;
    if (is_worse)
        finding.severity = tare_severity_of(tare_comparison_evidence(&finding).ratio - 1);
    finding.value = score->candidate_total / (double)finding.pairs;
    finding.baseline_value = score->baseline_total / (double)finding.pairs;
    restate(&finding.ratio, &finding.lower, &finding.upper, score);
    restate(&finding.mean_ratio, &finding.mean_lower, &finding.mean_upper, score);
    if (finding.basis == TARE_BASIS_MEAN && !score->has_no_ratio) {
        tare_format(score->reason, sizeof score->reason,
                    "occasional calls change the mean by %+.1f%%", 100 * (finding.mean_ratio - 1));
        finding.reason = score->reason;
    }
    if (settled)
        *settled = is_settled;
    return finding;
}
