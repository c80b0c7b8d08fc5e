/* Alert state machine: fire once a limit has been passed for long enough, escalate, resolve. A
 * zeroed one is not firing. */
#ifndef TARE_OBSERVE_ALERT_BREACH_H
#define TARE_OBSERVE_ALERT_BREACH_H

#include <tare/alerts.h>

/* Readings in a row. */
typedef struct tare_streak {
    size_t readings;
    double since_s;
} tare_streak;

typedef struct tare_breach {
    tare_alert_severity announced; /* zero unless it is firing */
    double began_s;
    tare_streak worse, inside, clear;
    size_t normal_needed, readings_since_recovery;
} tare_breach;

/* One reading, measured against a rule. */
typedef struct tare_finding {
    tare_alert_severity severity; /* zero inside the limit */
    bool clear;                   /* inside, and by a margin */
} tare_finding;

typedef struct tare_debounce {
    size_t readings;
    double fire_s, recover_s;
} tare_debounce;

/* Returns whether there is something to announce, and then sets `*state`. */
bool tare_breach_update(tare_alert_state *state, tare_breach *breach, double time_s,
                        tare_finding finding, tare_debounce debounce);

/* For a limit on the value itself. `ceiling` may be NaN. */
tare_finding tare_find_excess(double value, double limit, bool upper, double ceiling);

#endif
