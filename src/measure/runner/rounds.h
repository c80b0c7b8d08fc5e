/* Comparing subjects in rounds. Each round samples them all in a fresh random order, so drift and
 * any penalty for going first fall on every side alike. */
#ifndef TARE_MEASURE_RUNNER_ROUNDS_H
#define TARE_MEASURE_RUNNER_ROUNDS_H

#include "measure/runner/subject.h"

tare_status tare_check_subject_count(size_t count);

/* Compares each later subject with the first, and adds the comparisons to the Run unless a subject
 * fails. `default_time_s` is the budget when the user gave none; it grows for slow subjects. */
tare_status tare_run_rounds(tare_subject *const *subjects, size_t count, double default_time_s);

#endif
