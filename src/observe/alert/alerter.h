/* Deciding when a metric has gone wrong. Nothing here reads a clock or starts a thread: alerts are
 * a function of the times and values given. */
#ifndef TARE_OBSERVE_ALERT_ALERTER_H
#define TARE_OBSERVE_ALERT_ALERTER_H

#include "core/base/table.h"
#include "observe/alert/gauge.h"

/* Starts zeroed but for its listener, which must not use the alerter. */
typedef struct tare_alerter {
    tare_table gauges; /* of tare_gauge_state */
    tare_listener listener;
    double now_s;
    size_t history; /* the readings that each gauge keeps; 0 is 100 */
} tare_alerter;

void tare_alerter_clear(tare_alerter *alerter);

/* Defining a metric again keeps its readings and rules. */
tare_status tare_alerter_define(tare_alerter *alerter, const tare_gauge_def *def);

/* The error lists the names that exist. */
tare_status tare_alerter_find(tare_gauge_state **out, const tare_alerter *alerter,
                              const char *name);

/* Reads a rule without setting it. */
tare_status tare_read_rule(tare_gauge_state **gauge, tare_armed_rule *armed,
                           const tare_alerter *alerter, const char *text);

/* Advances the time, which is how a silent metric is detected. */
void tare_alerter_advance(tare_alerter *alerter, double time_s);

#endif
