/* Named intervals of a running program, on the host or on a device. See docs/measure/devices.md.
 *
 * Start, checkpoint and stop each put a mark in `stream`, or in the clock's own if that is NULL.
 * An interval runs from the previous mark to the one that names it. Only stop waits. */
#ifndef TARE_TIMER_H
#define TARE_TIMER_H

#include <tare/clock.h>
#include <tare/run.h>

TARE_BEGIN_DECLS

typedef struct tare_timer tare_timer;

typedef struct tare_timer_options {
    size_t size;
    const char *device;  /* as for tare_clock_open; default "cpu" */
    void *stream;        /* as for tare_clock_open */
    tare_clock *clock;   /* instead of those two; must outlive the timer */
    size_t max_pending;  /* checkpoints that the device may be behind by; default 16384 */
    size_t trace_length; /* how many of the latest intervals to keep; default 4096 */
    /* If given, called ten times a second while stop waits. Returning false ends the wait with
     * TARE_ERR_INTERRUPTED, and without results. */
    bool (*keep_waiting)(void *context);
    void *context;
} tare_timer_options;
#define TARE_TIMER_OPTIONS_INIT                                        \
    {                                                                  \
        sizeof(tare_timer_options), NULL, NULL, NULL, 0, 0, NULL, NULL \
    }

/* While timers are off this touches no device: the first start after they are on opens it. */
TARE_API tare_status tare_timer_open(tare_timer **out, const tare_timer_options *options);
TARE_API void tare_timer_close(tare_timer *timer);

/* As tare_clock_device. Until the device is open, it is the one that was asked for. */
TARE_API const char *tare_timer_device(const tare_timer *timer);

/* Forgets all earlier intervals, also if the timer is running. */
TARE_API tare_status tare_timer_start(tare_timer *timer, void *stream);

/* A name that is used again accumulates. Names are compared by content and copied, and there may
 * be 100,000 between a start and a stop. After a failure there is no mark, and the timer runs on.
 */
TARE_API tare_status tare_timer_checkpoint(tare_timer *timer, const char *name, void *stream);

/* Waits for the timer's own marks, never for the whole device, and gives the time since the start.
 * Without `final_name`, the time since the last mark counts in that total only. `elapsed_s` may be
 * NULL; it is NaN after a failure. */
TARE_API tare_status tare_timer_stop(double *elapsed_s, tare_timer *timer, const char *final_name,
                                     void *stream);

/* Results exist from a stop until the next start. An _at function gives NULL past the last item. */

typedef struct tare_timer_interval {
    const char *name;
    double total_s;
    size_t count; /* of the marks with this name */
} tare_timer_interval;

/* In the order of first use. */
TARE_API const tare_timer_interval *tare_timer_interval_at(const tare_timer *timer, size_t index);

/* The latest single intervals, oldest first. Valid until the next call with this timer. */
TARE_API const tare_event *tare_timer_event_at(tare_timer *timer, size_t index);

/* Those as JSON in the Trace Event Format, which Perfetto opens. Release it with tare_free. */
TARE_API tare_status tare_timer_to_trace(char **out, tare_timer *timer);

/* Adds a Point with the total as `time`, each name's total as `time/NAME`, and the events. A timer
 * that was off, or never started, gives a skipped Point. `out` may be NULL. */
TARE_API tare_status tare_timer_add_point(tare_point **out, tare_timer *timer, tare_run *run,
                                          const char *name);

/* One switch for all timers, usable from any thread. It starts on, unless the environment has
 * TARE_TIMERS=0. While it is off, start, checkpoint and stop do nothing, and stop gives 0. A timer
 * that is called while off stays so, without results, until its next start. */
TARE_API void tare_timers_set_enabled(bool enabled);
TARE_API bool tare_timers_enabled(void);

/* Define TARE_NO_TIMERS to compile the marks away. Timers then open no device and have no results.
 * Arguments are still evaluated. */
#ifdef TARE_NO_TIMERS
static inline tare_status tare_timer_omitted(double *elapsed_s)
{
    if (elapsed_s)
        *elapsed_s = 0;
    return TARE_OK;
}
#define tare_timer_open(out, options) ((void)(options), tare_timer_open(out, NULL))
#define tare_timer_start(timer, stream) ((void)(timer), (void)(stream), tare_timer_omitted(NULL))
#define tare_timer_checkpoint(timer, name, stream) ((void)(name), tare_timer_start(timer, stream))
#define tare_timer_stop(elapsed_s, timer, final_name, stream) \
    ((void)(timer), (void)(final_name), (void)(stream), tare_timer_omitted(elapsed_s))
#else
/* The first byte of a timer is 0 while it is off, which spares its checkpoints even the call. */
static inline tare_status tare_timer_checkpoint_if_on(tare_timer *timer, const char *name,
                                                      void *stream)
{
    if (timer && *(const unsigned char *)timer == 0)
        return TARE_OK;
    return tare_timer_checkpoint(timer, name, stream);
}
#define tare_timer_checkpoint(timer, name, stream) tare_timer_checkpoint_if_on(timer, name, stream)
#endif

TARE_END_DECLS

#endif
