#include "measure/runner/device_timer.h"

#include "core/base/number.h"
#include "measure/runner/batch.h"

static const double default_watchdog_s = 1;

static double seconds_since(int64_t then_ns)
{
    return (double)(tare_read_monotonic_ns(NULL) - then_ns) * 1e-9;
}

static tare_status drain(tare_device_timer *timer)
{
    return timer->clock->ops->device->drain(timer->clock, timer->stream);
}

static tare_status queue_batch(tare_device_batch *out, int *failure, tare_device_timer *timer,
                               const tare_function *function, size_t calls)
{
    tare_clock *clock = timer->clock;

    TARE_TRY(clock->ops->record(clock, &timer->begin, timer->stream));
    int64_t begin_ns = tare_read_monotonic_ns(NULL);
    while (calls-- > 0 && !*failure)
        *failure = function->body(function->context);
    out->launch_s = seconds_since(begin_ns);
    return clock->ops->record(clock, &timer->end, timer->stream);
}

static tare_status time_batch(tare_device_batch *out, int *failure, tare_device_timer *timer,
                              const tare_function *function, size_t calls)
{
    tare_clock *clock = timer->clock;
    int64_t elapsed_ns;

    /* Leftovers of the set-up, or of any function's teardown, must not share the device. */
    TARE_TRY(drain(timer));
    if (timer->cold && calls > 0) {
        TARE_TRY(clock->ops->device->flush_cache(clock, timer->stream));
        /* Or the flush would hide the launch delay, but only on devices where it is long enough. */
        TARE_TRY(drain(timer));
    }

    if (timer->gated)
        TARE_TRY(tare_launch_gate_close(&timer->gate, timer->stream));
    tare_status queued = queue_batch(out, failure, timer, function, calls);
    out->timed_out = timer->gated && !tare_launch_gate_open(&timer->gate);
    TARE_TRY(queued);

    TARE_TRY(clock->ops->wait(clock, timer->end));
    int64_t reached_ns = tare_read_monotonic_ns(NULL);
    TARE_TRY(drain(timer));
    out->drain_s = seconds_since(reached_ns);
    TARE_TRY(clock->ops->elapsed(&elapsed_ns, clock, timer->begin, timer->end));
    out->device_s = (double)elapsed_ns * 1e-9;
    return TARE_OK;
}

tare_status tare_device_time_batch(tare_device_batch *out, tare_device_timer *timer,
                                   const tare_function *function, size_t calls)
{
    int failure = 0;

    *out = (tare_device_batch){0};
    if (function->setup)
        TARE_TRY(
            tare_check_callback(function->setup(function->context), function, "the set-up of "));
    tare_status status = time_batch(out, &failure, timer, function, calls);
    if (function->sync && status == TARE_OK && !failure)
        failure = function->sync(function->context);
    TARE_TRY(tare_tear_down(function, failure));
    return status;
}

const char *tare_device_throttling(tare_device_timer *timer)
{
    const char *cause;

    if (timer->why_throttling_unknown[0])
        return NULL;
    if (timer->clock->ops->device->throttling(&cause, timer->clock) == TARE_OK)
        return cause;
    tare_format(timer->why_throttling_unknown, sizeof timer->why_throttling_unknown, "%s",
                tare_last_error());
    return NULL;
}

static tare_status calibrate(tare_device_timer *timer)
{
    const tare_function nothing = TARE_FUNCTION_INIT("", NULL, NULL);
    tare_device_batch batch;

    timer->idle_drain_s = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        TARE_TRY(tare_device_time_batch(&batch, timer, &nothing, 0));
        timer->idle_drain_s = fmin(timer->idle_drain_s, batch.drain_s);
    }
    return TARE_OK;
}

tare_status tare_device_timer_open(tare_device_timer *timer, const tare_measure_options *options)
{
    tare_clock *clock = options->clock;

    *timer = (tare_device_timer){
        .clock = clock,
        .stream = options->stream ? options->stream : clock->stream,
        .cold = options->cache != TARE_CACHE_WARM && clock->cache_bytes > 0,
        .watchdog_s = options->watchdog_s > 0 ? options->watchdog_s : default_watchdog_s};
    if (options->cache == TARE_CACHE_COLD && !timer->cold)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%s reports no cache to flush: measure it warm",
                         clock->device);
    if (clock->ops->prepare) {
        TARE_TRY(clock->ops->prepare(clock, &timer->begin));
        TARE_TRY(clock->ops->prepare(clock, &timer->end));
    }
    /* Recording checks the stream. It comes first, since waiting would ruin a graph's capture. */
    TARE_TRY(clock->ops->record(clock, &timer->begin, timer->stream));
    TARE_TRY(calibrate(timer));
    tare_device_throttling(
        timer); /* the first reading loads a library, which the budget is not for */
    return options->launch_gate ? tare_launch_gate_start(&timer->gate, clock, timer->watchdog_s)
                                : TARE_OK;
}

void tare_device_timer_close(tare_device_timer *timer)
{
    tare_launch_gate_end(&timer->gate);
    if (timer->clock && timer->clock->ops->discard) {
        timer->clock->ops->discard(timer->clock, &timer->begin);
        timer->clock->ops->discard(timer->clock, &timer->end);
    }
}
