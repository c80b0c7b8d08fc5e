#include "observe/memory/pools.h"

#include <string.h>

#include "core/base/options.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"

/* Resident memory is the measure, since it sees every allocator. But a change in malloc's idle
 * memory may or may not be resident, and within that doubt malloc's own count decides. */
double tare_kept_between(const tare_memory_level *from, const tare_memory_level *to)
{
    double resident = to->owned_bytes - from->owned_bytes;
    double without_idle = resident - (to->idle_bytes - from->idle_bytes);
    double allocated = to->allocated_bytes - from->allocated_bytes;

    return fmin(fmax(allocated, fmin(resident, without_idle)), fmax(resident, without_idle));
}

static tare_status add_gauge(tare_pools *pools, const tare_memory_gauge *given)
{
    tare_memory_gauge gauge = TARE_MEMORY_GAUGE_INIT(NULL, NULL, NULL);
    TARE_TRY(tare_options_copy(&gauge, sizeof gauge, given));
    if (!gauge.name || !gauge.read)
        return tare_fail(TARE_ERR_ARGUMENT, "a gauge needs a name and a read callback");

    for (size_t i = 0; i < pools->count; i++) {
        if (pools->each[i].gauge.name && strcmp(pools->each[i].gauge.name, gauge.name) == 0)
            return tare_fail(TARE_ERR_ARGUMENT, "two gauges are named '%s'", gauge.name);
    }
    gauge.source = gauge.source ? gauge.source : "gauge";
    pools->each[strcmp(gauge.name, "host") == 0 ? 0 : pools->count++].gauge = gauge;
    return TARE_OK;
}

tare_status tare_pools_open(tare_pools *pools, const tare_memory_gauge *gauges, size_t count)
{
    if (count > TARE_MOST_MEMORY_GAUGES)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu gauges are too many: the most is %d", count,
                         TARE_MOST_MEMORY_GAUGES);
    if (count > 0 && !gauges)
        return tare_fail(TARE_ERR_ARGUMENT, "gauge_count is %zu, but gauges is NULL", count);

    pools->count = 1;
    for (size_t i = 0; i < count; i++)
        TARE_TRY(add_gauge(pools, tare_options_at(gauges, i)));
    if (!pools->each[0].gauge.name)
        TARE_TRY(tare_open_host_pool(&pools->each[0]));
    return pools->count == 1 ? tare_add_gpu_pools(pools) : TARE_OK;
}

static tare_status read_gauge(tare_memory_reading *out, const tare_memory_gauge *gauge)
{
    *out = (tare_memory_reading){NAN, NAN, NAN};
    if (gauge->read(gauge->context, out) == 0 && isfinite(out->used_bytes))
        return TARE_OK;
    return tare_fail(TARE_ERR_DEVICE, "the memory of %s could not be read from %s", gauge->name,
                     gauge->source);
}

static bool needs_polling(const tare_pool *pool)
{
    return pool->gauge.may_poll && (!pool->gauge.reset_peak || isnan(pool->record_bytes));
}

static void *poll_until_stopped(void *context)
{
    tare_pools *pools = context;
    tare_memory_reading reading;

    while (!atomic_load(&pools->stop_polling)) {
        for (tare_pool *pool = pools->each; pool < pools->each + pools->count; pool++) {
            if (needs_polling(pool) && read_gauge(&reading, &pool->gauge) == TARE_OK)
                pool->peak_bytes = fmax(pool->peak_bytes, reading.used_bytes);
        }
        tare_sleep(0.001);
    }
    return NULL;
}

/* Without the thread, peaks are still lower bounds, so a failure to start it is no error. */
void tare_pools_poll(tare_pools *pools)
{
    bool needed = false;

    for (size_t i = 0; i < pools->count; i++)
        needed |= needs_polling(&pools->each[i]);
    if (!needed || pools->polling)
        return;

    atomic_store(&pools->stop_polling, false);
    pools->polling =
        tare_thread_start(&pools->poller, "tare-poller", poll_until_stopped, pools) == TARE_OK;
}

static void stop_polling(tare_pools *pools)
{
    atomic_store(&pools->stop_polling, true);
    if (pools->polling)
        pthread_join(pools->poller, NULL);
    pools->polling = false;
}

static tare_status settle(tare_pool *pool)
{
    const tare_memory_gauge *gauge = &pool->gauge;
    tare_memory_reading reading;

    if (pool->settle)
        TARE_TRY(pool->settle(&pool->level, gauge->context));
    if (gauge->reset_peak && gauge->reset_peak(gauge->context) != 0)
        return tare_fail(TARE_ERR_DEVICE, "the peak of %s could not be reset", gauge->name);
    TARE_TRY(read_gauge(&reading, gauge));
    if (!pool->settle)
        pool->level = (tare_memory_level){.free_bytes = reading.free_bytes,
                                          .owned_bytes = reading.used_bytes};
    pool->level.used_bytes = pool->peak_bytes = reading.used_bytes;
    pool->record_bytes = reading.peak_bytes;
    return TARE_OK;
}

/* The host comes last, since reading a framework's figures takes host memory. */
tare_status tare_pools_settle(tare_pools *pools)
{
    stop_polling(pools);
    for (size_t i = pools->count; i-- > 0;)
        TARE_TRY(settle(&pools->each[i]));
    return TARE_OK;
}

tare_status tare_pools_take_peaks(tare_pools *pools)
{
    tare_memory_reading reading;

    stop_polling(pools);
    for (tare_pool *pool = pools->each; pool < pools->each + pools->count; pool++) {
        TARE_TRY(read_gauge(&reading, &pool->gauge));
        pool->peak_bytes = fmax(pool->peak_bytes, reading.used_bytes);
        if (pool->gauge.reset_peak || reading.peak_bytes > pool->record_bytes)
            pool->peak_bytes = fmax(pool->peak_bytes, reading.peak_bytes);
        /* Nothing can have been higher than the gauge's own record. */
        pool->peak_is_exact = pool->peak_bytes >= reading.peak_bytes;
    }
    return TARE_OK;
}

void tare_pools_close(tare_pools *pools)
{
    stop_polling(pools);
    for (size_t i = 0; i < pools->count; i++) {
        if (pools->each[i].close)
            pools->each[i].close(pools->each[i].gauge.context);
    }
    pools->count = 0;
}
