/* The CPU's two ceilings, arithmetic and memory, and the ridge point at which they meet. */
#ifndef TARE_OBSERVE_MACHINE_ROOFLINE_H
#define TARE_OBSERVE_MACHINE_ROOFLINE_H

#include "observe/machine/machine_probe.h"

/* Measures for `seconds` in all, and records the rates and the ridge point. Without
 * `one_thread_too`, it does only what the ridge point needs. */
tare_status tare_measure_roofline(tare_run *run, tare_point *point, tare_machine_probe *probe,
                                  double seconds, bool one_thread_too);

#endif
