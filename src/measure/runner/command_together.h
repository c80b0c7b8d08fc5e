/* Commands that run at the same time. docs/measure/together.md explains what their `time` is. */
#ifndef TARE_MEASURE_RUNNER_COMMAND_TOGETHER_H
#define TARE_MEASURE_RUNNER_COMMAND_TOGETHER_H

#include "measure/runner/command_subject.h"
#include "platform/system/time_sharing.h"

extern const tare_subject_ops tare_together_ops;

/* Runs it alone, and notes whether one CPU would do for it. */
tare_status tare_together_warm_up(tare_command_subject *self);

/* After the warm-up: chooses between one CPU and turns. */
void tare_together_plan(tare_command_subject *commands, size_t count);

tare_timing tare_together_timing(const tare_shared_run *run, bool in_turns);

#endif
