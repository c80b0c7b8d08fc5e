#include "observe/alert/gauge.h"

#include <string.h>

#include "core/base/number.h"
#include "observe/alert/alert_text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const double default_horizon_s = 3600;
static const double least_silence_s = 30, silence_in_gaps = 10;
/* As multiples of the time for which growth was seen, and when the furthest is reached. */
static const double nearest_extrapolation = 0.5, furthest_extrapolation = 30;
static const double trusted_growth_s = 70, trusted_age_s = 1800;
static const double forecast_recovery_s = 10;

tare_status tare_check_gauge_name(const char *name)
{
    size_t length = strspn(name, LETTERS "0123456789_./:-");

    if (strspn(name, LETTERS) == 0 || name[length] || length > TARE_LONGEST_GAUGE_NAME)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is not a metric's name: use up to %d letters, digits and "
                         "_ . / : -, beginning with a letter",
                         name, TARE_LONGEST_GAUGE_NAME);
    return TARE_OK;
}

tare_status tare_gauge_set_rule(tare_gauge_state *gauge, const tare_armed_rule *armed)
{
    const tare_rule *rule = &armed->rule;
    size_t at = 0;

    if (!isfinite(rule->limit) || !isfinite(rule->for_s) || rule->for_s < 0 ||
        !(rule->within_s >= 0) || (unsigned)rule->condition > TARE_FILLING ||
        (unsigned)rule->severity > TARE_ALERT_CRITICAL)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a rule on %s needs a finite limit, durations that are not negative, and "
                         "a known condition and severity",
                         gauge->name);
    while (at < gauge->rule_count && (gauge->rules[at].rule.condition != rule->condition ||
                                      gauge->rules[at].rule.severity != rule->severity))
        at++;
    if (at == TARE_MOST_RULES)
        return tare_fail(TARE_ERR_ARGUMENT, "%s has more rules than the limit of %d", gauge->name,
                         TARE_MOST_RULES);

    /* The breach stays, so an alert that stands under the old limit still gets its recovery. */
    tare_armed_rule *slot = &gauge->rules[at];
    gauge->rule_count += at == gauge->rule_count;
    slot->rule = *rule;
    slot->rule.metric = gauge->name;
    slot->ceiling_share = armed->ceiling_share;
    if (rule->condition == TARE_FILLING && rule->limit == 0 && armed->ceiling_share == 0)
        slot->ceiling_share = 1;
    return TARE_OK;
}

double tare_gauge_limit(const tare_gauge_state *gauge, const tare_armed_rule *armed)
{
    return armed->ceiling_share != 0 ? armed->ceiling_share * gauge->ceiling : armed->rule.limit;
}

static void announce(const tare_gauge_state *gauge, const tare_armed_rule *armed,
                     tare_alert_state state, double time_s, tare_listener listener)
{
    tare_alert alert = tare_blank_alert(state, armed->rule.condition, armed->breach.announced);

    alert.time_s = time_s;
    alert.duration_s = time_s - armed->breach.began_s;
    alert.value = gauge->latest;
    alert.trend = tare_downsampled_trend(&alert.slope_per_s, &gauge->past);
    if (alert.condition != TARE_SILENT)
        alert.limit = tare_gauge_limit(gauge, armed);
    if (alert.condition == TARE_FILLING && state != TARE_ALERT_RECOVERED) {
        tare_forecast forecast = tare_forecast_from(&gauge->past, alert.limit);
        alert.trend = TARE_TREND_INCREASING;
        alert.slope_per_s = forecast.growth_per_s;
        alert.seconds_left = forecast.seconds_left;
    }
    tare_format(alert.metric, sizeof alert.metric, "%s", gauge->name);
    tare_format(alert.unit, sizeof alert.unit, "%s", gauge->unit);
    tare_word_alert(&alert);
    listener.handler(listener.context, &alert);
}

/* A job that is loading its model grows as steadily as one that leaks. So growth is followed far
 * ahead only once it has lasted, or the job is past its start. */
static double furthest_ahead_s(const tare_gauge_state *gauge, double seen_for_s)
{
    double age_s = gauge->last_s - gauge->past.spans[0].first_s;
    double trust = fmin(1, fmax(seen_for_s / trusted_growth_s, age_s / trusted_age_s));

    return seen_for_s * fmax(nearest_extrapolation, furthest_extrapolation * trust * trust);
}

static tare_finding find_filling(const tare_gauge_state *gauge, const tare_rule *rule, double limit)
{
    tare_forecast forecast = tare_forecast_from(&gauge->past, limit);
    double horizon_s = fmin(rule->within_s > 0 ? rule->within_s : default_horizon_s,
                            furthest_ahead_s(gauge, forecast.seen_for_s));
    double left_s = forecast.seconds_left;

    if (!(left_s <= horizon_s))
        return (tare_finding){.clear = isnan(left_s)};
    return (tare_finding){.severity = left_s < 60    ? TARE_ALERT_CRITICAL
                                      : left_s < 600 ? TARE_ALERT_ERROR
                                                     : TARE_ALERT_WARNING};
}

static void judge(const tare_gauge_state *gauge, tare_armed_rule *armed, tare_listener listener)
{
    const tare_rule *rule = &armed->rule;
    double limit = tare_gauge_limit(gauge, armed), for_s = rule->at_once ? 0 : rule->for_s;
    tare_debounce debounce = {rule->at_once ? 1 : 2, for_s, for_s};
    tare_alert_state state;
    tare_finding finding;
    if (isnan(limit))
        return;

    if (rule->condition == TARE_FILLING) {
        finding = find_filling(gauge, rule, limit);
        debounce.recover_s =
            fmax(fmax(for_s, forecast_recovery_s), (gauge->last_s - armed->breach.began_s) / 4);
    } else {
        finding =
            tare_find_excess(gauge->latest, limit, rule->condition == TARE_ABOVE, gauge->ceiling);
    }
    if (finding.severity && rule->severity)
        finding.severity = rule->severity;
    /* A passed limit alerts once. A forecast alerts again as its severity rises. */
    if (tare_breach_update(&state, &armed->breach, gauge->last_s, finding, debounce) &&
        (state != TARE_ALERT_WORSENED || rule->condition == TARE_FILLING))
        announce(gauge, armed, state, gauge->last_s, listener);
}

void tare_gauge_observe(tare_gauge_state *gauge, double time_s, double value,
                        tare_listener listener)
{
    if (gauge->readings > 0)
        gauge->longest_gap_s = fmax(gauge->longest_gap_s, time_s - gauge->last_s);
    gauge->last_s = time_s;
    gauge->latest = value;
    if (isfinite(value)) {
        gauge->recent[gauge->readings++ % gauge->history] = value;
        tare_downsampled_add(&gauge->past, time_s, value);
    } else {
        gauge->not_finite++;
    }

    for (tare_armed_rule *each = gauge->rules; each < gauge->rules + gauge->rule_count; each++) {
        if (each->rule.condition != TARE_SILENT) {
            judge(gauge, each, listener);
        } else if (each->breach.announced) {
            each->breach.announced = 0;
            announce(gauge, each, TARE_ALERT_RECOVERED, time_s, listener);
        }
    }
}

static double allowed_silence_s(const tare_gauge_state *gauge, const tare_rule *rule)
{
    if (rule->for_s > 0)
        return rule->for_s;
    /* A metric cannot be late until its usual interval is known. */
    if (gauge->readings < 3)
        return INFINITY;
    return fmax(least_silence_s, silence_in_gaps * gauge->longest_gap_s);
}

void tare_gauge_advance(tare_gauge_state *gauge, double time_s, tare_listener listener)
{
    for (tare_armed_rule *each = gauge->rules; each < gauge->rules + gauge->rule_count; each++) {
        if (each->rule.condition != TARE_SILENT || each->breach.announced ||
            time_s - gauge->last_s < allowed_silence_s(gauge, &each->rule))
            continue;
        each->breach.announced = each->rule.severity ? each->rule.severity : TARE_ALERT_ERROR;
        each->breach.began_s = gauge->last_s;
        announce(gauge, each, TARE_ALERT_FIRING, time_s, listener);
    }
}

tare_gauge tare_gauge_describe(const tare_gauge_state *gauge)
{
    tare_gauge out = TARE_GAUGE_INIT;
    long double sum = 0;

    out.name = gauge->name;
    out.unit = gauge->unit;
    out.readings = gauge->readings;
    out.recent = gauge->readings < gauge->history ? gauge->readings : gauge->history;
    out.latest = gauge->latest;
    for (size_t i = 0; i < out.recent; i++) {
        out.min = fmin(out.min, gauge->recent[i]);
        out.max = fmax(out.max, gauge->recent[i]);
        sum += gauge->recent[i];
    }
    out.mean = out.recent ? (double)(sum / (long double)out.recent) : NAN;
    out.trend = tare_downsampled_trend(&out.slope_per_s, &gauge->past);
    for (const tare_armed_rule *each = gauge->rules; each < gauge->rules + gauge->rule_count;
         each++) {
        out.firing += each->breach.announced != 0;
        if (each->rule.condition == TARE_FILLING) {
            tare_forecast ahead = tare_forecast_from(&gauge->past, tare_gauge_limit(gauge, each));
            out.growth_per_s = ahead.growth_per_s;
            out.seconds_left = fmin(out.seconds_left, ahead.seconds_left);
        }
    }
    return out;
}
