#include "measure/timer/interval_totals.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/error.h"

enum {
    MOST_NAMES = 100000,
    MOST_IDLE_NAMES = 256
};

tare_status tare_totals_open(tare_interval_totals *totals, size_t entry_capacity)
{
    *totals = (tare_interval_totals){
        .entries = reallocarray(NULL, entry_capacity, sizeof *totals->entries),
        .entry_capacity = entry_capacity};
    return totals->entries ? TARE_OK : tare_fail_memory();
}

void tare_totals_close(tare_interval_totals *totals)
{
    tare_table_clear(&totals->by_name, free);
    free(totals->used);
    free(totals->entries);
}

void tare_totals_restart(tare_interval_totals *totals)
{
    for (size_t i = 0; i < totals->used_count; i++) {
        totals->used[i]->ticks = 0;
        totals->used[i]->interval.count = 0;
    }
    /* Names such as "step 17" never come back, and must not pile up. */
    if (totals->by_name.count > totals->used_count + MOST_IDLE_NAMES) {
        tare_table_clear(&totals->by_name, free);
        memset(totals->cache, 0, sizeof totals->cache);
    }
    totals->carried_over = totals->by_name.count;
    totals->used_count = totals->next_entry = totals->entry_count = 0;
    totals->begin = totals->end = 0;
}

static tare_status add_total(tare_total **out, tare_interval_totals *totals, const char *name)
{
    if (totals->by_name.count - totals->carried_over == MOST_NAMES)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is beyond the %d names that a timer holds: use the same names "
                         "in each step, and they accumulate",
                         name, MOST_NAMES);
    TARE_TRY(tare_reserve(&totals->used, &totals->used_capacity, totals->by_name.count + 1,
                          sizeof(tare_total *)));

    tare_total *total = calloc(1, sizeof *total);
    if (!total)
        return tare_fail_memory();
    total->interval.name = name;
    TARE_TRY(tare_table_put_named(&totals->by_name, &total->interval.name, total, free));
    *out = total;
    return TARE_OK;
}

tare_status tare_totals_look_up(tare_total **out, tare_interval_totals *totals, const char *name)
{
    *out = tare_table_get(&totals->by_name, name);
    if (!*out)
        TARE_TRY(add_total(out, totals, name));
    *tare_totals_cache_slot(totals, name) = *out;
    return TARE_OK;
}

void tare_totals_finish(tare_interval_totals *totals, double tick_s)
{
    size_t count = 0;

    for (size_t i = 0; i < totals->used_count; i++) {
        tare_total *total = totals->used[i];
        total->interval.total_s = (double)total->ticks * tick_s;
        count += total->interval.count;
    }
    totals->tick_s = tick_s;
    totals->entry_count = count < totals->entry_capacity ? count : totals->entry_capacity;
}

double tare_totals_sum_s(const tare_interval_totals *totals)
{
    return (double)(totals->end - totals->begin) * totals->tick_s;
}

bool tare_totals_event_at(tare_event *out, const tare_interval_totals *totals, size_t index)
{
    if (index >= totals->entry_count)
        return false;

    size_t oldest = totals->next_entry + totals->entry_capacity - totals->entry_count;
    const tare_interval_record *entry = &totals->entries[(oldest + index) % totals->entry_capacity];
    *out = (tare_event)TARE_EVENT_INIT;
    out->name = entry->total->interval.name;
    out->time_s = (double)(entry->begin - totals->begin) * totals->tick_s;
    out->duration_s = (double)(entry->end - entry->begin) * totals->tick_s;
    return true;
}
