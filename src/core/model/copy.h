/* Copying Points from one Run to another. */
#ifndef TARE_CORE_MODEL_COPY_H
#define TARE_CORE_MODEL_COPY_H

#include <tare/run.h>

/* Adds a Point of the same name, scenario and tags. */
tare_status tare_run_add_point_like(tare_point **out, tare_run *run, const tare_point *model);

/* Copies the metrics with their definitions, the conditions and the warnings. A metric that `run`
 * defines in another way is listed as unavailable. */
tare_status tare_point_take_results(tare_run *run, tare_point *point, const tare_run *source_run,
                                    const tare_point *source);

/* Both, with the outcome. One that failed or was skipped gets no results. */
tare_status tare_run_copy_point(tare_point **out, tare_run *run, const tare_run *source_run,
                                const tare_point *source);

#endif
