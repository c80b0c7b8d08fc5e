/* The words of alerts, which messages, formats and views share. */
#ifndef TARE_OBSERVE_ALERT_ALERT_WORDS_H
#define TARE_OBSERVE_ALERT_ALERT_WORDS_H

#include <tare/alerts.h>
#include <tare/units.h>

#include "core/base/unit.h"

/* A value outside its enum is "unknown". */
const char *tare_condition_name(tare_condition condition);
const char *tare_alert_state_name(tare_alert_state state);
const char *tare_trend_name(tare_gauge_trend trend);

/* "+1.5 MiB per s", or per minute or hour if that is slow beside `level`. */
tare_quantity tare_say_rate(double per_s, double level, const char *unit);

#endif
