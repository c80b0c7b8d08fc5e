#include "analyze/history/periodic_cuts.h"

#include "analyze/history/cycle.h"
#include "core/stats/line_fit.h"

enum {
    SPAN = 4 /* parts that make two whole cycles */
};

static const double alike = 0.25;      /* of the difference between neighbouring parts */
static const double bend_leeway = 0.1; /* of the period; a step may be off by one value */

/* The part before cut `number`, which may be one past the last. */
static tare_line_fit part(const tare_cut *cuts, size_t count, size_t number,
                          const tare_cleaned_series *series)
{
    size_t from = number ? cuts[number - 1].index : 0;
    size_t to = number < count ? cuts[number].index : series->count;

    return tare_line_fit_through(series->values + from, to - from);
}

static double difference(const tare_line_fit *a, const tare_line_fit *b)
{
    return fabs(a->mean - b->mean) + fabs(tare_line_fit_rise(a) - tare_line_fit_rise(b)) / 2;
}

static bool is_on_time(const tare_cut *first, size_t value_count)
{
    size_t period = first[2].index - first[0].index;
    bool bends = first[1].bend || first[2].bend;
    double leeway = bends ? fmax(1, bend_leeway * (double)period) : 1;

    for (size_t i = 1; i + 2 <= SPAN; i++) {
        if (fabs((double)(first[i + 2].index - first[i].index) - (double)period) > leeway)
            return false;
    }
    return bends || tare_recurs_enough(period, value_count);
}

void tare_reject_periodic(tare_cut *cuts, size_t count, const tare_cleaned_series *series)
{
    for (size_t first = 0; first + SPAN < count; first++) {
        if (!is_on_time(cuts + first, series->count))
            continue;

        tare_line_fit parts[SPAN + 2];
        for (size_t i = 0; i < SPAN + 2; i++)
            parts[i] = part(cuts, count, first + i, series);
        double near = alike * difference(&parts[2], &parts[3]);
        if (difference(&parts[1], &parts[3]) > near || difference(&parts[2], &parts[4]) > near)
            continue;
        /* A step at either end may also lead to another level. */
        for (size_t i = 0; i <= SPAN; i++) {
            size_t outer = i == 0 ? 0 : SPAN + 1, twin = i == 0 ? 2 : SPAN - 1;
            if ((i > 0 && i < SPAN) || cuts[first + i].bend ||
                fabs(parts[outer].mean - parts[twin].mean) <= near)
                cuts[first + i].margin = -1;
        }
    }
}
