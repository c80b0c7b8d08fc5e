/* From differences and their noise to verdicts. */
#include <stdlib.h>
#include <tare/significance.h>

#include "analyze/gate/case.h"
#include "analyze/gate/limits.h"
#include "core/base/error.h"
#include "core/stats/distribution.h"
#include "core/stats/verdict.h"

/* So that 1.0 to 0.95 is a loss of 5%, and not a hair more. */
static const double rounding = 1e-9;

static double loss_at(const tare_case *each, double value)
{
    double baseline = each->result.baseline_value;
    double change = value == baseline ? 0 : (value - baseline) / fabs(baseline);

    return each->direction == TARE_DIRECTION_LOWER ? change : -change;
}

double tare_case_loss(const tare_case *each)
{
    return loss_at(each, each->result.value);
}

/* A single value is assumed to have the variance of one sample of the other side. */
static tare_uncertainty noise_within_run(const tare_case *each, const tare_estimate *own,
                                         const tare_estimate *other)
{
    const tare_estimate *source = own->noise.partial ? other : own;
    double factor = source == own ? 1 : sqrt(other->samples);

    return tare_uncertainty_times(source->noise, each->relative ? factor / source->value : factor);
}

/* Of a value whose variance is `share` of that between Runs. */
static tare_uncertainty noise_between_runs(const tare_case *each, double share)
{
    return (tare_uncertainty){sqrt(share * each->between_runs.variance), each->between_runs.dof};
}

/* Noise between Runs includes the noise within them, unless this Run was unusually noisy. */
static tare_uncertainty noise_of_difference(const tare_case *each)
{
    tare_uncertainty after = noise_within_run(each, &each->after, &each->before);
    tare_uncertainty before = noise_within_run(each, &each->before, &each->after);
    tare_uncertainty within = tare_uncertainty_apart(before, after);
    double runs = (double)each->result.runs, of_two_runs = noise_between_runs(each, 2).error;
    tare_uncertainty between = noise_between_runs(each, 1 + 1 / runs);

    if (each->result.basis == TARE_BASIS_SAMPLES) {
        within.error = fmax(within.error, of_two_runs);
        return within;
    }
    if (each->result.basis == TARE_BASIS_SUITE)
        return within.error > between.error ? within : between;
    if (!each->after.noise.partial && after.error > of_two_runs)
        return tare_uncertainty_apart(after, noise_between_runs(each, 1 / runs));
    return between;
}

static double chance_of(const tare_case *each, double t, double dof)
{
    if (isinf(t))
        return 0;

    double chance = 2 * tare_student_tail(t, dof);
    if (each->result.basis != TARE_BASIS_HISTORY)
        return chance;
    chance = fmax(chance, 2 * tare_student_tail(t / each->tails.scale, each->tails.dof));
    /* Spikes cluster in time, so a second one in the rerun is hardly rarer than the first. */
    return t < each->spikes.height ? fmax(chance, each->spikes.rate) : chance;
}

static double difference_at(const tare_case *each, double value)
{
    double baseline = each->result.baseline_value;

    return each->relative ? log(value) - log(baseline) : value - baseline;
}

/* Both tests share the baseline's error, so discount the rerun by their correlation, unless the
 * first value was significant by itself. */
static double evidence_of(const tare_case *each)
{
    const tare_comparison *result = &each->result;
    double difference = difference_at(each, result->value);
    if (isnan(result->first_value) || result->verdict == TARE_VERDICT_WORSE)
        return fabs(difference);

    double shared = 1 / ((double)result->runs + 1);
    double predicted = shared * fabs(difference_at(each, result->first_value));
    return fmax(0, fabs(difference) - predicted) / sqrt(1 - shared * shared);
}

/* Sets the ratio, its bounds and the p-value. Returns the worst loss that the bounds allow. */
static double test(tare_case *each, double confidence)
{
    tare_comparison *result = &each->result;
    tare_uncertainty noise = noise_of_difference(each);
    double baseline = result->baseline_value, value = result->value;
    double evidence = evidence_of(each);

    result->ratio = baseline > 0 && value >= 0 ? value / baseline : value == baseline ? 1 : NAN;
    result->p_value = result->lower = result->upper = NAN;
    if (noise.partial) {
        result->basis = TARE_BASIS_THRESHOLD;
        return tare_case_loss(each);
    }

    double t = evidence == 0 ? 0 : evidence / noise.error;
    double half_width = noise.error * tare_student_critical((1 - confidence) / 2, noise.dof);
    double low = each->relative ? value * exp(-half_width) : value - half_width;
    double high = each->relative ? value * exp(half_width) : value + half_width;
    result->confidence = confidence;
    result->p_value = chance_of(each, t, noise.dof);
    if (baseline > 0 && !isnan(result->ratio)) {
        result->lower = fmax(0, low / baseline);
        result->upper = high / baseline;
    }
    return fmax(loss_at(each, low), loss_at(each, high));
}

static void give_verdict(tare_case *each, bool is_real, double worst_loss, bool strict)
{
    tare_comparison *result = &each->result;
    double amount = tare_case_loss(each), threshold = result->threshold + rounding;
    bool is_close = amount <= threshold; /* an uncertain gain too, once a loss is ruled out */
    tare_loss loss = {amount, threshold, is_real,
                      is_close && worst_loss <= result->margin + rounding, is_close};
    /* Half the throughput is as bad as twice the time. */
    double extra_cost =
        each->direction == TARE_DIRECTION_LOWER ? amount : amount / fmax(0, 1 - amount);

    if (fabs(result->value - result->baseline_value) <= each->limit.tolerance)
        loss = (tare_loss){.is_bounded = true, .is_close = true};
    tare_judge_loss(result, loss, extra_cost, strict);
    if (!loss.is_close && !is_real && result->p_value < 1 - result->confidence)
        result->reason = "not significant after Holm correction; use --rerun";
}

tare_status tare_decide(const tare_list *cases, const tare_check_options *options)
{
    double *p_values = calloc(2 * cases->count + 1, sizeof *p_values);
    if (!p_values)
        return tare_fail_memory();

    double *worst_losses = p_values + cases->count;
    size_t tests = 0;
    for (size_t i = 0; i < cases->count; i++) {
        tare_case *each = cases->items[i];
        if (!each->comparable)
            continue;
        each->result.threshold = each->limit.threshold;
        each->result.margin = 2 * each->limit.threshold;
        worst_losses[i] = test(each, options->confidence);
        if (!isnan(each->result.p_value))
            p_values[tests++] = each->result.p_value;
    }

    tare_status status =
        tests > 0 ? tare_adjust_p_values(p_values, p_values, tests, TARE_ADJUST_HOLM) : TARE_OK;
    for (size_t i = 0, next = 0; status == TARE_OK && i < cases->count; i++) {
        tare_case *each = cases->items[i];
        if (each->comparable) {
            bool is_tested = !isnan(each->result.p_value);
            give_verdict(each, !is_tested || p_values[next++] < 1 - options->confidence,
                         worst_losses[i], options->strict);
        }
        tare_limit_enforce(&each->result, &each->limit, each->unit, each->reason,
                           sizeof each->reason);
    }
    free(p_values);
    return status;
}
