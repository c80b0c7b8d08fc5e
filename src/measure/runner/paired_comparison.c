#include "measure/runner/paired_comparison.h"

#include "core/base/error.h"
#include "core/stats/judge.h"

/* The typical pair can be significant before any occasional slow call has occurred. So while pairs
 * are cheap, take enough to catch one, and take the most before reporting `same`. */
enum {
    PAIRS_BEFORE_WORSE = 50,
    PAIRS_BEFORE_BETTER = 200,
    PAIRS_BEFORE_SAME = 1000
};
static const double extra_sampling_s = 2, decisive_ratio = 0.5;

tare_status tare_paired_open(tare_paired_comparison *paired, const tare_subject *baseline,
                             tare_subject *candidate, size_t candidate_count)
{
    const tare_measure_options *options = &baseline->session->options;
    bool has_cpu_clock = baseline->ops->cpu_decides != NULL;
    double default_margin = fmax(TARE_DEFAULT_MARGIN, options->gate ? options->fail_above : 0);
    tare_policy policy = {.name = TARE_POLICY_ANY_CHANGE,
                          .gate = options->gate,
                          .threshold = options->fail_above,
                          .margin = options->margin > 0 ? options->margin : default_margin,
                          .confidence = options->confidence,
                          .precision = options->precision,
                          .family_size = candidate_count * (has_cpu_clock ? 2 : 1)};

    *paired =
        (tare_paired_comparison){.baseline = baseline, .candidate = candidate, .policy = policy};
    TARE_TRY(tare_judge_for(&paired->time_judge, &policy));
    return has_cpu_clock ? tare_judge_for(&paired->cpu_judge, &policy) : TARE_OK;
}

void tare_paired_close(tare_paired_comparison *paired)
{
    tare_judge_free(paired->time_judge);
    tare_judge_free(paired->cpu_judge);
}

/* Waiting for a CPU says how busy the machine is, and nothing of the work. It is left out of both
 * sides or of neither, so that the correction cannot show as a difference. */
static tare_status add_times(tare_judge *judge, tare_timing baseline, tare_timing candidate)
{
    if (baseline.never_blocked && candidate.never_blocked)
        return tare_judge_add(judge, baseline.cpu_s, candidate.cpu_s);
    if (baseline.knows_wait && candidate.knows_wait)
        return tare_judge_add(judge, baseline.time_s - baseline.cpu_wait_s,
                              candidate.time_s - candidate.cpu_wait_s);
    return tare_judge_add(judge, baseline.time_s, candidate.time_s);
}

tare_status tare_paired_add(tare_paired_comparison *paired, tare_timing baseline,
                            tare_timing candidate)
{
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
    return add_times(paired->time_judge, baseline, candidate);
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

/* Neither CPU time nor failed runs can show that the real work's wall time is no worse. */
static bool may_pass(const tare_paired_comparison *paired, const tare_comparison *wall,
                     double threshold)
{
    return wall->mean_ratio <= 1 + threshold &&
           (paired->baseline->failed_samples == 0) == (paired->candidate->failed_samples == 0);
}

tare_comparison tare_paired_headline(tare_paired_comparison *paired)
{
    const tare_comparison *wall = tare_judge_finding(paired->time_judge);
    const tare_comparison *cpu = tare_judge_finding(paired->cpu_judge);
    tare_comparison headline = *wall;

    if (cpu && cpu_stands_in(paired, wall, cpu)) {
        headline = *cpu;
        headline.basis = TARE_BASIS_CPU_TIME;
    }
    tare_apply_policy(&headline, &paired->policy, headline.pairs);
    if (headline.gate == TARE_GATE_PASSED && !may_pass(paired, wall, paired->policy.threshold))
        headline.gate = TARE_GATE_UNDECIDED;
    return headline;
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

bool tare_paired_is_settled(tare_paired_comparison *paired, double spent_s)
{
    const tare_measure_options *options = &paired->baseline->session->options;
    tare_comparison finding = tare_paired_headline(paired);

    if (finding.gate == TARE_GATE_UNDECIDED || finding.pairs < options->min_samples ||
        finding.pairs < pairs_wanted(&finding, spent_s))
        return false;
    if (finding.verdict == TARE_VERDICT_INCONCLUSIVE)
        return finding.gate == TARE_GATE_PASSED &&
               (paired->policy.precision == 0 || tare_is_precise(&finding, &paired->policy));
    return tare_is_precise(&finding, &paired->policy);
}

static tare_status record(const tare_paired_comparison *paired, tare_comparison finding,
                          const char *metric)
{
    const tare_point *candidate = paired->candidate->point;

    finding.name = tare_point_get_info(candidate)->name;
    finding.scenario = tare_point_get_info(candidate)->scenario;
    finding.tags = tare_point_tags(candidate);
    finding.metric = metric;
    finding.baseline = tare_subject_name(paired->baseline);
    return tare_run_add_comparison(paired->baseline->session->run, &finding);
}

tare_status tare_paired_record(tare_paired_comparison *paired, double round_s)
{
    tare_comparison headline = tare_paired_headline(paired);

    if ((headline.verdict == TARE_VERDICT_WORSE || headline.verdict == TARE_VERDICT_BETTER) &&
        headline.basis != TARE_BASIS_MEAN)
        paired->candidate->difference = fabs(headline.ratio - 1);
    if (paired->policy.precision > 0 && !tare_is_precise(&headline, &paired->policy))
        TARE_TRY(tare_subject_warn_imprecise(paired->candidate));
    if (tare_is_undecided(&headline) && round_s > 0)
        headline.pair_time_s = round_s;
    headline.baseline_value = paired->totals[0].time_s / (double)headline.pairs;
    headline.value = paired->totals[1].time_s / (double)headline.pairs;
    TARE_TRY(record(paired, headline, "time"));
    if (!paired->cpu_judge)
        return TARE_OK;

    tare_comparison cpu = *tare_judge_finding(paired->cpu_judge);
    cpu.baseline_value = paired->totals[0].cpu_s / (double)cpu.pairs;
    cpu.value = paired->totals[1].cpu_s / (double)cpu.pairs;
    return record(paired, cpu, "cpu_time");
}
