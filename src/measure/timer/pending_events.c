#include "measure/timer/pending_events.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/error.h"

enum {
    FIRST_CAPACITY = 8,
    END_MARKS = 2 /* the counted one at the front, and the stop */
};

static tare_pending_event *mark_at(const tare_pending_events *pending, size_t position)
{
    return &pending->ring[(pending->oldest + position) % pending->capacity];
}

/* If the driver runs out of stamps half way, the ones that it gave are kept. */
static tare_status grow(tare_pending_events *pending)
{
    size_t capacity = pending->capacity ? 2 * pending->capacity : FIRST_CAPACITY;
    if (capacity > pending->max_pending + END_MARKS)
        capacity = pending->max_pending + END_MARKS;

    tare_pending_event *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return tare_fail_memory();
    for (size_t i = 0; i < pending->capacity; i++)
        ring[i] = *mark_at(pending, i);
    free(pending->ring);
    pending->ring = ring;
    pending->oldest = 0;
    for (; pending->capacity < capacity; pending->capacity++) {
        if (pending->clock->ops->prepare)
            TARE_TRY(pending->clock->ops->prepare(pending->clock, &ring[pending->capacity].stamp));
    }
    return TARE_OK;
}

/* Between neighbours only: CUDA gives a float, whose step is 4 µs a minute from the origin. */
static tare_status total_next(tare_pending_events *pending)
{
    const tare_pending_event *from = mark_at(pending, 0), *to = mark_at(pending, 1);
    int64_t elapsed_ns;

    TARE_TRY(pending->clock->ops->elapsed(&elapsed_ns, pending->clock, from->stamp, to->stamp));
    pending->oldest_ns += elapsed_ns;
    tare_totals_add(pending->totals, to->total, pending->oldest_ns);
    pending->oldest = (pending->oldest + 1) % pending->capacity;
    pending->count--;
    return TARE_OK;
}

/* Frees one stamp at a time, so that no checkpoint pays for many. */
static tare_status make_room(tare_pending_events *pending)
{
    tare_clock *clock = pending->clock;
    bool reached = pending->count >= 2;

    for (size_t i = 0; reached && i < 2; i++)
        TARE_TRY(clock->ops->reached(&reached, clock, mark_at(pending, i)->stamp));
    if (reached)
        return total_next(pending);
    if (pending->capacity < pending->max_pending + END_MARKS)
        return grow(pending);
    return tare_fail(TARE_ERR_DEVICE,
                     "%s is %zu checkpoints behind, which is the timer's limit, so this one was "
                     "not recorded: take fewer, wait for the device, or raise max_pending",
                     clock->device, pending->max_pending);
}

tare_status tare_pending_add_last(tare_pending_events *pending, tare_total *total, void *stream)
{
    tare_pending_event *mark = mark_at(pending, pending->count);

    TARE_TRY(pending->clock->ops->record(pending->clock, &mark->stamp, stream));
    mark->total = total;
    pending->count++;
    return TARE_OK;
}

tare_status tare_pending_add(tare_pending_events *pending, tare_total *total, void *stream)
{
    if (pending->count + 2 > pending->capacity)
        TARE_TRY(make_room(pending));
    return tare_pending_add_last(pending, total, stream);
}

tare_status tare_pending_start(tare_pending_events *pending, void *stream)
{
    pending->count = 0;
    pending->oldest_ns = 0;
    return tare_pending_add(pending, NULL, stream);
}

/* A driver's own wait cannot be interrupted, so this polls: without a pause at first, and then with
 * pauses that stay small beside the time already waited. The stamps do not depend on it. */
static tare_status poll_until_reached(tare_pending_events *pending, tare_stamp stamp)
{
    const int64_t spin_ns = 1000000, longest_pause_ns = 1000000, asking_period_ns = 100000000;
    int64_t begin_ns = tare_read_monotonic_ns(NULL), asked_ns = begin_ns;

    for (;;) {
        bool reached;
        TARE_TRY(pending->clock->ops->reached(&reached, pending->clock, stamp));
        if (reached)
            return TARE_OK;

        int64_t now_ns = tare_read_monotonic_ns(NULL), pause_ns = (now_ns - begin_ns) / 100;
        if (now_ns - asked_ns >= asking_period_ns) {
            if (!pending->keep_waiting(pending->context))
                return tare_fail(TARE_ERR_INTERRUPTED, "interrupted");
            asked_ns = now_ns;
        }
        if (now_ns - begin_ns > spin_ns)
            nanosleep(
                &(struct timespec){0, pause_ns < longest_pause_ns ? pause_ns : longest_pause_ns},
                NULL);
    }
}

tare_status tare_pending_finish(tare_pending_events *pending)
{
    tare_clock *clock = pending->clock;

    /* In one stream, only the first of these waits. Marks in other streams may lag behind it. */
    for (size_t i = pending->count; i-- > 0;) {
        bool reached;
        TARE_TRY(clock->ops->reached(&reached, clock, mark_at(pending, i)->stamp));
        if (!reached && pending->keep_waiting)
            TARE_TRY(poll_until_reached(pending, mark_at(pending, i)->stamp));
        else if (!reached)
            TARE_TRY(clock->ops->wait(clock, mark_at(pending, i)->stamp));
    }
    while (pending->count > 1)
        TARE_TRY(total_next(pending));
    return TARE_OK;
}

void tare_pending_close(tare_pending_events *pending)
{
    for (size_t i = 0; i < pending->capacity && pending->clock->ops->discard; i++)
        pending->clock->ops->discard(pending->clock, &pending->ring[i].stamp);
    free(pending->ring);
}
