#include "observe/alert/downsampled_series.h"

enum {
    FEWEST_FOR_TREND = 3,
    FEWEST_IN_WINDOW = 5
};

static const double trend_window_s = 30;
static const double least_change_per_minute = 0.01; /* of the level */
static const double least_standard_errors = 3;

static double middle_of(const tare_span *span)
{
    return span->first_s / 2 + span->last_s / 2;
}

static void absorb(tare_span *span, const tare_span *later)
{
    if (span->count == 0) {
        *span = *later;
        return;
    }
    double share = later->count / (span->count + later->count);
    span->mean = span->mean * (1 - share) + later->mean * share;
    span->count += later->count;
    span->last_s = later->last_s;
    if (later->high > span->high) {
        span->high = later->high;
        span->high_at_s = later->high_at_s;
    }
    if (later->low < span->low) {
        span->low = later->low;
        span->low_at_s = later->low_at_s;
    }
}

/* Merges neighbours that together are no longer than `share` of their age. */
static void coarsen(tare_downsampled_series *past, double now_s, double share)
{
    tare_span *kept = past->spans;

    for (const tare_span *next = kept + 1; next < past->spans + past->count; next++) {
        double age_s = now_s - (past->even ? past->spans : kept)->first_s;
        if (next->last_s - kept->first_s <= share * age_s)
            absorb(kept, next);
        else
            *++kept = *next;
    }
    past->count = (size_t)(kept - past->spans) + 1;
}

void tare_downsampled_add(tare_downsampled_series *past, double time_s, double value)
{
    if (past->count == TARE_MOST_SPANS) {
        for (int step = 1; past->count > TARE_MOST_SPANS * 7 / 8; step++)
            coarsen(past, time_s, (double)(step * step) / TARE_MOST_SPANS);
    }
    past->spans[past->count++] =
        (tare_span){time_s, time_s, value, time_s, value, time_s, value, 1};
}

static size_t first_after(const tare_downsampled_series *past, double time_s)
{
    size_t low = 0, high = past->count;

    while (low < high) {
        size_t probe = (low + high) / 2;
        if (middle_of(&past->spans[probe]) > time_s)
            high = probe;
        else
            low = probe + 1;
    }
    return low;
}

tare_span tare_downsampled_between(const tare_downsampled_series *past, double from_s, double to_s)
{
    tare_span all = {0};

    for (size_t i = first_after(past, from_s), end = first_after(past, to_s); i < end; i++)
        absorb(&all, &past->spans[i]);
    return all;
}

/* Least squares against time, with each span weighted by its readings. */
typedef struct weighted_fit {
    double weight, time, level, time_error, level_error, moment;
} weighted_fit;

static void fit_add(weighted_fit *line, const tare_span *span)
{
    double later = middle_of(span) - line->time, higher = span->mean - line->level;
    double share = span->count / (line->weight + span->count);

    line->time_error += line->weight * share * later * later;
    line->level_error += line->weight * share * higher * higher;
    line->moment += line->weight * share * later * higher;
    line->time += share * later;
    line->level += share * higher;
    line->weight += span->count;
}

tare_gauge_trend tare_downsampled_trend(double *slope_per_s, const tare_downsampled_series *past)
{
    *slope_per_s = NAN;
    if (past->count < FEWEST_FOR_TREND)
        return TARE_TREND_STABLE;

    double from_s = past->spans[past->count - 1].last_s - trend_window_s;
    size_t used = 0;
    weighted_fit line = {0};
    for (size_t i = past->count;
         i-- > 0 && (used < FEWEST_IN_WINDOW || middle_of(&past->spans[i]) >= from_s); used++)
        fit_add(&line, &past->spans[i]);

    double slope = line.moment / line.time_error;
    if (!isfinite(slope))
        return TARE_TREND_STABLE;
    double noise = fmax(0, line.level_error - slope * line.moment) / (double)(used - 2);
    *slope_per_s = slope;
    if (fabs(slope) <= least_standard_errors * sqrt(noise / line.time_error) ||
        60 * fabs(slope) <= least_change_per_minute * fabs(line.level))
        return TARE_TREND_STABLE;
    return slope > 0 ? TARE_TREND_INCREASING : TARE_TREND_DECREASING;
}
