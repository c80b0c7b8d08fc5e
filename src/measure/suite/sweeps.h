#ifndef TARE_MEASURE_SUITE_SWEEPS_H
#define TARE_MEASURE_SUITE_SWEEPS_H

#include <tare/run.h>

/* Adds a Point, of the scenario "scaling", for each axis of sizes that a benchmark was timed over.
 */
tare_status tare_fit_sweeps(tare_run *run);

#endif
