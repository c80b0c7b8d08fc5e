#include "measure/runner/function_subject.h"

#include <tare/stats.h>
#include <tare/units.h>

#include "core/base/options.h"
#include "core/model/builtins.h"
#include "core/model/point.h"
#include "measure/runner/kernel.h"

/* Below this many steps of the clock, rounding is a visible part of a sample. */
static const double fewest_clock_steps = 20;

static double harness_s(const tare_function_subject *self)
{
    const tare_harness_cost *cost = &self->calibration->cost;

    return cost->per_call_s + cost->per_batch_s / (double)self->calls;
}

static tare_status sample(tare_timing *out, tare_subject *subject)
{
    tare_function_subject *self = (tare_function_subject *)subject;
    tare_batch batch;
    TARE_TRY(tare_time_batch(&batch, &self->function, subject->session->clock, self->calls,
                             self->removes_preemption));

    double calls = (double)self->calls;
    double call_s = (batch.elapsed_s - batch.preempted_s) / calls;
    if (self->removes_harness_cost)
        call_s -= harness_s(self);
    self->preempted_samples += batch.preempted_s > 0;
    /* A batch that reads as zero is counted as half a clock step. */
    *out = (tare_timing){fmax(call_s, self->calibration->resolution_s / 2 / calls), NAN};
    return TARE_OK;
}

static tare_status add_warnings(const tare_function_subject *self)
{
    tare_point *point = self->subject.point;
    double time_s = tare_point_metric(point, "time")->value;
    double resolution_s = self->calibration->resolution_s;
    const tare_device_timer *timer = self->calibration->timer;

    tare_summary samples;
    TARE_TRY(tare_summarize(&samples, self->subject.times_s.values, self->subject.times_s.count));
    double gross_s = samples.median + (self->removes_harness_cost ? harness_s(self) : 0);

    if (self->calls > 1 && gross_s < 2.5 * harness_s(self))
        return tare_point_warn(point,
                               "The body takes about as long as an empty one (%s), so it may have "
                               "been optimised away. Pass its inputs and result through TARE_KEEP, "
                               "or do more work per call.",
                               tare_format_quantity(harness_s(self), "s").text);
    if (time_s * (double)self->calls < fewest_clock_steps * resolution_s)
        return tare_point_warn(point,
                               "Samples are short for a clock that steps by %s. Do more work per "
                               "call, or let tare choose the warm-up and the number of calls in a "
                               "sample, which takes no set-up or teardown%s.",
                               tare_format_quantity(resolution_s, "s").text,
                               timer && timer->cold ? " and a warm cache" : "");
    return TARE_OK;
}

static tare_status describe(tare_subject *subject)
{
    const tare_function_subject *self = (tare_function_subject *)subject;
    tare_point *point = subject->point;

    TARE_TRY(
        tare_record_rate(subject->session->run, point, "items_per_second", self->function.items));
    TARE_TRY(
        tare_record_rate(subject->session->run, point, "bytes_per_second", self->function.bytes));
    if (!isnan(self->first_call_s))
        TARE_TRY(tare_point_set_value(point, "first_call_time", self->first_call_s));
    TARE_TRY(tare_point_set_value(point, "calls_per_sample", (double)self->calls));
    if (self->removes_harness_cost)
        TARE_TRY(tare_point_set_value(point, "harness_time", harness_s(self)));
    if (self->removes_preemption)
        TARE_TRY(tare_point_set_value(point, "preempted_samples", (double)self->preempted_samples));
    if (self->calibration->timer)
        TARE_TRY(tare_kernel_describe(self));
    return add_warnings(self);
}

tare_status tare_function_subject_open(tare_function_subject *self, tare_session *session,
                                       const tare_calibration *calibration,
                                       const tare_function *function)
{
    static const tare_subject_ops on_host = {.sample = sample, .describe = describe};
    static const tare_subject_ops on_device = {.sample = tare_kernel_sample, .describe = describe};
    tare_function *own = &self->function;

    *self = (tare_function_subject){.function = TARE_FUNCTION_INIT(NULL, NULL, NULL),
                                    .calibration = calibration,
                                    .calls = 1,
                                    .first_call_s = NAN};
    TARE_TRY(tare_options_copy(own, sizeof *own, function));
    if (!own->name || !own->body)
        return tare_fail(TARE_ERR_ARGUMENT, "a function to measure needs a name and a body");
    if (!(own->items >= 0 && own->bytes >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "the items and bytes of '%.200s' must not be negative",
                         own->name);
    if (own->calls_per_sample > 1 &&
        (own->setup || own->teardown || (calibration->timer && calibration->timer->cold)))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.200s' cannot be batched with a set-up, a teardown or a cold cache",
                         own->name);
    if (own->calls_per_sample)
        self->calls = own->calls_per_sample;
    return tare_subject_open(&self->subject, calibration->timer ? &on_device : &on_host, session,
                             own->name, own->scenario ? own->scenario : "function", NULL);
}

void tare_function_take_calls(tare_function_subject *self, size_t calls)
{
    const tare_function *function = &self->function;

    if (self->calls <= 2 * calls && calls <= 2 * self->calls && !function->setup &&
        !function->teardown && !function->calls_per_sample)
        self->calls = calls;
}
