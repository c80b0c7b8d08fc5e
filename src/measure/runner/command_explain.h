#ifndef TARE_MEASURE_RUNNER_COMMAND_EXPLAIN_H
#define TARE_MEASURE_RUNNER_COMMAND_EXPLAIN_H

#include "measure/runner/command_subject.h"

/* After their comparison. See explainer.h. */
tare_status tare_explain_commands(tare_command_subject *commands, size_t count);

#endif
