#include "core/stats/verdict.h"

enum {
    FEWEST_PAIRS_FOR_STUDENT = 4
};

static const double evident_factor = 1.5;

tare_evidence tare_comparison_evidence(const tare_comparison *comparison)
{
    if (comparison->basis == TARE_BASIS_MEAN)
        return (tare_evidence){comparison->mean_ratio, comparison->mean_lower,
                               comparison->mean_upper};
    return (tare_evidence){comparison->ratio, comparison->lower, comparison->upper};
}

double tare_comparison_floor(const tare_comparison *comparison)
{
    return TARE_DEFAULT_FLOOR * fmin(comparison->margin / TARE_DEFAULT_MARGIN, 1);
}

bool tare_has_enough_pairs(const tare_comparison *finding)
{
    return finding->pairs >= TARE_FEWEST_PAIRS && !isnan(finding->lower);
}

static bool within(double ratio, double margin)
{
    return ratio < 1 + margin && ratio > 1 / (1 + margin);
}

/* The mean is what users pay. So it overrides the typical pair when it differs significantly, and
 * blocks `better` and `same` when it merely points the other way. */
void tare_find_verdict(tare_comparison *finding)
{
    double least = 1 + tare_comparison_floor(finding);
    bool typically_worse = finding->lower > least, typically_better = finding->upper < 1 / least;
    bool mean_worse = finding->mean_lower > least, mean_better = finding->mean_upper < 1 / least;

    finding->verdict = TARE_VERDICT_INCONCLUSIVE;
    finding->basis = TARE_BASIS_TYPICAL;
    if (!tare_has_enough_pairs(finding))
        return;

    if ((mean_worse && !typically_worse) || (mean_better && !typically_better)) {
        finding->verdict = mean_worse ? TARE_VERDICT_WORSE : TARE_VERDICT_BETTER;
        finding->basis = TARE_BASIS_MEAN;
    } else if (typically_worse) {
        finding->verdict = TARE_VERDICT_WORSE;
    } else if (typically_better && finding->mean_ratio < 1) {
        finding->verdict = TARE_VERDICT_BETTER;
    } else if (finding->pairs >= TARE_FEWEST_PAIRS_FOR_SAME &&
               within(finding->lower, finding->margin) && within(finding->upper, finding->margin) &&
               within(finding->mean_ratio, finding->margin)) {
        finding->verdict = TARE_VERDICT_SAME;
    }
}

void tare_settle_for_few_pairs(tare_comparison *finding)
{
    double least = 1 + tare_comparison_floor(finding);
    if (finding->pairs < FEWEST_PAIRS_FOR_STUDENT || finding->pairs >= TARE_FEWEST_PAIRS)
        return;

    finding->ratio = finding->mean_ratio;
    finding->lower = finding->mean_lower;
    finding->upper = finding->mean_upper;
    if (finding->lower > least || finding->upper < 1 / least)
        finding->verdict = finding->lower > least ? TARE_VERDICT_WORSE : TARE_VERDICT_BETTER;
}

static tare_severity severity_of(double extra_cost)
{
    return extra_cost >= 0.5    ? TARE_SEVERITY_CRITICAL
           : extra_cost >= 0.15 ? TARE_SEVERITY_MAJOR
                                : TARE_SEVERITY_MINOR;
}

tare_verdict tare_verdict_on_loss(tare_loss loss)
{
    if (loss.is_real && fabs(loss.amount) > loss.threshold)
        return loss.amount > 0 ? TARE_VERDICT_WORSE : TARE_VERDICT_BETTER;
    return loss.is_bounded && loss.is_close ? TARE_VERDICT_SAME : TARE_VERDICT_INCONCLUSIVE;
}

void tare_judge_loss(tare_comparison *finding, tare_loss loss, double extra_cost, bool strict)
{
    finding->verdict = tare_verdict_on_loss(loss);

    bool is_worse = finding->verdict == TARE_VERDICT_WORSE;
    bool is_open = finding->verdict == TARE_VERDICT_INCONCLUSIVE && !loss.is_bounded;
    bool is_notable = loss.is_real && loss.amount > loss.threshold / 2 && !isnan(finding->p_value);
    finding->gate = is_worse            ? TARE_GATE_FAILED
                    : is_open && strict ? TARE_GATE_UNDECIDED
                                        : TARE_GATE_PASSED;
    finding->severity = is_worse ? severity_of(extra_cost) : TARE_SEVERITY_NONE;
    finding->reason = is_notable && !is_worse ? "a real loss, but within the threshold" : NULL;
}

static void apply_threshold(tare_comparison *finding, const tare_policy *policy, size_t samples)
{
    double ratio = tare_comparison_evidence(finding).ratio, most = 1 + policy->margin;
    tare_loss loss = {.amount = log(ratio), .threshold = log1p(policy->threshold)};

    loss.is_real =
        finding->verdict == TARE_VERDICT_WORSE || finding->verdict == TARE_VERDICT_BETTER;
    loss.is_bounded = finding->upper <= most && finding->mean_ratio <= most &&
                      samples >= TARE_FEWEST_PAIRS_FOR_SAME;
    loss.is_close = finding->lower >= 1 / most &&
                    fabs(loss.amount) <= fmax(loss.threshold, tare_comparison_floor(finding));
    tare_judge_loss(finding, loss, ratio - 1, policy->strict);
}

static void apply_gate(tare_comparison *finding, double limit)
{
    if (finding->verdict == TARE_VERDICT_WORSE &&
        (finding->lower > limit || finding->mean_lower > limit))
        finding->gate = TARE_GATE_FAILED;
    else if (tare_has_enough_pairs(finding) && tare_comparison_evidence(finding).upper <= limit &&
             finding->mean_ratio <= limit)
        finding->gate = TARE_GATE_PASSED;
    else
        finding->gate = TARE_GATE_UNDECIDED;
}

/* With too few pairs no slowdown could fail the gate, so one that is plain to see must not pass. */
static void flag_evident_loss(tare_comparison *finding, double limit)
{
    double least_ratio = fmin(finding->ratio, finding->mean_ratio);
    if (tare_has_enough_pairs(finding) || finding->gate == TARE_GATE_FAILED ||
        !(finding->mean_lower > limit || least_ratio > evident_factor * limit))
        return;

    finding->gate = TARE_GATE_UNDECIDED;
    finding->severity = severity_of(least_ratio - 1);
    finding->reason = "it looks far worse, but the pairs are too few to fail the gate";
}

void tare_apply_policy(tare_comparison *finding, const tare_policy *policy, size_t samples)
{
    if (policy->name == TARE_POLICY_BEYOND_THRESHOLD)
        apply_threshold(finding, policy, samples);
    else if (policy->gate)
        apply_gate(finding, 1 + policy->threshold);
    else
        return;
    finding->threshold = policy->threshold;
    flag_evident_loss(finding, 1 + policy->threshold);
}

/* The mean's interval narrows too slowly to ask as much of it as of the typical one. Under the
 * threshold policy, a change near the threshold is followed until it is known well. */
bool tare_is_precise(const tare_comparison *finding, const tare_policy *policy)
{
    tare_evidence evidence = tare_comparison_evidence(finding);
    double size = fabs(log(evidence.ratio)), half_width = log(evidence.upper / evidence.lower) / 2;
    double useful = size * (finding->basis == TARE_BASIS_MEAN ? 0.5 : 0.25);
    double threshold = log1p(policy->threshold);

    if (policy->precision > 0 && !(half_width <= policy->precision))
        return false;
    if (policy->name == TARE_POLICY_BEYOND_THRESHOLD)
        useful = fmax(fmin(useful, size - threshold), threshold / 4);
    else if (policy->precision > 0)
        return true;
    return finding->verdict == TARE_VERDICT_SAME ||
           half_width <= fmax(useful, tare_comparison_floor(finding));
}

bool tare_is_undecided(const tare_comparison *finding)
{
    return finding->gate == TARE_GATE_UNDECIDED ||
           (finding->verdict == TARE_VERDICT_INCONCLUSIVE && finding->gate == TARE_GATE_NONE);
}

bool tare_looks_far_worse(const tare_comparison *finding)
{
    return finding->verdict == TARE_VERDICT_INCONCLUSIVE &&
           finding->ratio - 1 > fmax(0.1, 3 * finding->threshold);
}

double tare_pairs_needed(const tare_comparison *finding, tare_policy_name policy, double truth)
{
    /* The interval narrows as the root of the pairs beyond these, which only win the first bets. */
    const double first_pairs = 5.5;
    double pairs = (double)finding->pairs, size = fabs(log(truth));
    double to_differ = size - tare_comparison_floor(finding),
           to_match = log1p(finding->margin) - size;
    bool is_for_gate = policy == TARE_POLICY_ANY_CHANGE && finding->gate != TARE_GATE_NONE;
    if (!tare_has_enough_pairs(finding))
        return fmax(pairs + 1, TARE_FEWEST_PAIRS);

    double wanted =
        is_for_gate ? fabs(log(truth) - log1p(finding->threshold)) : fmax(to_differ, to_match);
    double narrowing = log(finding->upper / finding->lower) / 2 / wanted;
    double needed = first_pairs + (pairs - first_pairs) * narrowing * narrowing;
    if (policy == TARE_POLICY_ANY_CHANGE && !is_for_gate && to_match > to_differ)
        needed = fmax(needed, TARE_FEWEST_PAIRS_FOR_SAME);
    return fmax(needed, 1.1 * pairs);
}

tare_comparison tare_comparison_inverse(tare_comparison finding)
{
    tare_comparison inverse = finding;

    inverse.ratio = 1 / finding.ratio;
    inverse.lower = 1 / finding.upper;
    inverse.upper = 1 / finding.lower;
    inverse.mean_ratio = 1 / finding.mean_ratio;
    inverse.mean_lower = 1 / finding.mean_upper;
    inverse.mean_upper = 1 / finding.mean_lower;
    return inverse;
}
