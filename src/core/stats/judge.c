#include "core/stats/judge.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/stats/confidence_sequence.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

/* The mean's interval is not valid under early stopping by construction. Dividing its error rate
 * by this makes it so in simulation, over the looks that a comparison takes. */
static const double repeated_look_allowance = 50;

struct tare_judge {
    double alpha;
    tare_confidence_sequence log_ratios;
    long double a_sum, b_sum, aa_sum, ab_sum, bb_sum; /* a is the baseline, b the candidate */
    tare_comparison finding;
};

tare_status tare_judge_new(tare_judge **out, const tare_judge_options *options)
{
    tare_judge_options chosen = TARE_JUDGE_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_comparison finding = TARE_COMPARISON_INIT;
    finding.confidence = chosen.confidence != 0 ? chosen.confidence : 0.95;
    finding.margin = chosen.margin != 0 ? chosen.margin : TARE_DEFAULT_MARGIN;
    TARE_TRY(tare_check_confidence(finding.confidence));
    if (!(finding.margin > 0 && isfinite(finding.margin)))
        return tare_fail(TARE_ERR_ARGUMENT, "the margin %g is not positive", finding.margin);

    tare_judge *judge = calloc(1, sizeof *judge);
    if (!judge)
        return tare_fail_memory();
    judge->alpha = (1 - finding.confidence) / fmax(1, (double)chosen.family_size);
    judge->finding = finding;
    *out = judge;
    return TARE_OK;
}

tare_status tare_judge_for(tare_judge **out, const tare_policy *policy)
{
    return tare_judge_new(out, &(tare_judge_options){sizeof(tare_judge_options), policy->confidence,
                                                     policy->margin, policy->family_size});
}

void tare_judge_free(tare_judge *judge)
{
    if (judge)
        free(judge->log_ratios.observations);
    free(judge);
}

tare_status tare_judge_add(tare_judge *judge, double baseline, double candidate)
{
    TARE_REQUIRE(judge);
    if (!(baseline > 0 && candidate > 0 && isfinite(baseline) && isfinite(candidate)))
        return tare_fail(TARE_ERR_ARGUMENT, "the pair %g and %g is not positive and finite",
                         baseline, candidate);
    return tare_judge_add_block(judge, baseline, candidate, log(candidate) - log(baseline));
}

tare_status tare_judge_add_block(tare_judge *judge, double baseline, double candidate,
                                 double log_ratio)
{
    TARE_TRY(tare_sequence_add(&judge->log_ratios, log_ratio));

    long double a = baseline, b = candidate;
    judge->a_sum += a;
    judge->b_sum += b;
    judge->aa_sum += a * a;
    judge->ab_sum += a * b;
    judge->bb_sum += b * b;
    return TARE_OK;
}

double tare_judge_scatter(const tare_judge *judge)
{
    const tare_confidence_sequence *ratios = &judge->log_ratios;

    return ratios->count > 0 ? 1 / ratios->observations[ratios->count - 1].inverse_clip : 0;
}

/* The ratio of the totals, with the delta method's interval on its logarithm. */
static void estimate_mean_ratio(tare_judge *judge)
{
    tare_comparison *finding = &judge->finding;
    double pairs = (double)finding->pairs;

    finding->mean_ratio = (double)(judge->b_sum / judge->a_sum);
    if (finding->pairs < 2)
        return;

    long double spread = judge->aa_sum / (judge->a_sum * judge->a_sum) -
                         2 * judge->ab_sum / (judge->a_sum * judge->b_sum) +
                         judge->bb_sum / (judge->b_sum * judge->b_sum);
    double error = sqrt(fmax(0, (double)spread) * pairs / (pairs - 1));
    /* Without a verdict there was no reason to stop early, so nothing to allow for. */
    double allowance = finding->pairs < TARE_FEWEST_PAIRS ? 1 : repeated_look_allowance;
    double factor = exp(error * tare_student_critical(judge->alpha / 2 / allowance, pairs - 1));
    finding->mean_lower = finding->mean_ratio / factor;
    finding->mean_upper = finding->mean_ratio * factor;
}

const tare_comparison *tare_judge_finding(tare_judge *judge)
{
    if (!judge)
        return NULL;

    tare_comparison *finding = &judge->finding;
    if (finding->pairs == judge->log_ratios.count)
        return finding;

    tare_interval typical = tare_sequence_interval(&judge->log_ratios, judge->alpha);
    finding->pairs = judge->log_ratios.count;
    finding->ratio = exp(typical.estimate);
    finding->lower = exp(typical.lower);
    finding->upper = exp(typical.upper);
    finding->p_value = tare_sequence_p_value(&judge->log_ratios, 0);
    estimate_mean_ratio(judge);
    tare_find_verdict(finding);
    return finding;
}
