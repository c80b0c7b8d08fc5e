/* Sampling a function on a device's clock, and the warnings particular to that. */
#ifndef TARE_MEASURE_RUNNER_KERNEL_H
#define TARE_MEASURE_RUNNER_KERNEL_H

#include "measure/runner/function_subject.h"

/* Tries the gate on functions that are warm, and leaves it on if all of them get through. */
tare_status tare_kernel_try_gate(tare_function_subject *functions, size_t count);

tare_status tare_kernel_sample(tare_timing *out, tare_subject *subject);

/* Adds the mode, the device's own metrics and its warnings to the Point. */
tare_status tare_kernel_describe(const tare_function_subject *self);

#endif
