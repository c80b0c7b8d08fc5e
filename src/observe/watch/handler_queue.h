/* A bounded queue, and a thread that empties it, so that the producer never waits. */
#ifndef TARE_OBSERVE_WATCH_HANDLER_QUEUE_H
#define TARE_OBSERVE_WATCH_HANDLER_QUEUE_H

#include <stdatomic.h>

#include "core/base/error.h"

typedef struct tare_handler_queue tare_handler_queue;

typedef struct tare_recipient {
    /* Should return soon once `*abandoned` is set. Without it there is no thread. */
    tare_status (*deliver)(void *state, const void *item, const atomic_bool *abandoned);
    void (*release)(void *state); /* optional */
    void *state;
} tare_recipient;

typedef struct tare_queue_counts {
    size_t dropped, failed, waiting;
    char last_error[256];
} tare_queue_counts;

/* Takes the recipient's state, even on failure. */
tare_status tare_queue_open(tare_handler_queue **out, tare_recipient recipient, size_t capacity);
/* If a delivery hangs, its thread is left to release the queue. */
void tare_queue_close(void *handle);

/* Copies the item. In a full queue it displaces the oldest, since the latest alert matters most. */
void tare_queue_post(tare_handler_queue *queue, const void *item, size_t size);
/* For a queue without a thread. The caller frees the item. NULL if none came in time. */
void *tare_queue_take(tare_handler_queue *queue, double timeout_s);
/* While it is set, taking does not wait. */
void tare_queue_set_idle(tare_handler_queue *queue, bool idle);
/* Waits until all is delivered, or until `deadline_s` on CLOCK_MONOTONIC. */
void tare_queue_drain(tare_handler_queue *queue, double deadline_s);
tare_queue_counts tare_queue_count(tare_handler_queue *queue);

#endif
