#include "measure/runner/device_timer.h"

#include "core/base/number.h"
#include "measure/runner/batch.h"

static const double default_watchdog_s = 1;

static double seconds_since(int64_t then_ns)
{
    return (double)(tare_read_monotonic_ns(NULL) - then_ns) * 1e-9;
}

static tare_status drain(tare_rig *rig)
{
    return rig->clock->ops->device->drain(rig->clock, rig->stream);
}

static tare_status queue_batch(tare_device_batch *out, int *failure, tare_rig *rig,
                               const tare_function *function, size_t calls)
{
    tare_clock *clock = rig->clock;

    TARE_TRY(clock->ops->record(clock, &rig->begin, rig->stream));
    int64_t begin_ns = tare_read_monotonic_ns(NULL);
    while (calls-- > 0 && !*failure)
        *failure = function->body(function->context);
    out->launch_s = seconds_since(begin_ns);
    return clock->ops->record(clock, &rig->end, rig->stream);
}

static tare_status time_batch(tare_device_batch *out, int *failure, tare_rig *rig,
                              const tare_function *function, size_t calls)
{
    tare_clock *clock = rig->clock;
    int64_t elapsed_ns;

    /* Leftovers of the set-up, or of any function's teardown, must not share the device. */
    TARE_TRY(drain(rig));
    if (rig->cold && calls > 0) {
        TARE_TRY(clock->ops->device->flush_cache(clock, rig->stream));
        /* Or the flush would hide the launch delay, but only on devices where it is long enough. */
        TARE_TRY(drain(rig));
    }

    if (rig->gated)
        TARE_TRY(tare_launch_gate_close(&rig->gate, rig->stream));
    tare_status queued = queue_batch(out, failure, rig, function, calls);
    out->timed_out = rig->gated && !tare_launch_gate_open(&rig->gate);
    TARE_TRY(queued);

    TARE_TRY(clock->ops->wait(clock, rig->end));
    int64_t reached_ns = tare_read_monotonic_ns(NULL);
    TARE_TRY(drain(rig));
    out->drain_s = seconds_since(reached_ns);
    TARE_TRY(clock->ops->elapsed(&elapsed_ns, clock, rig->begin, rig->end));
    out->device_s = (double)elapsed_ns * 1e-9;
    return TARE_OK;
}

tare_status tare_rig_time(tare_device_batch *out, tare_rig *rig, const tare_function *function,
                          size_t calls)
{
    int failure = 0;

    *out = (tare_device_batch){0};
    if (function->setup)
        TARE_TRY(
            tare_check_callback(function->setup(function->context), function, "the set-up of "));
    tare_status status = time_batch(out, &failure, rig, function, calls);
    if (function->sync && status == TARE_OK && !failure)
        failure = function->sync(function->context);
    TARE_TRY(tare_tear_down(function, failure));
    return status;
}

const char *tare_rig_throttling(tare_rig *rig)
{
    const char *cause;

    if (rig->why_unwatched[0])
        return NULL;
    if (rig->clock->ops->device->throttling(&cause, rig->clock) == TARE_OK)
        return cause;
    tare_format(rig->why_unwatched, sizeof rig->why_unwatched, "%s", tare_last_error());
    return NULL;
}

static tare_status calibrate(tare_rig *rig)
{
    const tare_function nothing = TARE_FUNCTION_INIT("", NULL, NULL);
    tare_device_batch batch;

    rig->idle_drain_s = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        TARE_TRY(tare_rig_time(&batch, rig, &nothing, 0));
        rig->idle_drain_s = fmin(rig->idle_drain_s, batch.drain_s);
    }
    return TARE_OK;
}

tare_status tare_rig_open(tare_rig *rig, const tare_measure_options *options)
{
    tare_clock *clock = options->clock;

    *rig = (tare_rig){.clock = clock,
                      .stream = options->stream ? options->stream : clock->stream,
                      .cold = options->cache != TARE_CACHE_WARM && clock->cache_bytes > 0,
                      .watchdog_s =
                          options->watchdog_s > 0 ? options->watchdog_s : default_watchdog_s};
    if (options->cache == TARE_CACHE_COLD && !rig->cold)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%s reports no cache to flush: measure it warm",
                         clock->device);
    if (clock->ops->prepare) {
        TARE_TRY(clock->ops->prepare(clock, &rig->begin));
        TARE_TRY(clock->ops->prepare(clock, &rig->end));
    }
    /* Recording checks the stream. It comes first, since waiting would ruin a graph's capture. */
    TARE_TRY(clock->ops->record(clock, &rig->begin, rig->stream));
    TARE_TRY(calibrate(rig));
    tare_rig_throttling(rig); /* the first reading loads a library, which the budget is not for */
    return options->launch_gate ? tare_launch_gate_start(&rig->gate, clock, rig->watchdog_s)
                                : TARE_OK;
}

void tare_rig_close(tare_rig *rig)
{
    tare_launch_gate_end(&rig->gate);
    if (rig->clock && rig->clock->ops->discard) {
        rig->clock->ops->discard(rig->clock, &rig->begin);
        rig->clock->ops->discard(rig->clock, &rig->end);
    }
}
