/* The events that a timer has queued and not yet added to its totals, in a pool of stamps. */
#ifndef TARE_MEASURE_TIMER_PENDING_EVENTS_H
#define TARE_MEASURE_TIMER_PENDING_EVENTS_H

#include "measure/timer/interval_totals.h"
#include "platform/device/clock.h"

typedef struct tare_pending_event {
    tare_stamp stamp;
    tare_total *total; /* of the interval that ends here, or NULL */
} tare_pending_event;

/* Zero it, and set the first five fields. */
typedef struct tare_pending_events {
    tare_clock *clock;
    tare_interval_totals *totals;
    size_t max_pending;
    bool (*keep_waiting)(void *context); /* or NULL */
    void *context;
    tare_pending_event
        *ring; /* the oldest is counted already, and stays as the next interval's start */
    size_t oldest, count, capacity;
    int64_t oldest_ns; /* since the start */
} tare_pending_events;

/* Drops what is pending, and queues a first mark. */
tare_status tare_pending_start(tare_pending_events *pending, void *stream);
/* Never waits, and always leaves room for the last mark. */
tare_status tare_pending_add(tare_pending_events *pending, tare_total *total, void *stream);
tare_status tare_pending_add_last(tare_pending_events *pending, tare_total *total, void *stream);
/* Waits for every mark, and adds it to the totals. */
tare_status tare_pending_finish(tare_pending_events *pending);
void tare_pending_close(tare_pending_events *pending);

#endif
