#include "analyze/history/bends.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/stats/line_fit.h"

enum {
    SHORTEST_LINE = 5
};

/* In a smooth series any kink is significant, so a bend must also save these shares of the whole
 * series' squared error: about its mean, and about its trend. */
static const double share_of_spread = 0.005, share_of_detrended = 0.05;
/* Beyond 2 log n. Set on the series of bench/series_families.py. */
static const double least_evidence = 14;
/* A stronger correlation of successive values is not noise: the level itself moves. */
static const double most_memory = 0.8;

typedef struct residuals {
    double squares,
        move_squares; /* of the values about their line, and of the moves between them */
} residuals;

static void add_residuals(residuals *sums, const double *values, size_t count)
{
    tare_line_fit line = tare_line_fit_through(values, count);
    double slope = tare_line_fit_slope(&line);

    sums->squares += fmax(tare_line_fit_error(&line), 0);
    for (size_t i = 1; i < count; i++)
        sums->move_squares += pow(values[i] - values[i - 1] - slope, 2);
}

/* An F test of two lines against one, widened for the correlation of successive values. */
static tare_cut test_bend(const tare_cleaned_series *series, size_t from, size_t index, size_t to)
{
    tare_line_fit one = tare_line_fit_through(series->values + from, to - from);
    residuals two = {0}, with_spikes = {0};

    add_residuals(&two, series->values + from, index - from);
    add_residuals(&two, series->values + index, to - index);
    /* Where spikes are frequent, some come in runs that were not removed. */
    add_residuals(&with_spikes, series->raw + from, index - from);
    add_residuals(&with_spikes, series->raw + index, to - index);
    double memory = fmin(fmax(1 - two.move_squares / (2 * two.squares), 0), most_memory);
    double variance =
        fmax(with_spikes.squares / (one.count - 4), series->noise) * (1 + memory) / (1 - memory);
    double evidence = (tare_line_fit_error(&one) - two.squares) / variance;
    return (tare_cut){.index = index,
                      .margin = evidence - 2 * log((double)series->count) - least_evidence,
                      .bend = true};
}

/* Appends the bends of one part to `all`, which has room. */
static tare_status add_part(tare_cuts *all, const tare_cleaned_series *series, size_t from,
                            size_t to, const tare_cut_search *search)
{
    tare_cleaned_series part = {series->values + from, series->raw + from, to - from,
                                search->min_size, series->noise};
    tare_cuts bends;

    if (part.count < 2 * search->min_size)
        return TARE_OK;
    tare_status status = tare_find_tested_cuts(&bends, &part, search, test_bend);
    for (size_t i = 0; i < bends.count; i++) {
        bends.items[i].index += from;
        all->items[all->count++] = bends.items[i];
    }
    free(bends.items);
    return status;
}

tare_status tare_add_bends(tare_cuts *steps, const tare_cleaned_series *series, double penalty)
{
    tare_line_fit whole = tare_line_fit_through(series->values, series->count);
    tare_cut_search search = {
        .min_size = series->min_size > SHORTEST_LINE ? series->min_size : SHORTEST_LINE,
        .penalty = fmax(2 * penalty, share_of_spread * whole.flat_error +
                                         share_of_detrended * tare_line_fit_error(&whole)),
        .lines = true};
    tare_cuts all = {calloc(steps->count + series->count / search.min_size + 1, sizeof(tare_cut))};
    tare_status status = all.items ? TARE_OK : tare_fail_memory();

    for (size_t i = 0; status == TARE_OK && i <= steps->count; i++) {
        status = add_part(&all, series, i ? steps->items[i - 1].index : 0,
                          i < steps->count ? steps->items[i].index : series->count, &search);
        if (i < steps->count)
            all.items[all.count++] = steps->items[i];
    }
    free(steps->items);
    *steps = all;
    return status;
}
