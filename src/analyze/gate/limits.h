/* Applying a project's limits to a result. `rules` may be NULL throughout. */
#ifndef TARE_ANALYZE_GATE_LIMITS_H
#define TARE_ANALYZE_GATE_LIMITS_H

#include <tare/rules.h>

/* Refuses a limit that matches nothing in any of the Runs. */
tare_status tare_limits_verify(const tare_rules *rules, const tare_run *const *runs, size_t count);

/* The rules' general threshold, or else `otherwise`. */
double tare_rules_threshold(const tare_rules *rules, double otherwise);

/* Every limit that matches, laid over the default threshold, with amounts converted to `unit`.
 * Without a unit the amounts are left out. */
tare_status tare_limits_find(tare_limit *out, const tare_rules *rules, double threshold,
                             const char *name, const char *metric, const char *unit);

/* What can be said before a benchmark's metrics are known. */
bool tare_limits_ignore_whole(const tare_rules *rules, const char *name);
bool tare_limits_bound_any(const tare_rules *rules, const char *name);
/* Whether a limit asks for this metric by a pattern of its own. */
bool tare_limits_ask_for(const tare_rules *rules, const char *metric);

static inline bool tare_limit_has_bounds(const tare_limit *limit)
{
    return !isnan(limit->max) || !isnan(limit->min);
}

/* Makes a paired finding `same` if its sides' means differ by no more than the tolerance. */
void tare_limit_tolerate(tare_comparison *finding, const tare_limit *limit, double difference);

/* Fails a finding whose `value` is beyond the bounds, and says whether it did. `reason` is room for
 * its reason. */
bool tare_limit_enforce(tare_comparison *finding, const tare_limit *limit, const char *unit,
                        char *reason, size_t size);

#endif
