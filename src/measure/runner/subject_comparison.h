/* Comparing functions or commands: each later subject against the first. */
#ifndef TARE_MEASURE_RUNNER_SUBJECT_COMPARISON_H
#define TARE_MEASURE_RUNNER_SUBJECT_COMPARISON_H

#include "measure/runner/subject.h"

tare_status tare_check_subject_count(size_t count);

/* Adds the comparisons to the Run, unless a subject fails. `default_time_s` is the budget when the
 * user gave none; it grows for slow subjects. */
tare_status tare_compare_subjects(tare_subject *const *subjects, size_t count,
                                  double default_time_s);

#endif
