#include "observe/alert/breach.h"

enum {
    NORMAL_READINGS = 3,
    MOST_CALM_READINGS = 192,
    FLAPPING_READINGS = 200, /* firing again within this many is flapping */
    NEAR_LIMIT_FACTOR = 10   /* how much longer a value just inside the limit takes to count */
};

static const double margin = 0.05;

static void extend(tare_streak *streak, bool holds, double time_s)
{
    streak->readings = holds ? streak->readings + 1 : 0;
    if (streak->readings == 1)
        streak->since_s = time_s;
}

/* The tolerance is for times that are multiples of an interval such as 0.1. */
static bool has_lasted(tare_streak streak, double time_s, size_t readings, double seconds)
{
    return streak.readings >= readings && time_s - streak.since_s >= seconds - 1e-9;
}

/* Each recurrence lengthens the wait for recovery, so noise around a limit stops flapping. */
static void begin(tare_breach *breach)
{
    bool is_flapping =
        breach->normal_needed > 0 && breach->readings_since_recovery < FLAPPING_READINGS;

    if (!is_flapping)
        breach->normal_needed = NORMAL_READINGS;
    else if (breach->normal_needed < MOST_CALM_READINGS)
        breach->normal_needed *= 4;
    breach->began_s = breach->worse.since_s;
}

static bool is_over(const tare_breach *breach, double time_s, double recover_s)
{
    return has_lasted(breach->clear, time_s, breach->normal_needed, recover_s) ||
           has_lasted(breach->inside, time_s, NEAR_LIMIT_FACTOR * breach->normal_needed, recover_s);
}

bool tare_breach_update(tare_alert_state *state, tare_breach *breach, double time_s,
                        tare_finding finding, tare_debounce debounce)
{
    extend(&breach->worse, finding.severity > breach->announced, time_s);
    extend(&breach->inside, !finding.severity, time_s);
    extend(&breach->clear, finding.clear, time_s);
    breach->readings_since_recovery++;

    if (has_lasted(breach->worse, time_s, debounce.readings, debounce.fire_s)) {
        *state = breach->announced ? TARE_ALERT_WORSENED : TARE_ALERT_FIRING;
        if (!breach->announced)
            begin(breach);
        breach->announced = finding.severity;
        breach->worse.readings = 0;
        return true;
    }
    if (!breach->announced || !is_over(breach, time_s, debounce.recover_s))
        return false;
    *state = TARE_ALERT_RECOVERED;
    breach->announced = 0;
    breach->readings_since_recovery = 0;
    return true;
}

static tare_alert_severity grade(double excess, double critical)
{
    return excess > critical ? TARE_ALERT_CRITICAL
           : excess > 0.5    ? TARE_ALERT_ERROR
           : excess > 0.2    ? TARE_ALERT_WARNING
                             : TARE_ALERT_INFO;
}

tare_finding tare_find_excess(double value, double limit, bool upper, double ceiling)
{
    double past = upper ? value - limit : limit - value;
    if (!isfinite(value))
        return (tare_finding){.severity = TARE_ALERT_CRITICAL};
    if (past <= 0)
        return (tare_finding){.clear = -past >= margin * fabs(limit)};

    /* Half of a lower limit is as bad as twice an upper one. */
    double scale = !upper && limit > 0 ? fmax(value, 0) : fabs(limit);
    tare_alert_severity severity = scale > 0 ? grade(past / scale, 1) : TARE_ALERT_CRITICAL;
    /* A utilisation can never be twice a limit of 85%, so the room above the limit counts too. */
    if (upper && ceiling > limit && grade(past / (ceiling - limit), 0.9) > severity)
        severity = grade(past / (ceiling - limit), 0.9);
    return (tare_finding){.severity = severity};
}
