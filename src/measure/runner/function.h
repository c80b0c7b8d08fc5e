/* Measuring and comparing functions. */
#ifndef TARE_MEASURE_RUNNER_FUNCTION_H
#define TARE_MEASURE_RUNNER_FUNCTION_H

#include "measure/runner/function_subject.h"

/* Samples a function that is warm, when and as often as it likes. */
typedef tare_status tare_function_driver(tare_function_subject *function, void *context);

/* As tare_measure_function, with a driver in place of the usual sampling if one is given. */
tare_status tare_drive_function(tare_run *run, const tare_function *function,
                                const tare_measure_options *options, tare_function_driver *driver,
                                void *context);

#endif
