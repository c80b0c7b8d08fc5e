#include "measure/runner/paired_comparison.h"

#include "core/base/error.h"
#include "core/stats/judge.h"

/* A verdict on the typical pair can come before any occasional slow call has. So while pairs are
 * cheap, take enough to meet one, and the most before giving the all-clear. */
enum {
    PAIRS_BEFORE_WORSE = 50,
    PAIRS_BEFORE_BETTER = 200,
    PAIRS_BEFORE_SAME = 1000
};
static const double cheap_s = 2, decisive_ratio = 0.5;

tare_status tare_contest_open(tare_contest *contest, const tare_subject *baseline,
                              tare_subject *candidate, size_t candidate_count)
{
    const tare_measure_options *options = &baseline->session->options;
    bool has_cpu_clock = baseline->ops->cpu_decides != NULL;
    double default_margin = fmax(TARE_DEFAULT_MARGIN, options->gate ? options->fail_above : 0);
    tare_judge_options rules = {.size = sizeof rules,
                                .confidence = options->confidence,
                                .margin = options->margin > 0 ? options->margin : default_margin,
                                .family_size = candidate_count * (has_cpu_clock ? 2 : 1)};

    *contest = (tare_contest){.baseline = baseline, .candidate = candidate};
    TARE_TRY(tare_judge_new(&contest->time_judge, &rules));
    return has_cpu_clock ? tare_judge_new(&contest->cpu_judge, &rules) : TARE_OK;
}

void tare_contest_close(tare_contest *contest)
{
    tare_judge_free(contest->time_judge);
    tare_judge_free(contest->cpu_judge);
}

tare_status tare_contest_add(tare_contest *contest, tare_timing baseline, tare_timing candidate)
{
    /* Some sandboxes count CPU time in ticks, and a tick count of zero has no ratio. */
    if (!(baseline.cpu_s > 0 && candidate.cpu_s > 0)) {
        tare_judge_free(contest->cpu_judge);
        contest->cpu_judge = NULL;
    }
    if (contest->cpu_judge)
        TARE_TRY(tare_judge_add(contest->cpu_judge, baseline.cpu_s, candidate.cpu_s));
    return tare_judge_add(contest->time_judge, baseline.time_s, candidate.time_s);
}

/* An interval is useful once it is narrow beside the difference that it reports. The mean's
 * narrows too slowly to ask as much of it. */
static bool is_precise(const tare_comparison *finding, double precision)
{
    tare_evidence evidence = tare_comparison_evidence(finding);
    double half_width = log(evidence.upper / evidence.lower) / 2;
    double share = finding->basis == TARE_BASIS_MEAN ? 0.5 : 0.25;

    if (precision > 0)
        return half_width <= precision;
    return finding->verdict == TARE_VERDICT_SAME ||
           half_width <= fmax(tare_comparison_floor(finding), share * fabs(log(evidence.ratio)));
}

/* Waiting for a busy CPU blurs wall time far more than CPU time. For work that only computes, the
 * CPU clock may therefore speak for the wall clock, so long as that does not contradict it. It
 * never gives the all-clear "same", since it cannot see an occasional wait. */
static bool cpu_stands_in(const tare_contest *contest, const tare_comparison *wall,
                          const tare_comparison *cpu)
{
    bool cpu_found = cpu->verdict == TARE_VERDICT_WORSE ||
                     (cpu->verdict == TARE_VERDICT_BETTER && wall->mean_ratio < 1);
    bool wall_needs_help = wall->verdict == TARE_VERDICT_INCONCLUSIVE ||
                           (wall->verdict == cpu->verdict && wall->basis == TARE_BASIS_TYPICAL &&
                            !is_precise(wall, 0) && is_precise(cpu, 0));

    return cpu_found && cpu->basis == TARE_BASIS_TYPICAL && wall_needs_help &&
           wall->lower <= cpu->upper && cpu->lower <= wall->upper &&
           wall->mean_lower <= cpu->upper &&
           contest->baseline->ops->cpu_decides(contest->baseline, contest->candidate);
}

/* Neither CPU time nor runs that gave up early can vouch for the wall time of the real work. */
static bool may_pass(const tare_contest *contest, const tare_comparison *wall, double threshold)
{
    return wall->mean_ratio <= 1 + threshold &&
           (contest->baseline->failed_samples == 0) == (contest->candidate->failed_samples == 0);
}

tare_comparison tare_contest_headline(tare_contest *contest)
{
    const tare_measure_options *options = &contest->baseline->session->options;
    const tare_comparison *wall = tare_judge_finding(contest->time_judge);
    const tare_comparison *cpu = tare_judge_finding(contest->cpu_judge);
    tare_comparison headline = *wall;

    if (cpu && cpu_stands_in(contest, wall, cpu)) {
        headline = *cpu;
        headline.basis = TARE_BASIS_CPU_TIME;
    }
    if (options->gate)
        tare_comparison_apply_gate(&headline, options->fail_above);
    if (headline.gate == TARE_GATE_PASSED && !may_pass(contest, wall, options->fail_above))
        headline.gate = TARE_GATE_UNDECIDED;
    return headline;
}

static size_t pairs_wanted(const tare_comparison *finding, double spent_s)
{
    bool is_bad_news = finding->verdict == TARE_VERDICT_WORSE && finding->mean_ratio > 1 &&
                       finding->gate != TARE_GATE_PASSED;

    /* Good news waits for a slow call in ten even when pairs are dear, unless it is too good for
     * one to undo. */
    if (spent_s >= cheap_s)
        return is_bad_news || finding->mean_ratio < decisive_ratio ? 0 : TARE_FEWEST_PAIRS_FOR_SAME;
    if (finding->verdict == TARE_VERDICT_SAME || finding->gate == TARE_GATE_PASSED)
        return PAIRS_BEFORE_SAME;
    return is_bad_news ? PAIRS_BEFORE_WORSE : PAIRS_BEFORE_BETTER;
}

bool tare_contest_is_settled(tare_contest *contest, double spent_s)
{
    const tare_measure_options *options = &contest->baseline->session->options;
    tare_comparison finding = tare_contest_headline(contest);

    return finding.verdict != TARE_VERDICT_INCONCLUSIVE && finding.gate != TARE_GATE_UNDECIDED &&
           finding.pairs >= options->min_samples &&
           finding.pairs >= pairs_wanted(&finding, spent_s) &&
           is_precise(&finding, options->precision);
}

static tare_status record(const tare_contest *contest, tare_comparison finding, const char *metric)
{
    const tare_point *candidate = contest->candidate->point;

    finding.name = tare_point_get_info(candidate)->name;
    finding.scenario = tare_point_get_info(candidate)->scenario;
    finding.tags = tare_point_tags(candidate);
    finding.metric = metric;
    finding.baseline = tare_subject_name(contest->baseline);
    return tare_run_add_comparison(contest->baseline->session->run, &finding);
}

tare_status tare_contest_record(tare_contest *contest)
{
    tare_comparison headline = tare_contest_headline(contest);

    if ((headline.verdict == TARE_VERDICT_WORSE || headline.verdict == TARE_VERDICT_BETTER) &&
        headline.basis != TARE_BASIS_MEAN)
        contest->candidate->difference = fabs(headline.ratio - 1);
    double precision = contest->baseline->session->options.precision;
    if (precision > 0 && !is_precise(&headline, precision))
        TARE_TRY(tare_subject_warn_imprecise(contest->candidate));
    TARE_TRY(record(contest, headline, "time"));
    if (!contest->cpu_judge)
        return TARE_OK;
    return record(contest, *tare_judge_finding(contest->cpu_judge), "cpu_time");
}
