/* One candidate against the baseline: what the pairs so far show, and whether that is enough. */
#ifndef TARE_MEASURE_RUNNER_PAIRED_COMPARISON_H
#define TARE_MEASURE_RUNNER_PAIRED_COMPARISON_H

#include "measure/runner/subject.h"

typedef struct tare_contest {
    const tare_subject *baseline;
    tare_subject *candidate;
    tare_judge *time_judge;
    tare_judge *cpu_judge; /* NULL for subjects with one clock */
    bool settled;
} tare_contest;

/* `candidate_count` is how many contests share the confidence. */
tare_status tare_contest_open(tare_contest *contest, const tare_subject *baseline,
                              tare_subject *candidate, size_t candidate_count);
void tare_contest_close(tare_contest *contest);

tare_status tare_contest_add(tare_contest *contest, tare_timing baseline, tare_timing candidate);

/* The comparison of `time`, without names. */
tare_comparison tare_contest_headline(tare_contest *contest);

/* Whether more pairs would add little, `spent_s` into the comparison. */
bool tare_contest_is_settled(tare_contest *contest, double spent_s);

/* Adds the comparisons to the Run. */
tare_status tare_contest_record(tare_contest *contest);

#endif
