#include "ml/checkpoint/stopwatch.h"

#include "core/base/error.h"

enum {
    MOST_PENDING = 1 << 20
};

tare_status tare_stopwatch_open(tare_stopwatch *watch, const tare_clock *clock)
{
    /* The host's clock has no state to change. */
    watch->pending =
        (tare_pending_events){.clock = (tare_clock *)(clock ? clock : &tare_host_clock),
                              .totals = &watch->totals,
                              .max_pending = MOST_PENDING};
    return tare_totals_open(&watch->totals, 1);
}

void tare_stopwatch_close(tare_stopwatch *watch)
{
    tare_pending_close(&watch->pending);
    tare_totals_close(&watch->totals);
}

tare_status tare_stopwatch_start(tare_stopwatch *watch)
{
    tare_totals_restart(&watch->totals);
    return tare_pending_start(&watch->pending, NULL);
}

tare_status tare_stopwatch_lap(tare_stopwatch *watch, const char *name)
{
    tare_total *total = NULL;

    if (name)
        TARE_TRY(tare_totals_find(&total, &watch->totals, name));
    return tare_pending_add(&watch->pending, total, NULL);
}

tare_status tare_stopwatch_stop(tare_stopwatch *watch)
{
    return tare_pending_finish(&watch->pending);
}

double tare_stopwatch_seconds(const tare_stopwatch *watch, const char *name)
{
    const tare_total *total = tare_table_get(&watch->totals.by_name, name);

    return total ? 1e-9 * (double)total->ticks : 0;
}
