#include "measure/runner/paired_comparison.h"

#include <string.h>

#include "analyze/gate/limits.h"
#include "core/base/error.h"
#include "core/stats/judge.h"
#include "measure/runner/self_timed.h"

/* The typical pair can be significant before any occasional slow call has occurred. So while pairs
 * are cheap, take enough to catch one, and take the most before reporting `same`. */
enum {
    PAIRS_BEFORE_WORSE = 50,
    PAIRS_BEFORE_BETTER = 200,
    PAIRS_BEFORE_SAME = 1000
};
static const double extra_sampling_s = 2, decisive_ratio = 0.5;

/* The limit's threshold is NaN without a gate. */
static tare_policy policy_for(const tare_measure_options *options, const tare_limit *limit,
                              size_t family_size)
{
    bool gate = !isnan(limit->threshold);
    double threshold = gate ? limit->threshold : 0;

    return (tare_policy){.name = TARE_POLICY_ANY_CHANGE,
                         .gate = gate,
                         .threshold = threshold,
                         .margin = options->margin > 0 ? options->margin
                                                       : fmax(TARE_DEFAULT_MARGIN, threshold),
                         .confidence = options->confidence,
                         .precision = options->precision,
                         .family_size = family_size};
}

/* The rules' general threshold covers the time, and the metrics that the command reports. */
static tare_status find_limit(tare_limit *out, const tare_subject *candidate,
                              const tare_command_metric *asked, const char *unit)
{
    const tare_rules *rules = candidate->session->options.rules;
    bool is_primary = asked->pattern || strcmp(asked->name, "time") == 0;
    double threshold = asked->gate  ? asked->fail_above
                       : is_primary ? tare_rules_threshold(rules, NAN)
                                    : NAN;

    rules = is_primary || tare_limits_ask_for(rules, asked->name) ? rules : NULL;
    const char *name = rules ? tare_subject_name(candidate) : "";
    TARE_TRY(tare_limits_find(out, rules, threshold, name, asked->name, unit));
    if (out->ignore)
        *out = (tare_limit)TARE_LIMIT_INIT;
    return TARE_OK;
}

static tare_status open_metric(tare_paired_comparison *paired, const tare_command_metric *asked,
                               size_t family_size)
{
    const char *unit = asked->pattern ? "" : strcmp(asked->name, "cpu_time") == 0 ? "s" : "B";
    tare_metric_comparison *metric;
    tare_limit limit;
    TARE_TRY(find_limit(&limit, paired->candidate, asked, unit));

    tare_policy policy = policy_for(&paired->baseline->session->options, &limit, family_size);
    TARE_TRY(tare_metric_comparison_new(&metric, &policy, asked->direction));
    tare_metric_set_limit(metric, &limit, unit);
    return tare_list_push(&paired->metrics, metric, tare_metric_comparison_free);
}

/* The clocks share one error rate, and the other metrics a second, so that asking for a metric does
 * not make a verdict on time take longer. */
tare_status tare_paired_open(tare_paired_comparison *paired, const tare_subject *baseline,
                             tare_subject *candidate, size_t candidate_count)
{
    const tare_measure_options *options = &baseline->session->options;
    tare_command_metric time = {
        .name = "time", .gate = options->gate, .fail_above = options->fail_above};
    bool has_cpu_clock = baseline->ops->cpu_decides != NULL;

    *paired = (tare_paired_comparison){baseline, candidate};
    TARE_TRY(find_limit(&paired->limit, candidate, &time, "s"));
    paired->policy = policy_for(options, &paired->limit, candidate_count * (has_cpu_clock ? 2 : 1));
    for (size_t i = 0; i < baseline->metric_count; i++)
        TARE_TRY(open_metric(paired, &baseline->metrics[i].asked,
                             candidate_count * baseline->metric_count));
    if (options->together)
        TARE_TRY(tare_judge_for(&paired->apart.judge, &paired->policy));
    TARE_TRY(tare_judge_for(&paired->time_judge, &paired->policy));
    return has_cpu_clock ? tare_judge_for(&paired->cpu_judge, &paired->policy) : TARE_OK;
}

void tare_paired_close(tare_paired_comparison *paired)
{
    tare_judge_free(paired->time_judge);
    tare_judge_free(paired->cpu_judge);
    tare_judge_free(paired->apart.judge);
    tare_list_clear(&paired->metrics, tare_metric_comparison_free);
}

tare_status tare_paired_add(tare_paired_comparison *paired, tare_timing baseline,
                            tare_timing candidate)
{
    paired->pairs++;
    paired->totals[0].time_s += baseline.time_s;
    paired->totals[1].time_s += candidate.time_s;
    paired->totals[0].cpu_s += baseline.cpu_s;
    paired->totals[1].cpu_s += candidate.cpu_s;

    /* Some sandboxes count CPU time in ticks, and a tick count of zero has no ratio. */
    if (!(baseline.cpu_s > 0 && candidate.cpu_s > 0)) {
        tare_judge_free(paired->cpu_judge);
        paired->cpu_judge = NULL;
    }
    if (paired->cpu_judge)
        TARE_TRY(tare_judge_add(paired->cpu_judge, baseline.cpu_s, candidate.cpu_s));
    return tare_judge_add(paired->time_judge, tare_time_less_wait_s(baseline, candidate),
                          tare_time_less_wait_s(candidate, baseline));
}

static bool may_hide_waits(const tare_paired_comparison *paired)
{
    return paired->baseline->may_overlap || paired->candidate->may_overlap;
}

bool tare_paired_wants_apart(const tare_paired_comparison *paired)
{
    for (size_t i = 0; i < paired->baseline->metric_count; i++) {
        if (paired->baseline->metrics[i].asked.pattern)
            return true;
    }
    return may_hide_waits(paired) &&
           tare_hidden_wait_is_due(&paired->apart, &paired->policy, paired->pairs,
                                   paired->totals[1].time_s / paired->totals[0].time_s);
}

tare_status tare_paired_add_apart(tare_paired_comparison *paired, tare_timing baseline,
                                  tare_timing candidate)
{
    return tare_hidden_wait_add(&paired->apart, tare_time_less_wait_s(baseline, candidate),
                                tare_time_less_wait_s(candidate, baseline));
}

tare_status tare_paired_add_metrics(tare_paired_comparison *paired)
{
    for (size_t i = 0; i < paired->metrics.count; i++) {
        double baseline = paired->baseline->metrics[i].latest,
               candidate = paired->candidate->metrics[i].latest;
        if (!isnan(baseline) && !isnan(candidate))
            TARE_TRY(tare_metric_add_block(paired->metrics.items[i], baseline, candidate, NAN, 1));
    }
    return TARE_OK;
}

static bool is_useful(const tare_comparison *finding)
{
    return tare_is_precise(finding, &(tare_policy){TARE_POLICY_ANY_CHANGE});
}

/* Waiting for a busy CPU adds far more noise to wall time than to CPU time. So CPU time may decide
 * for CPU-bound work, unless wall time contradicts it. It never gives `same`, since it cannot see
 * an occasional wait. */
static bool cpu_stands_in(const tare_paired_comparison *paired, const tare_comparison *wall,
                          const tare_comparison *cpu)
{
    bool cpu_found = cpu->verdict == TARE_VERDICT_WORSE ||
                     (cpu->verdict == TARE_VERDICT_BETTER && wall->mean_ratio < 1);
    bool wall_needs_help = wall->verdict == TARE_VERDICT_INCONCLUSIVE ||
                           (wall->verdict == cpu->verdict && wall->basis == TARE_BASIS_TYPICAL &&
                            !is_useful(wall) && is_useful(cpu));

    return cpu_found && cpu->basis == TARE_BASIS_TYPICAL && wall_needs_help &&
           wall->lower <= cpu->upper && cpu->lower <= wall->upper &&
           wall->mean_lower <= cpu->upper &&
           paired->baseline->ops->cpu_decides(paired->baseline, paired->candidate);
}

/* Failed runs cannot show that the real work costs no more. */
static bool fail_alike(const tare_paired_comparison *paired)
{
    return (paired->baseline->failed_samples == 0) == (paired->candidate->failed_samples == 0);
}

static bool runs_together(const tare_paired_comparison *paired)
{
    return paired->baseline->session->options.together;
}

static tare_comparison finding_of(tare_judge *judge, bool settles_for_few)
{
    tare_comparison finding = *tare_judge_finding(judge);

    if (settles_for_few)
        tare_settle_for_few_pairs(&finding);
    return finding;
}

static bool is_self_timed(const tare_paired_comparison *paired)
{
    return paired->baseline->is_self_timed || paired->candidate->is_self_timed;
}

static tare_comparison refuse_self_timed(const tare_paired_comparison *paired)
{
    tare_comparison finding = TARE_COMPARISON_INIT;

    finding.verdict = TARE_VERDICT_INCOMPARABLE;
    finding.pairs = paired->pairs;
    finding.reason = TARE_SELF_TIMED_ADVICE;
    finding.gate = paired->policy.gate ? TARE_GATE_UNDECIDED : TARE_GATE_NONE;
    return finding;
}

/* Only pairs that ran together are steady enough to go by a few, and only at the last look. */
static tare_comparison find_headline(tare_paired_comparison *paired, bool is_last_look)
{
    if (is_self_timed(paired))
        return refuse_self_timed(paired);

    bool settles_for_few = is_last_look && runs_together(paired);
    tare_comparison wall = finding_of(paired->time_judge, settles_for_few), headline = wall;

    if (paired->cpu_judge) {
        tare_comparison cpu = finding_of(paired->cpu_judge, settles_for_few);
        if (cpu_stands_in(paired, &wall, &cpu)) {
            headline = cpu;
            headline.basis = TARE_BASIS_CPU_TIME;
        }
    }
    tare_apply_policy(&headline, &paired->policy, headline.pairs);
    if (may_hide_waits(paired))
        tare_hidden_wait_review(&headline, &paired->apart, &paired->policy);
    if (headline.gate == TARE_GATE_PASSED && wall.mean_ratio > 1 + paired->policy.threshold)
        headline.gate = TARE_GATE_UNDECIDED;
    tare_limit_tolerate(&headline, &paired->limit,
                        (paired->totals[1].time_s - paired->totals[0].time_s) /
                            (double)paired->pairs);
    if (headline.gate == TARE_GATE_PASSED && !fail_alike(paired))
        headline.gate = TARE_GATE_UNDECIDED;
    return headline;
}

tare_comparison tare_paired_headline(tare_paired_comparison *paired)
{
    return find_headline(paired, false);
}

static size_t pairs_wanted(const tare_comparison *finding, double spent_s)
{
    bool is_clear_loss = finding->verdict == TARE_VERDICT_WORSE && finding->mean_ratio > 1 &&
                         finding->gate != TARE_GATE_PASSED;

    /* After 2 s, `better` still needs 40 pairs, to catch 1-in-10 slow calls, unless the gain is too
     * large for those to undo. */
    if (spent_s >= extra_sampling_s)
        return is_clear_loss || finding->mean_ratio < decisive_ratio ? 0
                                                                     : TARE_FEWEST_PAIRS_FOR_SAME;
    if (finding->verdict == TARE_VERDICT_SAME || finding->gate == TARE_GATE_PASSED)
        return PAIRS_BEFORE_SAME;
    return is_clear_loss ? PAIRS_BEFORE_WORSE : PAIRS_BEFORE_BETTER;
}

static bool is_settled(tare_comparison finding, const tare_policy *policy, double spent_s)
{
    if (tare_is_undecided(&finding) || finding.pairs < pairs_wanted(&finding, spent_s))
        return false;
    return (finding.verdict == TARE_VERDICT_INCONCLUSIVE && policy->precision == 0) ||
           tare_is_precise(&finding, policy);
}

/* Peak memory is judged unasked, but is not waited for. */
static bool is_asked_for(const tare_paired_comparison *paired, size_t index)
{
    const tare_metric_comparison *metric = paired->metrics.items[index];

    return paired->baseline->metrics[index].asked.pattern || metric->policy.gate;
}

bool tare_paired_is_settled(tare_paired_comparison *paired, double spent_s)
{
    tare_comparison headline = tare_paired_headline(paired);

    for (size_t i = 0; i < paired->metrics.count; i++) {
        tare_metric_comparison *metric = paired->metrics.items[i];
        if (is_asked_for(paired, i) &&
            !is_settled(tare_metric_costs(metric), &metric->policy, spent_s))
            return false;
    }
    return paired->pairs >= paired->baseline->session->options.min_samples &&
           (is_self_timed(paired) || is_settled(headline, &paired->policy, spent_s));
}

static tare_status record(const tare_paired_comparison *paired, tare_comparison finding,
                          const char *metric, double round_s)
{
    const tare_point *candidate = paired->candidate->point;

    finding.name = tare_point_get_info(candidate)->name;
    finding.scenario = tare_point_get_info(candidate)->scenario;
    finding.tags = tare_point_tags(candidate);
    finding.metric = metric;
    finding.pair_time_s =
        tare_is_undecided(&finding) && finding.verdict != TARE_VERDICT_INCOMPARABLE && round_s > 0
            ? round_s
            : NAN;
    finding.baseline = tare_subject_name(paired->baseline);
    return tare_run_add_comparison(paired->baseline->session->run, &finding);
}

tare_status tare_paired_record_times(tare_paired_comparison *paired, double round_s)
{
    tare_comparison headline = find_headline(paired, true);
    char reason[100];

    if ((headline.verdict == TARE_VERDICT_WORSE || headline.verdict == TARE_VERDICT_BETTER) &&
        headline.basis != TARE_BASIS_MEAN)
        paired->candidate->difference = fabs(headline.ratio - 1);
    if (paired->policy.precision > 0 && !tare_is_precise(&headline, &paired->policy))
        TARE_TRY(tare_subject_warn_imprecise(paired->candidate));
    headline.baseline_value = paired->totals[0].time_s / (double)paired->pairs;
    headline.value = paired->totals[1].time_s / (double)paired->pairs;
    tare_paired_enforce(&headline, &paired->limit, "s", reason, sizeof reason);
    TARE_TRY(record(paired, headline, "time", round_s));
    if (!paired->cpu_judge || is_self_timed(paired) ||
        tare_subject_has_metric(paired->baseline, "cpu_time"))
        return TARE_OK;

    tare_comparison cpu = finding_of(paired->cpu_judge, runs_together(paired));
    cpu.baseline_value = paired->totals[0].cpu_s / (double)cpu.pairs;
    cpu.value = paired->totals[1].cpu_s / (double)cpu.pairs;
    return record(paired, cpu, "cpu_time", 0);
}

tare_status tare_paired_record_metrics(tare_paired_comparison *paired, double round_s)
{
    for (size_t i = 0; i < paired->metrics.count; i++) {
        const tare_subject_metric *metric = &paired->baseline->metrics[i];
        tare_comparison finding = tare_metric_finding(paired->metrics.items[i]);
        if (finding.gate == TARE_GATE_PASSED && !fail_alike(paired))
            finding.gate = TARE_GATE_UNDECIDED;
        if (is_asked_for(paired, i) || finding.gate != TARE_GATE_NONE ||
            fmax(finding.value, finding.baseline_value) >= metric->least_judged)
            TARE_TRY(
                record(paired, finding, metric->asked.name, is_asked_for(paired, i) ? round_s : 0));
    }
    return TARE_OK;
}
