/* A caller's own events as a clock. */
#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "platform/device/clock.h"

/* That of CUDA's and HIP's events. */
static const double resolution_s = 1e-6;

typedef struct event_clock {
    tare_clock clock;
    tare_event_source source;
} event_clock;

#define SOURCE(clock) (&((event_clock *)(clock))->source)
#define CALL(clock, function, ...) \
    check(clock, #function, SOURCE(clock)->function(SOURCE(clock)->context, __VA_ARGS__))

static tare_status check(const tare_clock *clock, const char *function, int result)
{
    if (result == 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_DEVICE, "the events of %s failed in %s, with %d", clock->device,
                     function, result);
}

static tare_status prepare(tare_clock *clock, tare_stamp *stamp)
{
    return CALL(clock, create, &stamp->event);
}

static void discard(tare_clock *clock, tare_stamp *stamp)
{
    if (stamp->event)
        SOURCE(clock)->destroy(SOURCE(clock)->context, stamp->event);
}

static tare_status record(tare_clock *clock, tare_stamp *stamp, void *stream)
{
    return CALL(clock, record, stamp->event, stream ? stream : clock->stream);
}

static tare_status reached(bool *out, tare_clock *clock, tare_stamp stamp)
{
    return CALL(clock, query, stamp.event, out);
}

static tare_status wait_for(tare_clock *clock, tare_stamp stamp)
{
    return CALL(clock, wait, stamp.event);
}

static tare_status elapsed(int64_t *out_ns, tare_clock *clock, tare_stamp from, tare_stamp to)
{
    double seconds = 0;

    TARE_TRY(CALL(clock, elapsed, from.event, to.event, &seconds));
    *out_ns = llround(seconds * 1e9);
    return TARE_OK;
}

static tare_status drain(tare_clock *clock, void *stream)
{
    (void)stream;
    return CALL(clock, wait, NULL);
}

static tare_status flush_cache(tare_clock *clock, void *stream)
{
    return CALL(clock, flush_cache, stream);
}

static tare_status hold(tare_clock *clock, void *stream)
{
    (void)stream;
    return tare_fail(TARE_ERR_UNAVAILABLE, "the events of %s cannot hold a stream", clock->device);
}

static tare_status throttling(const char **cause, tare_clock *clock)
{
    *cause = NULL;
    return tare_fail(TARE_ERR_UNAVAILABLE, "the events of %s do not tell of throttling",
                     clock->device);
}

tare_status tare_clock_open_events(tare_clock **out, const tare_event_source *source, void *stream)
{
    static const tare_device_ops device_ops = {
        .drain = drain, .flush_cache = flush_cache, .hold = hold, .throttling = throttling};
    static const tare_clock_ops ops = {.prepare = prepare,
                                       .discard = discard,
                                       .record = record,
                                       .reached = reached,
                                       .wait = wait_for,
                                       .elapsed = elapsed,
                                       .device = &device_ops};
    tare_event_source own = {sizeof own};

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&own, sizeof own, source));
    if (!(own.device && own.model && own.create && own.destroy && own.record && own.query &&
          own.wait && own.elapsed))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a source of events needs its names, and every callback but flush_cache");

    event_clock *self = malloc(sizeof *self);
    if (!self)
        return tare_fail_memory();
    self->source = own;
    self->clock = (tare_clock){.ops = &ops,
                               .name = "framework events",
                               .device = own.device,
                               .read_ns = tare_read_monotonic_ns,
                               .model = own.model,
                               .stream = stream,
                               .resolution_s = resolution_s,
                               .cache_bytes = own.flush_cache ? own.cache_bytes : 0};
    *out = &self->clock;
    return TARE_OK;
}
