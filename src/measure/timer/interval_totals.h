/* A timer's total for each name, and its latest intervals. Times are in ticks, whose length is
 * known only at the end. */
#ifndef TARE_MEASURE_TIMER_INTERVAL_TOTALS_H
#define TARE_MEASURE_TIMER_INTERVAL_TOTALS_H

#include <string.h>
#include <tare/timer.h>

#include "core/base/table.h"

enum {
    TARE_NAME_CACHE_BITS = 6
};

typedef struct tare_total {
    tare_timer_interval interval;
    int64_t ticks;
} tare_total;

typedef struct tare_interval_record {
    const tare_total *total;
    int64_t begin, end;
} tare_interval_record;

typedef struct tare_interval_totals {
    int64_t begin, end;            /* the first mark and the latest */
    tare_interval_record *entries; /* a ring */
    size_t next_entry, entry_capacity;
    tare_total *cache[1 << TARE_NAME_CACHE_BITS]; /* by the address of a name: only a guess */

    /* Totals outlive a restart, so that a timer in a loop allocates in its first pass only. */
    tare_table by_name;
    tare_total **used; /* since the restart, in order; has room for every name */
    size_t used_count, used_capacity;
    size_t carried_over;

    /* Set by tare_totals_finish: */
    double tick_s;
    size_t entry_count;
} tare_interval_totals;

/* Close it even after a failure. */
tare_status tare_totals_open(tare_interval_totals *totals, size_t entry_capacity);
void tare_totals_close(tare_interval_totals *totals);

/* Resets the totals. The first interval begins at tick 0, unless `begin` and `end` are moved. */
void tare_totals_restart(tare_interval_totals *totals);

static inline tare_total **tare_totals_cache_slot(tare_interval_totals *totals, const char *name)
{
    return &totals->cache[(uintptr_t)name * 0x9e3779b97f4a7c15 >> (64 - TARE_NAME_CACHE_BITS)];
}

tare_status tare_totals_look_up(tare_total **out, tare_interval_totals *totals, const char *name);

/* The total of a name, which is added if it is new. */
static inline tare_status tare_totals_find(tare_total **out, tare_interval_totals *totals,
                                           const char *name)
{
    *out = *tare_totals_cache_slot(totals, name);
    if (*out && strcmp((*out)->interval.name, name) == 0)
        return TARE_OK;
    return tare_totals_look_up(out, totals, name);
}

/* Adds the time since the latest mark. A mark never counts as earlier than the one before. */
static inline void tare_totals_add(tare_interval_totals *totals, tare_total *total, int64_t now)
{
    int64_t begin = totals->end, end = now > begin ? now : begin;

    totals->end = end;
    if (!total)
        return;
    if (total->interval.count++ == 0)
        totals->used[totals->used_count++] = total;
    total->ticks += end - begin;
    totals->entries[totals->next_entry] = (tare_interval_record){total, begin, end};
    if (++totals->next_entry == totals->entry_capacity)
        totals->next_entry = 0;
}

/* Turns the totals into seconds. */
void tare_totals_finish(tare_interval_totals *totals, double tick_s);
double tare_totals_sum_s(const tare_interval_totals *totals);
/* Oldest first. False past the last. */
bool tare_totals_event_at(tare_event *out, const tare_interval_totals *totals, size_t index);

#endif
