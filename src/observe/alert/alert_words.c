#include "observe/alert/alert_words.h"

#include "core/base/number.h"

#define NAME_IN(names, value) ((size_t)(value) < TARE_COUNT_OF(names) ? (names)[value] : "unknown")

const char *tare_alert_severity_name(tare_alert_severity severity)
{
    static const char *const names[] = {"automatic", "info", "warning", "error", "critical"};

    return NAME_IN(names, severity);
}

const char *tare_condition_name(tare_condition condition)
{
    static const char *const names[] = {"above", "below", "silent", "filling"};

    return NAME_IN(names, condition);
}

const char *tare_alert_state_name(tare_alert_state state)
{
    static const char *const names[] = {"firing", "worsened", "recovered"};

    return NAME_IN(names, state);
}

const char *tare_trend_name(tare_gauge_trend trend)
{
    static const char *const names[] = {"stable", "increasing", "decreasing"};

    return NAME_IN(names, trend);
}

tare_quantity tare_say_rate(double per_s, double level, const char *unit)
{
    double share = fabs(per_s / level);
    double period_s = share < 1e-3 / 60 ? 3600 : share < 1e-3 ? 60 : 1;
    tare_quantity out;

    tare_format(out.text, sizeof out.text, "%s%.48s per %s", per_s > 0 ? "+" : "",
                tare_format_quantity(per_s * period_s, unit).text,
                period_s == 1    ? "s"
                : period_s == 60 ? "min"
                                 : "h");
    return out;
}
