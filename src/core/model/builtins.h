/* The metrics that tare's own measurements produce, each defined once. */
#ifndef TARE_CORE_MODEL_BUILTINS_H
#define TARE_CORE_MODEL_BUILTINS_H

#include <tare/run.h>
#include <tare/stats.h>

/* The group of the metrics that a suite's benchmarks set themselves. */
#define TARE_OWN_METRICS "benchmark"

/* An axis narrower than this is more likely a setting, such as a level from 1 to 9, than a size. */
#define TARE_LEAST_SWEEP_SPAN 10

/* Of any metric: "" if the Run does not define it. */
const char *tare_unit_in(const tare_run *run, const char *metric);

/* Does nothing for another name, or if the Run has a definition already. */
tare_status tare_define_builtin_metric(tare_run *run, const char *name);

/* Each defines the metric and sets it. An unknown value is listed as unavailable if there is a
 * `why_not`, and is otherwise left out. */
tare_status tare_record_value(tare_run *run, tare_point *point, const char *name, double value,
                              const char *why_not);
tare_status tare_record_interval(tare_run *run, tare_point *point, const char *name,
                                 tare_interval interval, size_t n, const char *why_not);
/* `amount` over the Point's `time`. Nothing unless the amount is positive. */
tare_status tare_record_rate(tare_run *run, tare_point *point, const char *name, double amount);

#endif
