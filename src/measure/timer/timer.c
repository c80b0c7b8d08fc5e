/* Running an interval timer. */
#include "measure/timer/timer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/options.h"

enum {
    DEFAULT_MAX_PENDING = 16384,
    DEFAULT_TRACE_LENGTH = 4096,
    LARGEST_LIMIT = 10000000
};

enum {
    SWITCH_UNREAD,
    SWITCH_OFF,
    SWITCH_ON
};
static atomic_int timers_switch;

void tare_timers_set_enabled(bool enabled)
{
    atomic_store(&timers_switch, enabled ? SWITCH_ON : SWITCH_OFF);
}

bool tare_timers_enabled(void)
{
    int unread = SWITCH_UNREAD;

    if (atomic_load(&timers_switch) == unread) {
        const char *value = getenv("TARE_TIMERS");
        bool off = value && strcmp(value, "0") == 0;
        atomic_compare_exchange_strong(&timers_switch, &unread, off ? SWITCH_OFF : SWITCH_ON);
    }
    return atomic_load(&timers_switch) == SWITCH_ON;
}

/* Whether this call is to do nothing, and so all until the next start. Opening the timer has read
 * the environment. */
static bool stays_off(tare_timer *timer)
{
    if (atomic_load_explicit(&timers_switch, memory_order_relaxed) == SWITCH_OFF)
        timer->state = TARE_TIMER_OFF;
    return timer->state == TARE_TIMER_OFF;
}

static tare_status open_device(tare_timer *timer)
{
    if (timer->pending.clock)
        return TARE_OK;
    TARE_TRY(tare_clock_open(&timer->own_clock, timer->device, timer->stream));
    timer->pending.clock = timer->own_clock;
    return TARE_OK;
}

static tare_status set_up(tare_timer *timer, const tare_timer_options *options)
{
    tare_timer_options chosen = TARE_TIMER_OPTIONS_INIT;

    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (chosen.clock && (chosen.device || chosen.stream))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "give a timer either a clock, or a device and a stream, but not both");
    if (chosen.max_pending > LARGEST_LIMIT || chosen.trace_length > LARGEST_LIMIT)
        return tare_fail(TARE_ERR_ARGUMENT, "max_pending and trace_length are at most %d",
                         LARGEST_LIMIT);
    if (chosen.device)
        TARE_TRY(tare_clock_check_device(chosen.device));

    tare_format(timer->device, sizeof timer->device, "%s", chosen.device ? chosen.device : "cpu");
    timer->state = TARE_TIMER_UNSTARTED;
    timer->stream = chosen.stream;
    timer->pending = (tare_pending_events){.clock = chosen.clock,
                                           .totals = &timer->totals,
                                           .keep_waiting = chosen.keep_waiting,
                                           .context = chosen.context,
                                           .max_pending = chosen.max_pending ? chosen.max_pending
                                                                             : DEFAULT_MAX_PENDING};
    TARE_TRY(tare_totals_open(&timer->totals,
                              chosen.trace_length ? chosen.trace_length : DEFAULT_TRACE_LENGTH));
    return tare_timers_enabled() ? open_device(timer) : TARE_OK;
}

tare_status tare_timer_open(tare_timer **out, const tare_timer_options *options)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();

    tare_status status = set_up(*out, options);
    if (status != TARE_OK) {
        tare_timer_close(*out);
        *out = NULL;
    }
    return status;
}

void tare_timer_close(tare_timer *timer)
{
    if (!timer)
        return;
    tare_pending_close(&timer->pending);
    tare_clock_close(timer->own_clock);
    tare_totals_close(&timer->totals);
    free(timer);
}

const char *tare_timer_device(const tare_timer *timer)
{
    if (!timer)
        return NULL;
    return timer->pending.clock ? timer->pending.clock->device : timer->device;
}

tare_status tare_timer_start(tare_timer *timer, void *stream)
{
    TARE_REQUIRE(timer);
    timer->state = TARE_TIMER_UNSTARTED;
    if (stays_off(timer))
        return TARE_OK;

    TARE_TRY(open_device(timer));
    tare_totals_restart(&timer->totals);
    if (timer->pending.clock == &tare_host_clock && tare_counter_is_trusted()) {
        timer->state = TARE_TIMER_COUNTING;
        timer->anchor = tare_counter_anchor_now();
        timer->totals.begin = timer->totals.end = tare_counter_read();
        return TARE_OK;
    }
    TARE_TRY(tare_pending_start(&timer->pending, stream));
    timer->state = TARE_TIMER_MARKING;
    return TARE_OK;
}

static tare_status check_running(const tare_timer *timer, const char *call)
{
    if (timer->state == TARE_TIMER_COUNTING || timer->state == TARE_TIMER_MARKING)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "%s was called %s: start the timer first", call,
                     timer->state == TARE_TIMER_STOPPED ? "after stop" : "before start");
}

#undef tare_timer_checkpoint
tare_status tare_timer_checkpoint(tare_timer *timer, const char *name, void *stream)
{
    tare_total *total;

    TARE_REQUIRE(timer);
    if (stays_off(timer))
        return TARE_OK;
    TARE_REQUIRE(name);
    if (timer->state == TARE_TIMER_COUNTING) {
        int64_t now = tare_counter_read();
        TARE_TRY(tare_totals_find(&total, &timer->totals, name));
        tare_totals_add(&timer->totals, total, now);
        return TARE_OK;
    }
    TARE_TRY(check_running(timer, "checkpoint"));
    TARE_TRY(tare_totals_find(&total, &timer->totals, name));
    return tare_pending_add(&timer->pending, total, stream);
}

static tare_status stop(tare_timer *timer, const char *final_name, void *stream)
{
    int64_t now = timer->state == TARE_TIMER_COUNTING ? tare_counter_read() : 0;
    tare_total *total = NULL;

    TARE_TRY(check_running(timer, "stop"));
    if (final_name)
        TARE_TRY(tare_totals_find(&total, &timer->totals, final_name));
    if (timer->state == TARE_TIMER_COUNTING) {
        tare_totals_add(&timer->totals, total, now);
        tare_totals_finish(&timer->totals, tare_counter_tick_s(timer->anchor));
    } else {
        /* A wrong stream leaves the timer running. A device that fails loses the results. */
        TARE_TRY(tare_pending_add_last(&timer->pending, total, stream));
        timer->state = TARE_TIMER_UNSTARTED;
        TARE_TRY(tare_pending_finish(&timer->pending));
        tare_totals_finish(&timer->totals, 1e-9);
    }
    timer->state = TARE_TIMER_STOPPED;
    return TARE_OK;
}

tare_status tare_timer_stop(double *elapsed_s, tare_timer *timer, const char *final_name,
                            void *stream)
{
    double unwanted_s;

    elapsed_s = elapsed_s ? elapsed_s : &unwanted_s;
    *elapsed_s = NAN;
    TARE_REQUIRE(timer);
    if (stays_off(timer)) {
        *elapsed_s = 0;
        return TARE_OK;
    }
    TARE_TRY(stop(timer, final_name, stream));
    *elapsed_s = tare_totals_sum_s(&timer->totals);
    return TARE_OK;
}
