/* One candidate against the baseline: the verdict so far, and the stopping rule. */
#ifndef TARE_MEASURE_RUNNER_PAIRED_COMPARISON_H
#define TARE_MEASURE_RUNNER_PAIRED_COMPARISON_H

#include "measure/runner/hidden_wait_check.h"
#include "measure/runner/metric_comparison.h"
#include "measure/runner/subject.h"

typedef struct tare_paired_comparison {
    const tare_subject *baseline;
    tare_subject *candidate;
    tare_policy policy;
    tare_limit limit; /* of the time */
    tare_judge *time_judge;
    tare_judge *cpu_judge;        /* NULL for subjects with one clock */
    tare_list metrics;            /* a tare_metric_comparison for each of the subjects' metrics */
    tare_hidden_wait_check apart; /* for subjects that run together */
    tare_timing totals[2];        /* of the baseline and the candidate, over their pairs */
    size_t pairs;
    bool settled;
} tare_paired_comparison;

/* `candidate_count` is how many comparisons share the confidence. */
tare_status tare_paired_open(tare_paired_comparison *paired, const tare_subject *baseline,
                             tare_subject *candidate, size_t candidate_count);
void tare_paired_close(tare_paired_comparison *paired);

tare_status tare_paired_add(tare_paired_comparison *paired, tare_timing baseline,
                            tare_timing candidate);

/* For subjects that run together: whether they should now run one after the other, and that pair.
 */
bool tare_paired_wants_apart(const tare_paired_comparison *paired);
tare_status tare_paired_add_apart(tare_paired_comparison *paired, tare_timing baseline,
                                  tare_timing candidate);

/* Adds the latest values of the subjects' metrics. */
tare_status tare_paired_add_metrics(tare_paired_comparison *paired);

/* The comparison of `time`, without names. */
tare_comparison tare_paired_headline(tare_paired_comparison *paired);

/* Whether more pairs would add little, `spent_s` into the comparison. */
bool tare_paired_is_settled(tare_paired_comparison *paired, double spent_s);

/* Add the comparisons to the Run. `round_s` is what one more pair would take. */
tare_status tare_paired_record_times(tare_paired_comparison *paired, double round_s);
tare_status tare_paired_record_metrics(tare_paired_comparison *paired, double round_s);

#endif
