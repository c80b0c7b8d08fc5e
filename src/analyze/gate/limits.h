/* Applying a project's limits to a case. */
#ifndef TARE_ANALYZE_GATE_LIMITS_H
#define TARE_ANALYZE_GATE_LIMITS_H

#include <tare/check.h>

/* Refuses a limit that matches nothing in either Run. */
tare_status tare_limits_verify(const tare_rules *rules, const tare_run *baseline,
                               const tare_run *current);

/* Every limit that matches, laid over the default threshold, with amounts converted to `unit`.
 * Without a unit the amounts are left out. */
tare_status tare_limits_find(tare_limit *out, const tare_check_options *options, const char *name,
                             const char *metric, const char *unit);

#endif
