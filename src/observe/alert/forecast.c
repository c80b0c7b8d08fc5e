/* A leak raises both the floor and the peaks, through every part of a stretch, and does not slow.
 * A warm-up slows or stops; a saw-tooth comes back to its floor. */
#include "observe/alert/forecast.h"

enum {
    PARTS = 6
};

static const double shortest_stretch_s = 5;
static const double least_rise = 0.005;    /* of the level */
static const double least_pace_kept = 0.7; /* from the first half of a stretch to the second */

static const tare_forecast no_growth = {NAN, NAN, NAN};

static double pace_between(const tare_span *earlier, const tare_span *later)
{
    return (later->low - earlier->low) / (later->low_at_s - earlier->low_at_s);
}

static bool climbs_throughout(const tare_span *parts)
{
    const tare_span *last = &parts[PARTS - 1];
    double rise = last->low - parts[0].low, spread = 0;
    int pauses = 0;

    for (int i = 1; i < PARTS; i++) {
        if (parts[i].low < parts[i - 1].low)
            return false;
        pauses += parts[i].low == parts[i - 1].low;
        spread += (parts[i].high - parts[i].low) / (PARTS - 1);
    }
    return pauses <= 1 && last->high > parts[0].high && rise > spread &&
           rise > least_rise * fabs(last->low);
}

static bool keeps_its_pace(const tare_span *parts, double pace)
{
    const tare_span *last = &parts[PARTS - 1];

    return pace_between(&parts[PARTS / 2], last) >=
               least_pace_kept * pace_between(&parts[0], &parts[PARTS / 2 - 1]) &&
           last->high - last[-1].high >= pace * (last->last_s - last[-1].last_s) / 2;
}

/* Any curve looks linear over a short window. So recent growth counts only if it is higher and
 * faster than everything since the start-up. */
static bool is_new(const tare_downsampled_series *past, double settled_s, const tare_span *parts,
                   double pace)
{
    tare_span before = tare_downsampled_between(past, settled_s, parts[0].last_s);

    return parts[PARTS / 2 - 1].low > before.high &&
           pace * (before.last_s - before.first_s) >= before.high - before.low;
}

static bool split(tare_span *parts, const tare_downsampled_series *past, double now_s,
                  double length_s)
{
    for (int i = 0; i < PARTS; i++) {
        parts[i] = tare_downsampled_between(past, now_s - length_s * (PARTS - i) / PARTS,
                                            now_s - length_s * (PARTS - i - 1) / PARTS);
        if (parts[i].count == 0)
            return false;
    }
    return true;
}

tare_forecast tare_forecast_from(const tare_downsampled_series *past, double limit)
{
    if (past->count == 0)
        return no_growth;

    /* The first third of the run counts as warm-up. After it, a saw-tooth that has dropped once
     * always has a drop in the window. */
    double now_s = past->spans[past->count - 1].last_s;
    double longest_s = (now_s - past->spans[0].first_s) * 2 / 3;
    tare_forecast found = no_growth;
    tare_span parts[PARTS];

    for (int halvings = 0;; halvings++) {
        double length_s = ldexp(longest_s, -halvings);
        if (length_s < shortest_stretch_s || !split(parts, past, now_s, length_s))
            return found;

        double pace = pace_between(&parts[0], &parts[PARTS - 1]);
        /* A longer stretch is better evidence, unless the leak has sped up since. */
        if (!climbs_throughout(parts) || !keeps_its_pace(parts, pace) ||
            pace < 2 * found.growth_per_s ||
            (halvings > 0 && !is_new(past, now_s - longest_s, parts, pace)))
            continue;
        double room = limit - parts[PARTS - 1].high;
        found = (tare_forecast){pace, length_s, room < 0 ? 0 : room / pace};
    }
}
