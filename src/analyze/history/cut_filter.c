/* Each cut is tested between its neighbours, so that other changes do not count as noise. The
 * weakest are dropped first, and their neighbours are retested on the wider range. */
#include "analyze/history/cut_filter.h"

#include <stdlib.h>

#include "core/base/error.h"

static tare_status propose(tare_cuts *out, const tare_cleaned_series *series,
                           const tare_cut_search *search)
{
    size_t *indexes = malloc((series->count + 1) * sizeof *indexes), found = 0;
    if (!indexes)
        return tare_fail_memory();

    tare_status status = tare_find_cuts(indexes, &found, series->values, series->count, search);
    if (status == TARE_OK && found) {
        out->items = calloc(found, sizeof *out->items);
        status = out->items ? TARE_OK : tare_fail_memory();
    }
    for (size_t i = 0; status == TARE_OK && i < found; i++)
        out->items[out->count++].index = indexes[i];
    free(indexes);
    return status;
}

/* Drops failing cuts that are no stronger than their neighbours, but never two in a row. Margins
 * are compared in whole units, which bounds the rounds. */
static size_t drop_weakest(tare_cut *cuts, size_t count)
{
    size_t kept = 0;
    double previous = INFINITY;

    for (size_t i = 0; i < count; i++) {
        double margin = floor(cuts[i].margin);
        double next = i + 1 < count ? floor(cuts[i + 1].margin) : INFINITY;
        if (margin < 0 && cuts[i].weighed && margin <= previous && margin <= next) {
            if (kept)
                cuts[kept - 1].weighed = false;
            if (i + 1 < count)
                cuts[i + 1].weighed = false;
        } else {
            cuts[kept++] = cuts[i];
        }
        previous = margin;
    }
    return kept;
}

tare_status tare_find_tested_cuts(tare_cuts *out, const tare_cleaned_series *series,
                                  const tare_cut_search *search, tare_cut_test *test)
{
    *out = (tare_cuts){0};
    TARE_TRY(propose(out, series, search));
    for (size_t before = 0; test && before != out->count;) {
        tare_cut *cuts = out->items;
        before = out->count;
        for (size_t i = 0; i < before; i++) {
            if (cuts[i].weighed)
                continue;
            TARE_TRY(tare_check_interrupt());
            cuts[i] = test(series, i ? cuts[i - 1].index : 0, cuts[i].index,
                           i + 1 < before ? cuts[i + 1].index : series->count);
            cuts[i].weighed = true;
        }
        out->count = drop_weakest(cuts, before);
    }
    return TARE_OK;
}
