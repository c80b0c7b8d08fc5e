#include "observe/watch/handler_queue.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"

static const double last_chance_s = 0.25;

struct tare_handler_queue {
    tare_recipient recipient;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool abandoned;
    bool busy, idle, left_behind;
    tare_queue_counts tally;
    size_t first, count, capacity;
    void *items[];
};

static bool await_change(tare_handler_queue *queue, double deadline_s)
{
    return tare_condition_wait(&queue->changed, &queue->lock, deadline_s);
}

static void *pop(tare_handler_queue *queue)
{
    if (queue->count == 0)
        return NULL;

    void *item = queue->items[queue->first];
    queue->first = (queue->first + 1) % queue->capacity;
    queue->count--;
    return item;
}

static void release_state(tare_recipient recipient)
{
    if (recipient.release)
        recipient.release(recipient.state);
}

static void destroy(tare_handler_queue *queue)
{
    while (queue->count > 0)
        free(pop(queue));
    release_state(queue->recipient);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static void deliver_next(tare_handler_queue *queue)
{
    void *item = pop(queue);

    queue->busy = true;
    pthread_mutex_unlock(&queue->lock);
    tare_status status = queue->recipient.deliver(queue->recipient.state, item, &queue->abandoned);
    free(item);
    pthread_mutex_lock(&queue->lock);
    queue->busy = false;
    if (status != TARE_OK) {
        queue->tally.failed++;
        tare_format(queue->tally.last_error, sizeof queue->tally.last_error, "%s",
                    tare_last_error());
    }
    pthread_cond_broadcast(&queue->changed);
}

static void *serve(void *context)
{
    tare_handler_queue *queue = context;

    pthread_mutex_lock(&queue->lock);
    while (!queue->abandoned) {
        if (queue->count > 0)
            deliver_next(queue);
        else
            await_change(queue, INFINITY);
    }
    bool is_last = queue->left_behind;
    pthread_mutex_unlock(&queue->lock);
    if (is_last)
        destroy(queue);
    return NULL;
}

tare_status tare_queue_open(tare_handler_queue **out, tare_recipient recipient, size_t capacity)
{
    tare_handler_queue *queue = calloc(1, sizeof *queue + capacity * sizeof *queue->items);

    *out = NULL;
    if (!queue) {
        release_state(recipient);
        return tare_fail_memory();
    }
    queue->recipient = recipient;
    queue->capacity = capacity;
    queue->idle = true;
    pthread_mutex_init(&queue->lock, NULL);
    tare_condition_init(&queue->changed);

    tare_status status = TARE_OK;
    if (recipient.deliver)
        status = tare_thread_start(&queue->thread, "tare-handler", serve, queue);
    if (status == TARE_OK)
        *out = queue;
    else
        destroy(queue);
    return status;
}

void tare_queue_close(void *handle)
{
    tare_handler_queue *queue = handle;
    if (!queue)
        return;

    double deadline_s = tare_now_s() + last_chance_s;
    pthread_mutex_lock(&queue->lock);
    queue->abandoned = true;
    pthread_cond_broadcast(&queue->changed);
    while (queue->busy && await_change(queue, deadline_s))
        continue;
    bool hangs = queue->left_behind = queue->busy;
    if (hangs)
        pthread_detach(queue->thread);
    pthread_mutex_unlock(&queue->lock);
    if (hangs)
        return;
    if (queue->recipient.deliver)
        pthread_join(queue->thread, NULL);
    destroy(queue);
}

void tare_queue_post(tare_handler_queue *queue, const void *item, size_t size)
{
    void *copy = malloc(size);

    pthread_mutex_lock(&queue->lock);
    queue->tally.dropped += !copy || queue->count == queue->capacity;
    if (copy) {
        if (queue->count == queue->capacity)
            free(pop(queue));
        queue->items[(queue->first + queue->count++) % queue->capacity] = memcpy(copy, item, size);
    }
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void *tare_queue_take(tare_handler_queue *queue, double timeout_s)
{
    double deadline_s = tare_now_s() + timeout_s;

    pthread_mutex_lock(&queue->lock);
    while (queue->count == 0 && !queue->idle && await_change(queue, deadline_s))
        continue;
    void *item = pop(queue);
    pthread_mutex_unlock(&queue->lock);
    return item;
}

void tare_queue_set_idle(tare_handler_queue *queue, bool idle)
{
    pthread_mutex_lock(&queue->lock);
    queue->idle = idle;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void tare_queue_drain(tare_handler_queue *queue, double deadline_s)
{
    pthread_mutex_lock(&queue->lock);
    while ((queue->count > 0 || queue->busy) && await_change(queue, deadline_s))
        continue;
    pthread_mutex_unlock(&queue->lock);
}

tare_queue_counts tare_queue_count(tare_handler_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    tare_queue_counts tally = queue->tally;
    tally.waiting = queue->count + queue->busy;
    pthread_mutex_unlock(&queue->lock);
    return tally;
}
