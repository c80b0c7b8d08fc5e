/* One metric of an alerter, with its readings and rules. */
#ifndef TARE_OBSERVE_ALERT_GAUGE_H
#define TARE_OBSERVE_ALERT_GAUGE_H

#include "observe/alert/breach.h"
#include "observe/alert/forecast.h"

enum {
    TARE_LONGEST_GAUGE_NAME = 63,
    TARE_MOST_GAUGES = 256,
    TARE_MOST_RULES = 16
};

typedef struct tare_armed_rule {
    tare_rule rule;
    double ceiling_share; /* if not 0, the limit is this share of the ceiling, whatever that is */
    tare_breach breach;
} tare_armed_rule;

typedef struct tare_gauge_state {
    char name[TARE_LONGEST_GAUGE_NAME + 1], unit[32];
    double ceiling; /* or NaN */
    tare_armed_rule rules[TARE_MOST_RULES];
    size_t rule_count;
    size_t readings, not_finite;
    double latest, last_s, longest_gap_s;
    tare_downsampled_series past;
    size_t history;
    double recent[]; /* a ring of that length */
} tare_gauge_state;

typedef struct tare_listener {
    tare_alert_handler *handler;
    void *context;
} tare_listener;

tare_status tare_check_gauge_name(const char *name);
tare_status tare_gauge_set_rule(tare_gauge_state *gauge, const tare_armed_rule *armed);
void tare_gauge_observe(tare_gauge_state *gauge, double time_s, double value,
                        tare_listener listener);
void tare_gauge_advance(tare_gauge_state *gauge, double time_s, tare_listener listener);

/* NaN if it depends on a ceiling that is not known. */
double tare_gauge_limit(const tare_gauge_state *gauge, const tare_armed_rule *armed);
tare_gauge tare_gauge_describe(const tare_gauge_state *gauge);

#endif
