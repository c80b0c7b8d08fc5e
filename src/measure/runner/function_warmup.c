/* Warming a function up, and learning from that how to sample it. */
#include "core/base/error.h"
#include "core/stats/sample.h"
#include "measure/runner/function_subject.h"
#include "platform/device/clock.h"

enum {
    WINDOW = 5, /* samples whose median stands for a stretch of the warm-up */
    MOST_CALLS = 100000000,
    MOST_GATED_CALLS = 16 /* a held stream takes only so many launches before they block */
};

/* Short, so that both sides of a pair see the same noise, but far above the clock's step. */
static const double shortest_batch_s = 100e-6;
static const double longest_batch_s = 0.1;
static const double clock_steps_per_batch = 1000;
/* Warm-up goes on while each window beats the one before by this factor. */
static const double still_falling = 0.98;

static size_t calls_for(const tare_function_subject *self, double call_s)
{
    double batch_s =
        fmin(fmax(shortest_batch_s, clock_steps_per_batch * self->calibration->resolution_s),
             longest_batch_s);
    const tare_device_timer *timer = self->calibration->timer;
    double most_calls = self->subject.session->options.launch_gate ? MOST_GATED_CALLS : MOST_CALLS;

    if (self->function.calls_per_sample)
        return self->function.calls_per_sample;
    if (self->function.setup || self->function.teardown || (timer && timer->cold))
        return 1;
    /* A first reading may be below the clock's step, so trust it for no more than tenfold. */
    double calls = fmin(batch_s / call_s, fmin(10 * (double)self->calls, most_calls));
    return (size_t)fmax(1, round(calls));
}

/* With the work in other streams, or a function on the wrong one would get an endless batch. */
static tare_status time_on_device(double *call_s, tare_function_subject *self, size_t calls)
{
    tare_device_batch batch;

    TARE_TRY(tare_device_time_batch(&batch, self->calibration->timer, &self->function, calls));
    *call_s = (batch.device_s + batch.drain_s) / (double)calls;
    return TARE_OK;
}

static tare_status time_on_host(double *call_s, tare_function_subject *self, size_t calls)
{
    tare_batch batch;

    TARE_TRY(tare_time_batch(&batch, &self->function, self->subject.session->clock, calls, false));
    *call_s = batch.elapsed_s / (double)calls;

    /* Taking the harness's cost from a time that is hardly larger would leave only noise. */
    const tare_harness_cost *cost = &self->calibration->cost;
    self->removes_harness_cost =
        *call_s > 1.5 * (cost->per_call_s + cost->per_batch_s / (double)calls);
    return TARE_OK;
}

static tare_status time_calls(double *call_s, tare_function_subject *self, size_t calls)
{
    TARE_TRY((self->calibration->timer ? time_on_device : time_on_host)(call_s, self, calls));
    return tare_session_report(self->subject.session);
}

static tare_status warm_until_steady(tare_function_subject *self, double end_s)
{
    for (double previous_s = INFINITY;;) {
        double window[WINDOW];
        size_t count = 0;
        for (; count < WINDOW && tare_session_elapsed_s(self->subject.session) < end_s; count++)
            TARE_TRY(time_calls(&window[count], self, self->calls));
        if (count == 0)
            return TARE_OK;

        size_t calls = self->calls;
        double call_s = tare_select_quantile(window, count, 0.5);
        self->calls = calls_for(self, call_s);
        if (self->calls < 2 * calls && call_s >= still_falling * previous_s)
            return TARE_OK;
        previous_s = call_s;
    }
}

static tare_status warm_by_count(tare_function_subject *self, size_t calls_left)
{
    while (calls_left > 0) {
        size_t calls = self->calls < calls_left ? self->calls : calls_left;
        double call_s;
        TARE_TRY(time_calls(&call_s, self, calls));
        self->calls = calls_for(self, call_s);
        calls_left -= calls;
    }
    return TARE_OK;
}

static tare_status warm(tare_function_subject *self, double budget_s)
{
    tare_session *session = self->subject.session;

    TARE_TRY(time_calls(&self->first_call_s, self, 1));
    if (session->options.warmup > 0)
        return warm_by_count(self, (size_t)session->options.warmup - 1);
    /* The budget starts now: a first call that compiles must not use it up. */
    return warm_until_steady(self, tare_session_elapsed_s(session) + budget_s);
}

tare_status tare_function_warm_up(tare_function_subject *self, double budget_s)
{
    tare_session *session = self->subject.session;
    if (session->options.warmup == TARE_NO_WARMUP)
        return TARE_OK;

    tare_cpu_use before = tare_read_cpu_use();
    session->progress.name = tare_subject_name(&self->subject);
    TARE_TRY(tare_subject_note_failure(&self->subject, warm(self, budget_s)));
    tare_cpu_use after = tare_read_cpu_use();

    /* Other threads and devices work on while this one waits for a CPU, so that wait counts. */
    self->removes_preemption =
        session->clock == &tare_host_clock && !self->function.sync &&
        after.others_s - before.others_s < 0.05 * (after.own_s - before.own_s);
    return TARE_OK;
}
