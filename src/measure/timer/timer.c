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
    if (timer->marks.clock)
        return TARE_OK;
    TARE_TRY(tare_clock_open(&timer->own_clock, timer->device, timer->stream));
    timer->marks.clock = timer->own_clock;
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
    timer->marks =
        (tare_marks){.clock = chosen.clock,
                     .ledger = &timer->ledger,
                     .keep_waiting = chosen.keep_waiting,
                     .context = chosen.context,
                     .max_pending = chosen.max_pending ? chosen.max_pending : DEFAULT_MAX_PENDING};
    TARE_TRY(tare_ledger_open(&timer->ledger,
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
    tare_marks_close(&timer->marks);
    tare_clock_close(timer->own_clock);
    tare_ledger_close(&timer->ledger);
    free(timer);
}

const char *tare_timer_device(const tare_timer *timer)
{
    if (!timer)
        return NULL;
    return timer->marks.clock ? timer->marks.clock->device : timer->device;
}

tare_status tare_timer_start(tare_timer *timer, void *stream)
{
    TARE_REQUIRE(timer);
    timer->state = TARE_TIMER_UNSTARTED;
    if (stays_off(timer))
        return TARE_OK;

    TARE_TRY(open_device(timer));
    tare_ledger_restart(&timer->ledger);
    if (timer->marks.clock == &tare_host_clock && tare_counter_is_trusted()) {
        timer->state = TARE_TIMER_COUNTING;
        timer->anchor = tare_counter_anchor_now();
        timer->ledger.begin = timer->ledger.end = tare_counter_read();
        return TARE_OK;
    }
    TARE_TRY(tare_marks_start(&timer->marks, stream));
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
    tare_account *account;

    TARE_REQUIRE(timer);
    if (stays_off(timer))
        return TARE_OK;
    TARE_REQUIRE(name);
    if (timer->state == TARE_TIMER_COUNTING) {
        int64_t now = tare_counter_read();
        TARE_TRY(tare_ledger_account(&account, &timer->ledger, name));
        tare_ledger_book(&timer->ledger, account, now);
        return TARE_OK;
    }
    TARE_TRY(check_running(timer, "checkpoint"));
    TARE_TRY(tare_ledger_account(&account, &timer->ledger, name));
    return tare_marks_add(&timer->marks, account, stream);
}

static tare_status stop(tare_timer *timer, const char *final_name, void *stream)
{
    int64_t now = timer->state == TARE_TIMER_COUNTING ? tare_counter_read() : 0;
    tare_account *account = NULL;

    TARE_TRY(check_running(timer, "stop"));
    if (final_name)
        TARE_TRY(tare_ledger_account(&account, &timer->ledger, final_name));
    if (timer->state == TARE_TIMER_COUNTING) {
        tare_ledger_book(&timer->ledger, account, now);
        tare_ledger_settle(&timer->ledger, tare_counter_tick_s(timer->anchor));
    } else {
        /* A wrong stream leaves the timer running. A device that fails takes the results along. */
        TARE_TRY(tare_marks_add_last(&timer->marks, account, stream));
        timer->state = TARE_TIMER_UNSTARTED;
        TARE_TRY(tare_marks_finish(&timer->marks));
        tare_ledger_settle(&timer->ledger, 1e-9);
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
    *elapsed_s = tare_ledger_total_s(&timer->ledger);
    return TARE_OK;
}
