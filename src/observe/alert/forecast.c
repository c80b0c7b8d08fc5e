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

/* Any curve is straight from close up. So growth that is only recent must be news: above all that
 * came between the start-up and it, and faster. */
static bool is_new(const tare_trail *trail, double settled_s, const tare_span *parts, double pace)
{
    tare_span before = tare_trail_between(trail, settled_s, parts[0].last_s);

    return parts[PARTS / 2 - 1].low > before.high &&
           pace * (before.last_s - before.first_s) >= before.high - before.low;
}

static bool split(tare_span *parts, const tare_trail *trail, double now_s, double length_s)
{
    for (int i = 0; i < PARTS; i++) {
        parts[i] = tare_trail_between(trail, now_s - length_s * (PARTS - i) / PARTS,
                                      now_s - length_s * (PARTS - i - 1) / PARTS);
        if (parts[i].count == 0)
            return false;
    }
    return true;
}

tare_forecast tare_forecast_from(const tare_trail *trail, double limit)
{
    if (trail->count == 0)
        return no_growth;

    /* The first third of a life is left to warming up. Past it, a saw-tooth that has fallen once
     * always has a fall in view. */
    double now_s = trail->spans[trail->count - 1].last_s;
    double longest_s = (now_s - trail->spans[0].first_s) * 2 / 3;
    tare_forecast found = no_growth;
    tare_span parts[PARTS];

    for (int halvings = 0;; halvings++) {
        double length_s = ldexp(longest_s, -halvings);
        if (length_s < shortest_stretch_s || !split(parts, trail, now_s, length_s))
            return found;

        double pace = pace_between(&parts[0], &parts[PARTS - 1]);
        /* A longer stretch is better evidence, unless the leak has sped up since. */
        if (!climbs_throughout(parts) || !keeps_its_pace(parts, pace) ||
            pace < 2 * found.growth_per_s ||
            (halvings > 0 && !is_new(trail, now_s - longest_s, parts, pace)))
            continue;
        double room = limit - parts[PARTS - 1].high;
        found = (tare_forecast){pace, length_s, room < 0 ? 0 : room / pace};
    }
}
