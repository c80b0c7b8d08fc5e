/* The marks that a timer has queued and not yet booked, in a pool of stamps that are used again. */
#ifndef TARE_MEASURE_TIMER_PENDING_EVENTS_H
#define TARE_MEASURE_TIMER_PENDING_EVENTS_H

#include "measure/timer/interval_totals.h"
#include "platform/device/clock.h"

typedef struct tare_mark {
    tare_stamp stamp;
    tare_account *account; /* of the interval that ends here, or NULL */
} tare_mark;

/* Zero it, and set the first five fields. */
typedef struct tare_marks {
    tare_clock *clock;
    tare_ledger *ledger;
    size_t max_pending;
    bool (*keep_waiting)(void *context); /* or NULL */
    void *context;
    tare_mark *ring; /* the oldest is booked already, and stays as the next interval's beginning */
    size_t oldest, count, capacity;
    int64_t oldest_ns; /* since the start */
} tare_marks;

/* Drops what is pending, and queues a first mark. */
tare_status tare_marks_start(tare_marks *marks, void *stream);
/* Never waits, and always leaves room for the last mark. */
tare_status tare_marks_add(tare_marks *marks, tare_account *account, void *stream);
tare_status tare_marks_add_last(tare_marks *marks, tare_account *account, void *stream);
/* Waits for every mark, and books it. */
tare_status tare_marks_finish(tare_marks *marks);
void tare_marks_close(tare_marks *marks);

#endif
