/* A thread that calls a function on fixed deadlines. A zeroed ticker is stopped. */
#ifndef TARE_OBSERVE_MONITOR_TICKER_H
#define TARE_OBSERVE_MONITOR_TICKER_H

#include <pthread.h>

#include "core/base/error.h"

/* `missed` counts the deadlines that passed since the previous call. */
typedef void tare_tick(void *context, size_t missed);

typedef struct tare_ticker {
    bool running, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    double start_s, interval_s;
    tare_tick *tick;
    void *context;
} tare_ticker;

/* The first deadline is one interval after `start_s`, on CLOCK_MONOTONIC. */
tare_status tare_ticker_start(tare_ticker *ticker, double start_s, double interval_s,
                              tare_tick *tick, void *context);
/* Waits for a call in progress. */
void tare_ticker_stop(tare_ticker *ticker);

#endif
