#include "observe/watch/handler_queue.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"

static const double last_chance_s = 0.25;

struct tare_outlet {
    tare_recipient recipient;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool abandoned;
    bool busy, idle, left_behind;
    tare_outlet_tally tally;
    size_t first, count, capacity;
    void *items[];
};

static bool await_change(tare_outlet *outlet, double deadline_s)
{
    return tare_condition_wait(&outlet->changed, &outlet->lock, deadline_s);
}

static void *pop(tare_outlet *outlet)
{
    if (outlet->count == 0)
        return NULL;

    void *item = outlet->items[outlet->first];
    outlet->first = (outlet->first + 1) % outlet->capacity;
    outlet->count--;
    return item;
}

static void release_state(tare_recipient recipient)
{
    if (recipient.release)
        recipient.release(recipient.state);
}

static void destroy(tare_outlet *outlet)
{
    while (outlet->count > 0)
        free(pop(outlet));
    release_state(outlet->recipient);
    pthread_cond_destroy(&outlet->changed);
    pthread_mutex_destroy(&outlet->lock);
    free(outlet);
}

static void deliver_next(tare_outlet *outlet)
{
    void *item = pop(outlet);

    outlet->busy = true;
    pthread_mutex_unlock(&outlet->lock);
    tare_status status =
        outlet->recipient.deliver(outlet->recipient.state, item, &outlet->abandoned);
    free(item);
    pthread_mutex_lock(&outlet->lock);
    outlet->busy = false;
    if (status != TARE_OK) {
        outlet->tally.failed++;
        tare_format(outlet->tally.last_error, sizeof outlet->tally.last_error, "%s",
                    tare_last_error());
    }
    pthread_cond_broadcast(&outlet->changed);
}

static void *serve(void *context)
{
    tare_outlet *outlet = context;

    pthread_mutex_lock(&outlet->lock);
    while (!outlet->abandoned) {
        if (outlet->count > 0)
            deliver_next(outlet);
        else
            await_change(outlet, INFINITY);
    }
    bool is_last = outlet->left_behind;
    pthread_mutex_unlock(&outlet->lock);
    if (is_last)
        destroy(outlet);
    return NULL;
}

tare_status tare_outlet_open(tare_outlet **out, tare_recipient recipient, size_t capacity)
{
    tare_outlet *outlet = calloc(1, sizeof *outlet + capacity * sizeof *outlet->items);

    *out = NULL;
    if (!outlet) {
        release_state(recipient);
        return tare_fail_memory();
    }
    outlet->recipient = recipient;
    outlet->capacity = capacity;
    outlet->idle = true;
    pthread_mutex_init(&outlet->lock, NULL);
    tare_condition_init(&outlet->changed);

    tare_status status = TARE_OK;
    if (recipient.deliver)
        status = tare_thread_start(&outlet->thread, "tare-handler", serve, outlet);
    if (status == TARE_OK)
        *out = outlet;
    else
        destroy(outlet);
    return status;
}

void tare_outlet_close(void *handle)
{
    tare_outlet *outlet = handle;
    if (!outlet)
        return;

    double deadline_s = tare_now_s() + last_chance_s;
    pthread_mutex_lock(&outlet->lock);
    outlet->abandoned = true;
    pthread_cond_broadcast(&outlet->changed);
    while (outlet->busy && await_change(outlet, deadline_s))
        continue;
    bool hangs = outlet->left_behind = outlet->busy;
    if (hangs)
        pthread_detach(outlet->thread);
    pthread_mutex_unlock(&outlet->lock);
    if (hangs)
        return;
    if (outlet->recipient.deliver)
        pthread_join(outlet->thread, NULL);
    destroy(outlet);
}

void tare_outlet_post(tare_outlet *outlet, const void *item, size_t size)
{
    void *copy = malloc(size);

    pthread_mutex_lock(&outlet->lock);
    outlet->tally.dropped += !copy || outlet->count == outlet->capacity;
    if (copy) {
        if (outlet->count == outlet->capacity)
            free(pop(outlet));
        outlet->items[(outlet->first + outlet->count++) % outlet->capacity] =
            memcpy(copy, item, size);
    }
    pthread_cond_broadcast(&outlet->changed);
    pthread_mutex_unlock(&outlet->lock);
}

void *tare_outlet_take(tare_outlet *outlet, double timeout_s)
{
    double deadline_s = tare_now_s() + timeout_s;

    pthread_mutex_lock(&outlet->lock);
    while (outlet->count == 0 && !outlet->idle && await_change(outlet, deadline_s))
        continue;
    void *item = pop(outlet);
    pthread_mutex_unlock(&outlet->lock);
    return item;
}

void tare_outlet_set_idle(tare_outlet *outlet, bool idle)
{
    pthread_mutex_lock(&outlet->lock);
    outlet->idle = idle;
    pthread_cond_broadcast(&outlet->changed);
    pthread_mutex_unlock(&outlet->lock);
}

void tare_outlet_drain(tare_outlet *outlet, double deadline_s)
{
    pthread_mutex_lock(&outlet->lock);
    while ((outlet->count > 0 || outlet->busy) && await_change(outlet, deadline_s))
        continue;
    pthread_mutex_unlock(&outlet->lock);
}

tare_outlet_tally tare_outlet_count(tare_outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    tare_outlet_tally tally = outlet->tally;
    tally.waiting = outlet->count + outlet->busy;
    pthread_mutex_unlock(&outlet->lock);
    return tally;
}
