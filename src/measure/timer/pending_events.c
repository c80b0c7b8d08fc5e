#include "measure/timer/pending_events.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/error.h"

enum {
    FIRST_CAPACITY = 8,
    END_MARKS = 2 /* the booked one at the front, and the stop */
};

static tare_mark *mark_at(const tare_marks *marks, size_t position)
{
    return &marks->ring[(marks->oldest + position) % marks->capacity];
}

/* If the driver runs out of stamps half way, the ones that it gave are kept. */
static tare_status grow(tare_marks *marks)
{
    size_t capacity = marks->capacity ? 2 * marks->capacity : FIRST_CAPACITY;
    if (capacity > marks->max_pending + END_MARKS)
        capacity = marks->max_pending + END_MARKS;

    tare_mark *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return tare_fail_memory();
    for (size_t i = 0; i < marks->capacity; i++)
        ring[i] = *mark_at(marks, i);
    free(marks->ring);
    marks->ring = ring;
    marks->oldest = 0;
    for (; marks->capacity < capacity; marks->capacity++) {
        if (marks->clock->ops->prepare)
            TARE_TRY(marks->clock->ops->prepare(marks->clock, &ring[marks->capacity].stamp));
    }
    return TARE_OK;
}

/* Between neighbours only: CUDA gives a float, whose step is 4 µs a minute from the origin. */
static tare_status book_next(tare_marks *marks)
{
    const tare_mark *from = mark_at(marks, 0), *to = mark_at(marks, 1);
    int64_t elapsed_ns;

    TARE_TRY(marks->clock->ops->elapsed(&elapsed_ns, marks->clock, from->stamp, to->stamp));
    marks->oldest_ns += elapsed_ns;
    tare_ledger_book(marks->ledger, to->account, marks->oldest_ns);
    marks->oldest = (marks->oldest + 1) % marks->capacity;
    marks->count--;
    return TARE_OK;
}

/* Frees one stamp at a time, so that no checkpoint pays for many. */
static tare_status make_room(tare_marks *marks)
{
    tare_clock *clock = marks->clock;
    bool reached = marks->count >= 2;

    for (size_t i = 0; reached && i < 2; i++)
        TARE_TRY(clock->ops->reached(&reached, clock, mark_at(marks, i)->stamp));
    if (reached)
        return book_next(marks);
    if (marks->capacity < marks->max_pending + END_MARKS)
        return grow(marks);
    return tare_fail(TARE_ERR_DEVICE,
                     "%s is %zu checkpoints behind, which is the timer's limit, so this one was "
                     "not recorded: take fewer, wait for the device, or raise max_pending",
                     clock->device, marks->max_pending);
}

tare_status tare_marks_add_last(tare_marks *marks, tare_account *account, void *stream)
{
    tare_mark *mark = mark_at(marks, marks->count);

    TARE_TRY(marks->clock->ops->record(marks->clock, &mark->stamp, stream));
    mark->account = account;
    marks->count++;
    return TARE_OK;
}

tare_status tare_marks_add(tare_marks *marks, tare_account *account, void *stream)
{
    if (marks->count + 2 > marks->capacity)
        TARE_TRY(make_room(marks));
    return tare_marks_add_last(marks, account, stream);
}

tare_status tare_marks_start(tare_marks *marks, void *stream)
{
    marks->count = 0;
    marks->oldest_ns = 0;
    return tare_marks_add(marks, NULL, stream);
}

/* A driver's own wait cannot be interrupted, so this polls: without a pause at first, and then with
 * pauses that stay small beside the time already waited. The stamps do not depend on it. */
static tare_status poll_until_reached(tare_marks *marks, tare_stamp stamp)
{
    const int64_t spin_ns = 1000000, longest_pause_ns = 1000000, asking_period_ns = 100000000;
    int64_t begin_ns = tare_read_monotonic_ns(NULL), asked_ns = begin_ns;

    for (;;) {
        bool reached;
        TARE_TRY(marks->clock->ops->reached(&reached, marks->clock, stamp));
        if (reached)
            return TARE_OK;

        int64_t now_ns = tare_read_monotonic_ns(NULL), pause_ns = (now_ns - begin_ns) / 100;
        if (now_ns - asked_ns >= asking_period_ns) {
            if (!marks->keep_waiting(marks->context))
                return tare_fail(TARE_ERR_INTERRUPTED, "interrupted");
            asked_ns = now_ns;
        }
        if (now_ns - begin_ns > spin_ns)
            nanosleep(
                &(struct timespec){0, pause_ns < longest_pause_ns ? pause_ns : longest_pause_ns},
                NULL);
    }
}

tare_status tare_marks_finish(tare_marks *marks)
{
    tare_clock *clock = marks->clock;

    /* In one stream, only the first of these waits. Marks in other streams may lag behind it. */
    for (size_t i = marks->count; i-- > 0;) {
        bool reached;
        TARE_TRY(clock->ops->reached(&reached, clock, mark_at(marks, i)->stamp));
        if (!reached && marks->keep_waiting)
            TARE_TRY(poll_until_reached(marks, mark_at(marks, i)->stamp));
        else if (!reached)
            TARE_TRY(clock->ops->wait(clock, mark_at(marks, i)->stamp));
    }
    while (marks->count > 1)
        TARE_TRY(book_next(marks));
    return TARE_OK;
}

void tare_marks_close(tare_marks *marks)
{
    for (size_t i = 0; i < marks->capacity && marks->clock->ops->discard; i++)
        marks->clock->ops->discard(marks->clock, &marks->ring[i].stamp);
    free(marks->ring);
}
