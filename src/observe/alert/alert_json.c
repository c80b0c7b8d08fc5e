#include "core/json/json_writer.h"
#include "observe/alert/alert_words.h"

static void add_if_known(tare_json_writer *writer, const char *key, double value)
{
    if (isfinite(value))
        tare_json_put_number(writer, key, value);
}

tare_status tare_alert_to_json(char **out, const tare_alert *alert)
{
    tare_json_writer writer = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(alert);

    tare_json_open_one_line(&writer, '{');
    tare_json_put_text(&writer, "message", alert->message);
    tare_json_put_text(&writer, "severity", tare_alert_severity_name(alert->severity));
    tare_json_put_text(&writer, "metric_name", alert->metric);
    tare_json_put_number(&writer, "metric_value", alert->value);
    tare_json_put_number(&writer, "threshold", alert->limit);
    tare_json_put_number(&writer, "timestamp", alert->timestamp);
    tare_json_open_member(&writer, "metadata", '{');
    tare_json_put_text(&writer, "trend", tare_trend_name(alert->trend));
    tare_json_put_text(&writer, "state", tare_alert_state_name(alert->state));
    tare_json_put_text(&writer, "condition", tare_condition_name(alert->condition));
    tare_json_put_text(&writer, "unit", alert->unit);
    add_if_known(&writer, "slope_per_sec", alert->slope_per_s);
    add_if_known(&writer, "duration_sec", alert->duration_s);
    add_if_known(&writer, "seconds_left", alert->seconds_left);
    tare_json_close(&writer, '}');
    tare_json_close(&writer, '}');
    return tare_buffer_finish(out, &writer.out);
}
