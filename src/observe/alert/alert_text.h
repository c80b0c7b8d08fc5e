/* Alerts in words. */
#ifndef TARE_OBSERVE_ALERT_ALERT_TEXT_H
#define TARE_OBSERVE_ALERT_ALERT_TEXT_H

#include <tare/alerts.h>

/* Every number is unknown and every text empty. A recovery's `severity` is ignored. */
tare_alert tare_blank_alert(tare_alert_state state, tare_condition condition,
                            tare_alert_severity severity);

/* Writes the message from the other fields. */
void tare_word_alert(tare_alert *alert);

#endif
