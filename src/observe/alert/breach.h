/* When a rule speaks: once its limit has been passed for long enough, again if that grows more
 * severe, and when it is over. A zeroed breach has not begun. */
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
    size_t calm_needed, readings_since_recovery;
} tare_breach;

/* What one reading says of a rule. */
typedef struct tare_finding {
    tare_alert_severity severity; /* zero inside the limit */
    bool clear;                   /* inside, and by a margin */
} tare_finding;

typedef struct tare_patience {
    size_t readings;
    double fire_s, recover_s;
} tare_patience;

/* Returns whether there is something to announce, and then sets `*state`. */
bool tare_breach_update(tare_alert_state *state, tare_breach *breach, double time_s,
                        tare_finding finding, tare_patience patience);

/* For a limit on the value itself. `ceiling` may be NaN. */
tare_finding tare_find_excess(double value, double limit, bool upper, double ceiling);

#endif
