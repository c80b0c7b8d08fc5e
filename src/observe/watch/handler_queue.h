/* A bounded queue, and a thread that empties it, so that whoever posts never waits. */
#ifndef TARE_OBSERVE_WATCH_HANDLER_QUEUE_H
#define TARE_OBSERVE_WATCH_HANDLER_QUEUE_H

#include <stdatomic.h>

#include "core/base/error.h"

typedef struct tare_outlet tare_outlet;

typedef struct tare_recipient {
    /* Should return soon once `*abandoned` is set. Without it there is no thread. */
    tare_status (*deliver)(void *state, const void *item, const atomic_bool *abandoned);
    void (*release)(void *state); /* optional */
    void *state;
} tare_recipient;

typedef struct tare_outlet_tally {
    size_t dropped, failed, waiting;
    char last_error[256];
} tare_outlet_tally;

/* Takes the recipient's state, even on failure. */
tare_status tare_outlet_open(tare_outlet **out, tare_recipient recipient, size_t capacity);
/* If a delivery hangs, its thread is left to release the outlet. */
void tare_outlet_close(void *handle);

/* Copies the item. In a full queue it displaces the oldest, since the latest news matters most. */
void tare_outlet_post(tare_outlet *outlet, const void *item, size_t size);
/* For an outlet without a thread. The caller frees the item. NULL if none came in time. */
void *tare_outlet_take(tare_outlet *outlet, double timeout_s);
/* While it is set, taking does not wait. */
void tare_outlet_set_idle(tare_outlet *outlet, bool idle);
/* Waits until all is delivered, or until `deadline_s` on CLOCK_MONOTONIC. */
void tare_outlet_drain(tare_outlet *outlet, double deadline_s);
tare_outlet_tally tare_outlet_count(tare_outlet *outlet);

#endif
