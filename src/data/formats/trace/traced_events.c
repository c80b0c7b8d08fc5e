/* Keeping a trace's events in order. */
#include <stdlib.h>

#include "data/formats/trace/trace_file.h"

static void free_track(void *item)
{
    tare_track *track = item;

    for (size_t i = 0; i < TARE_TRACED_CATEGORIES; i++)
        free(track->of[i].items);
    free(track);
}

void tare_trace_file_clear(tare_trace_file *self)
{
    tare_table_clear(&self->tracks, free_track);
    free(self->steps.items);
}

tare_status tare_traced_push(tare_traced_events *events, tare_traced_event event)
{
    TARE_TRY(tare_reserve(&events->items, &events->capacity, events->count + 1, sizeof event));
    events->items[events->count++] = event;
    return TARE_OK;
}

static int by_time(const void *a, const void *b)
{
    const tare_traced_event *left = a, *right = b;

    if (left->start_ns != right->start_ns)
        return left->start_ns > right->start_ns ? 1 : -1;
    return (left->end_ns < right->end_ns) - (left->end_ns > right->end_ns);
}

/* Most are in order already, and qsort would take as much memory again. */
void tare_traced_sort(tare_traced_events *events)
{
    for (size_t i = 1; i < events->count; i++) {
        if (by_time(&events->items[i - 1], &events->items[i]) > 0) {
            qsort(events->items, events->count, sizeof *events->items, by_time);
            return;
        }
    }
}

size_t tare_traced_until(const tare_traced_events *events, int64_t time_ns)
{
    size_t low = 0;

    for (size_t high = events->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (events->items[middle].start_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tare_traced_event *tare_track_next(tare_event_category *category, const tare_track *track,
                                         size_t taken[TARE_TRACED_CATEGORIES])
{
    const tare_traced_event *first = NULL;

    for (tare_event_category each = 0; each < TARE_TRACED_CATEGORIES; each++) {
        const tare_traced_events *events = &track->of[each];
        if (taken[each] < events->count &&
            (!first || by_time(&events->items[taken[each]], first) < 0)) {
            first = &events->items[taken[each]];
            *category = each;
        }
    }
    if (first)
        taken[*category]++;
    return first;
}
