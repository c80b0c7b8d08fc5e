#include "measure/runner/kernel.h"

#include <tare/units.h>

#include "core/base/number.h"
#include "core/model/point.h"

enum {
    MOST_TIMEOUTS_IN_A_ROW = 3,
    FEWEST_SAMPLES_TO_DOUBT = 3
};

/* The share of a sample that the host may spend queueing it. All of a lone call's delay is timed,
 * whereas in a batch the device has earlier calls to get on with. */
static const double launch_share_alone = 0.5, launch_share_in_batch = 0.8;
/* Work that outlasts the end stamp matters from this share of a sample, and this long. */
static const double stray_share = 0.1, shortest_stray_s = 10e-6;

/* A second try, with one call, in case the first filled the queue or loaded a module. */
static tare_status try_gate_on(tare_function_subject *self)
{
    tare_device_timer *timer = self->calibration->timer;
    tare_device_batch batch;

    TARE_TRY(tare_device_time_batch(&batch, timer, &self->function, self->calls));
    if (!batch.timed_out)
        return TARE_OK;
    TARE_TRY(tare_device_time_batch(&batch, timer, &self->function, 1));
    if (!batch.timed_out) {
        self->calls = 1;
        return TARE_OK;
    }
    return tare_fail(TARE_ERR_UNAVAILABLE,
                     "'%.200s' did not return within %s while the stream was held. Remove what "
                     "waits for the device, such as a copy to the host, or raise watchdog_s",
                     self->function.name, tare_format_quantity(timer->watchdog_s, "s").text);
}

tare_status tare_kernel_try_gate(tare_function_subject *functions, size_t count)
{
    tare_device_timer *timer = functions[0].calibration->timer;
    tare_status status = TARE_OK;

    timer->gated = true;
    for (size_t i = 0; status == TARE_OK && i < count; i++)
        status = tare_subject_note_failure(&functions[i].subject, try_gate_on(&functions[i]));
    if (status != TARE_ERR_UNAVAILABLE)
        return status;
    timer->gated = false;
    tare_format(timer->why_ungated, sizeof timer->why_ungated, "%s", tare_last_error());
    return TARE_OK;
}

static void take_notes(tare_function_subject *self, const tare_device_batch *batch)
{
    tare_device_timer *timer = self->calibration->timer;
    tare_kernel_notes *notes = &self->kernel;
    double launch_share = self->calls == 1 ? launch_share_alone : launch_share_in_batch;
    const char *cause = tare_device_throttling(timer);

    notes->launch_s += batch->launch_s / (double)self->calls;
    notes->launch_bound += !timer->gated && batch->launch_s > launch_share * batch->device_s;
    if (batch->drain_s >
        2 * timer->idle_drain_s + shortest_stray_s + stray_share * batch->device_s) {
        notes->wrong_stream++;
        notes->stray_s += batch->drain_s / (double)self->calls;
    }
    if (cause) {
        notes->throttled++;
        notes->throttled_by = cause;
    }
}

tare_status tare_kernel_sample(tare_timing *out, tare_subject *subject)
{
    tare_function_subject *self = (tare_function_subject *)subject;
    tare_device_batch batch;

    for (int attempt = 0; attempt < MOST_TIMEOUTS_IN_A_ROW; attempt++) {
        TARE_TRY(
            tare_device_time_batch(&batch, self->calibration->timer, &self->function, self->calls));
        if (!batch.timed_out) {
            take_notes(self, &batch);
            double device_s = fmax(batch.device_s, self->calibration->resolution_s / 2);
            *out = (tare_timing){device_s / (double)self->calls, NAN};
            return TARE_OK;
        }
        self->kernel.voided++;
    }
    return tare_fail(TARE_ERR_WORKLOAD,
                     "'%.200s' began to wait for the device while the stream was held, %d times "
                     "in a row: measure it without launch_gate, or raise watchdog_s",
                     self->function.name, MOST_TIMEOUTS_IN_A_ROW);
}

/* In most samples, since any one of them may have met a busy host. */
static bool is_usual(const tare_function_subject *self, size_t samples)
{
    return samples >= FEWEST_SAMPLES_TO_DOUBT && 2 * samples > self->subject.times_s.count;
}

static tare_status warn_of_what_was_timed(const tare_function_subject *self)
{
    const tare_kernel_notes *notes = &self->kernel;
    tare_point *point = self->subject.point;

    if (is_usual(self, notes->wrong_stream))
        return tare_point_warn(
            point,
            "The device worked on for %s per call after the timed stream had finished, so this "
            "is probably the wrong stream and the time is too low. Give the stream that the work "
            "goes to, or make this one wait for the others.",
            tare_format_quantity(notes->stray_s / (double)notes->wrong_stream, "s").text);
    if (is_usual(self, notes->launch_bound))
        return tare_point_warn(
            point,
            "The work is launch-bound: the host spends %s on a call, and the time includes the "
            "device's wait for that. To time the device alone, use launch_gate or a graph, with "
            "a function that does not wait for the device.",
            tare_format_quantity(tare_point_metric(point, "launch_time")->value, "s").text);
    return TARE_OK;
}

static tare_status describe_gate(const tare_function_subject *self)
{
    const tare_device_timer *timer = self->calibration->timer;
    tare_point *point = self->subject.point;

    TARE_TRY(
        tare_map_set(tare_point_conditions(point), "launch_gate", timer->gated ? "on" : "off"));
    if (timer->why_ungated[0])
        return tare_point_warn(point, "Measured without the launch gate: %s.", timer->why_ungated);
    if (self->kernel.voided == 0)
        return TARE_OK;
    return tare_point_warn(point,
                           "The watchdog had to open the launch gate, and voided %zu sample%s. "
                           "If some calls wait for the device, measure without launch_gate.",
                           self->kernel.voided, self->kernel.voided == 1 ? "" : "s");
}

static tare_status describe_throttling(const tare_function_subject *self)
{
    const tare_device_timer *timer = self->calibration->timer;
    const tare_kernel_notes *notes = &self->kernel;
    tare_point *point = self->subject.point;

    TARE_TRY(timer->why_throttling_unknown[0]
                 ? tare_map_set(tare_point_unavailable(point), "throttled_samples",
                                timer->why_throttling_unknown)
                 : tare_point_set_value(point, "throttled_samples", (double)notes->throttled));
    if (notes->throttled == 0)
        return TARE_OK;
    return tare_point_warn(point,
                           "The device was throttled by %s in %zu of %zu samples, which are kept. "
                           "Let it cool, or lock its clock at a rate that it can hold, with "
                           "nvidia-smi --lock-gpu-clocks.",
                           notes->throttled_by, notes->throttled, self->subject.times_s.count);
}

tare_status tare_kernel_describe(const tare_function_subject *self)
{
    const tare_device_timer *timer = self->calibration->timer;
    tare_point *point = self->subject.point;

    TARE_TRY(tare_map_set(tare_point_conditions(point), "device", timer->clock->model));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "cache", timer->cold ? "cold" : "warm"));
    if (timer->cold)
        TARE_TRY(tare_point_set_value(point, "flush_bytes", (double)timer->clock->cache_bytes));
    TARE_TRY(tare_point_set_value(point, "launch_time",
                                  self->kernel.launch_s / (double)self->subject.times_s.count));
    TARE_TRY(warn_of_what_was_timed(self));
    TARE_TRY(describe_gate(self));
    return describe_throttling(self);
}
