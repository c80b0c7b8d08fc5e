#include "observe/monitor/ticker.h"

#include "core/base/seconds.h"
#include "core/base/thread.h"

/* Returns false when told to stop. */
static bool wait_until(tare_ticker *ticker, double deadline_s)
{
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->stopping && tare_condition_wait(&ticker->wake, &ticker->lock, deadline_s))
        continue;
    bool go_on = !ticker->stopping;
    pthread_mutex_unlock(&ticker->lock);
    return go_on;
}

/* After a hold-up there is one late call, not a burst of them. */
static void *run(void *context)
{
    tare_ticker *ticker = context;

    for (size_t due = 1; wait_until(ticker, ticker->start_s + (double)due * ticker->interval_s);) {
        size_t passed = (size_t)((tare_now_s() - ticker->start_s) / ticker->interval_s);
        size_t missed = passed > due ? passed - due : 0;
        ticker->tick(ticker->context, missed);
        due += missed + 1;
    }
    return NULL;
}

static void release(tare_ticker *ticker)
{
    pthread_cond_destroy(&ticker->wake);
    pthread_mutex_destroy(&ticker->lock);
    ticker->running = false;
}

tare_status tare_ticker_start(tare_ticker *ticker, double start_s, double interval_s,
                              tare_tick *tick, void *context)
{
    *ticker = (tare_ticker){.running = true,
                            .start_s = start_s,
                            .interval_s = interval_s,
                            .tick = tick,
                            .context = context};
    pthread_mutex_init(&ticker->lock, NULL);
    tare_condition_init(&ticker->wake);

    tare_status status = tare_thread_start(&ticker->thread, "tare-monitor", run, ticker);
    if (status != TARE_OK)
        release(ticker);
    return status;
}

void tare_ticker_stop(tare_ticker *ticker)
{
    if (!ticker->running)
        return;

    pthread_mutex_lock(&ticker->lock);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->wake);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    release(ticker);
}
