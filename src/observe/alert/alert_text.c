#include "observe/alert/alert_text.h"

#include "core/base/number.h"
#include "observe/alert/alert_words.h"

#define SAY(alert, ...) tare_format((alert)->message, sizeof(alert)->message, __VA_ARGS__)

tare_alert tare_blank_alert(tare_alert_state state, tare_condition condition,
                            tare_alert_severity severity)
{
    return (tare_alert){
        .size = sizeof(tare_alert),
        .state = state,
        .condition = condition,
        .severity = state == TARE_ALERT_RECOVERED ? TARE_ALERT_INFO : severity,
        .time_s = NAN,
        .timestamp = NAN,
        .duration_s = NAN,
        .value = NAN,
        .limit = NAN,
        .slope_per_s = NAN,
        .seconds_left = NAN,
    };
}

static void word_recovery(tare_alert *alert, const char *value, const char *limit,
                          const char *duration)
{
    if (alert->condition == TARE_SILENT)
        SAY(alert, "%s recovered: it is arriving again after %s", alert->metric, duration);
    else if (alert->condition == TARE_FILLING)
        SAY(alert, "%s recovered: at %s, it is no longer about to reach %s", alert->metric, value,
            limit);
    else
        SAY(alert, "%s recovered: %s, back %s %s after %s", alert->metric, value,
            alert->condition == TARE_ABOVE ? "below" : "above", limit, duration);
}

void tare_word_alert(tare_alert *alert)
{
    const tare_quantity value = tare_format_quantity(alert->value, alert->unit),
                        limit = tare_format_quantity(alert->limit, alert->unit),
                        duration = tare_say_duration(alert->duration_s),
                        rate = tare_say_rate(alert->slope_per_s, alert->value, alert->unit);
    bool moves = alert->trend != TARE_TREND_STABLE, lasted = alert->duration_s >= 0.05;

    if (alert->state == TARE_ALERT_RECOVERED)
        word_recovery(alert, value.text, limit.text, duration.text);
    else if (alert->condition == TARE_SILENT)
        SAY(alert, "%s has not arrived for %s", alert->metric, duration.text);
    else if (!isfinite(alert->value))
        SAY(alert, "%s is %s", alert->metric, isnan(alert->value) ? "not a number" : "infinite");
    else if (alert->condition == TARE_FILLING)
        SAY(alert, "%s is %s and growing (%s): it would reach %s in about %s", alert->metric,
            value.text, rate.text, limit.text, tare_say_duration(alert->seconds_left).text);
    else
        SAY(alert, "%s is %s, %s %s%s%s (trend: %s%s%s)", alert->metric, value.text,
            tare_condition_name(alert->condition), limit.text, lasted ? " for " : "",
            lasted ? duration.text : "", tare_trend_name(alert->trend), moves ? ", " : "",
            moves ? rate.text : "");
}
