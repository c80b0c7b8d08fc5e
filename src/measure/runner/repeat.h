/* Sampling one subject until its mean is known well enough. */
#ifndef TARE_MEASURE_RUNNER_REPEAT_H
#define TARE_MEASURE_RUNNER_REPEAT_H

#include "measure/runner/subject.h"

/* `default_time_s` is the budget when the user gave none. */
tare_status tare_repeat(tare_subject *subject, double default_time_s);

#endif
