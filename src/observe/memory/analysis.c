/* Calling a function again and again, with its memory read in between. */
#include "observe/memory/analysis.h"

#include <stdlib.h>
#include <string.h>
#include <tare/units.h>
#include <unistd.h>

#include "core/base/options.h"
#include "observe/memory/growth.h"
#include "platform/device/clock.h"

enum {
    USUAL_CALLS = 8,
    MOST_DEFAULT_CALLS = 40,
    MOST_CALLS = 100000
};

/* Once the repeats have kept this much, more of them would do harm and add nothing. */
static const double ample_growth_bytes = 0x1p30;

static tare_status accept_options(tare_memory_options *chosen, const tare_memory_options *given)
{
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));
    if (chosen->calls > MOST_CALLS)
        return tare_fail(TARE_ERR_ARGUMENT, "calls is %zu: the most is %d", chosen->calls,
                         MOST_CALLS);
    if (!(chosen->max_time_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT, "max_time_s is %g: it must be positive",
                         chosen->max_time_s);
    if (!chosen->trace_leak != !chosen->explain_leak)
        return tare_fail(TARE_ERR_ARGUMENT, "give both trace_leak and explain_leak, or neither");
    if (chosen->max_time_s == 0)
        chosen->max_time_s = chosen->calls ? INFINITY : 5;
    if (!chosen->clock)
        chosen->clock = (tare_clock *)&tare_host_clock;
    return TARE_OK;
}

static tare_status add_total(tare_pool_usage *usage, const tare_memory_gauge *gauge, size_t calls)
{
    usage->kept_bytes = malloc(calls * sizeof *usage->kept_bytes);
    usage->pool = (tare_memory_pool){.name = strdup(gauge->name),
                                     .source = strdup(gauge->source),
                                     .peaks_are_exact = true,
                                     .garbage_bytes = NAN,
                                     .kept_bytes = usage->kept_bytes};
    if (!usage->kept_bytes || !usage->pool.name || !usage->pool.source)
        return tare_fail_memory();

    /* Touched now, or filling it would look like growth. */
    for (size_t i = 0; i < calls; i++)
        usage->kept_bytes[i] = NAN;
    return TARE_OK;
}

static size_t most_calls(const tare_memory_session *session)
{
    return session->options.calls ? session->options.calls : MOST_DEFAULT_CALLS;
}

static tare_status prepare(tare_memory_session *session)
{
    tare_memory_analysis *analysis = session->analysis;
    tare_pools *pools = &session->pools;

    TARE_TRY(tare_pools_open(pools, session->options.gauges, session->options.gauge_count));
    analysis->pool_count = pools->count;
    for (size_t i = 0; i < pools->count; i++)
        TARE_TRY(add_total(&analysis->usages[i], &pools->each[i].gauge, most_calls(session)));
    if (pools->count == 1 && !(analysis->no_device = strdup(pools->no_device)))
        return tare_fail_memory();
    TARE_TRY(tare_stage_tree_new(&analysis->root, pools->count));

    TARE_TRY(tare_memory_call_hook(session, session->options.sync, "sync"));
    TARE_TRY(tare_memory_call_hook(session, session->options.collect, "collect"));
    TARE_TRY(tare_pools_settle(pools));
    for (size_t i = 0; i < pools->count; i++) {
        tare_pool_usage *usage = &analysis->usages[i];
        usage->baseline = pools->each[i].level;
        usage->pool.baseline_bytes = usage->baseline.used_bytes;
        usage->pool.free_bytes = usage->baseline.free_bytes;
    }
    return TARE_OK;
}

static tare_status collect_garbage(tare_memory_session *session)
{
    tare_memory_level before[TARE_COUNT_OF(session->pools.each)];
    size_t count = session->pools.count;

    for (size_t i = 0; i < count; i++)
        before[i] = session->pools.each[i].level;
    TARE_TRY(tare_memory_call_hook(session, session->options.collect, "collect"));
    TARE_TRY(tare_pools_settle(&session->pools));
    for (size_t i = 0; i < count; i++)
        session->analysis->usages[i].pool.garbage_bytes =
            fmax(0, tare_kept_between(&session->pools.each[i].level, &before[i]));
    return TARE_OK;
}

static void note_kept(tare_memory_session *session)
{
    for (size_t i = 0; i < session->pools.count; i++) {
        tare_pool_usage *usage = &session->analysis->usages[i];
        usage->kept_bytes[usage->pool.calls++] =
            tare_kept_between(&usage->baseline, &session->pools.each[i].level);
    }
}

static tare_status call_once(tare_memory_session *session, tare_callback *body)
{
    session->call++;
    TARE_TRY(tare_stages_run_call(session, body));
    TARE_TRY(tare_pools_settle(&session->pools));
    if (session->options.collect)
        TARE_TRY(collect_garbage(session));
    tare_stages_leave(session);
    note_kept(session);
    return TARE_OK;
}

/* A leak is followed as far as the limits allow, since it may be a cache that fills slowly. */
static bool has_seen_enough(tare_memory_session *session)
{
    bool settled = session->call >= USUAL_CALLS;

    for (size_t i = 0; i < session->pools.count; i++) {
        tare_memory_pool *pool = &session->analysis->usages[i].pool;
        tare_judge_growth(pool);
        if (pool->trend == TARE_MEMORY_LEAK &&
            pool->kept_bytes[pool->calls - 1] - pool->kept_bytes[0] >= ample_growth_bytes)
            return true;
        settled &= pool->trend == TARE_MEMORY_STEADY || pool->trend == TARE_MEMORY_CACHE;
    }
    return settled;
}

/* A pool that another call might exhaust, or NULL. One that keeps nothing has just shown that the
 * call fits. */
static const tare_pool *find_tight_pool(const tare_memory_session *session)
{
    for (size_t i = 0; i < session->pools.count; i++) {
        const tare_stage_usage *call = &session->analysis->root->usages[i];
        const tare_pool *pool = &session->pools.each[i];
        double needed = call->highest_bytes - call->entered.used_bytes;
        if (tare_kept_between(&call->entered, &pool->level) > 0.01 * needed &&
            pool->level.free_bytes < 1.25 * needed)
            return pool;
    }
    return NULL;
}

static tare_status warn_of_failure(tare_memory_session *session)
{
    session->has_failed = true;
    return tare_list_printf(&session->analysis->warnings,
                            "Call %zu failed, so this covers only the calls before it.",
                            session->call);
}

/* Whether a pool leaks, and all have room for the calls that would trace that. */
static bool can_trace_leak(tare_memory_session *session)
{
    bool leaks = false, fits = true;
    if (!session->options.trace_leak || session->call + TARE_TRACED_CALLS > most_calls(session))
        return false;

    for (size_t i = 0; i < session->pools.count; i++) {
        tare_memory_pool *pool = &session->analysis->usages[i].pool;
        const tare_stage_usage *call = &session->analysis->root->usages[i];
        tare_judge_growth(pool);
        leaks |= pool->trend == TARE_MEMORY_LEAK;
        fits &= !(session->pools.each[i].level.free_bytes <
                  2 * TARE_TRACED_CALLS * (call->highest_bytes - call->entered.used_bytes));
    }
    return leaks && fits && !session->has_failed;
}

/* A tracer's own memory would distort the growth, so the verdict from before stands, unless these
 * calls show that it was a cache after all. */
static tare_status explain_leak(tare_memory_session *session, tare_pool_usage *usage)
{
    tare_memory_pool *pool = &usage->pool;
    const double *last = &pool->kept_bytes[pool->calls - 1];

    if (pool->trend == TARE_MEMORY_LEAK &&
        *last - last[-TARE_TRACED_CALLS] < pool->growth_bytes.estimate)
        tare_judge_growth(pool);
    if (pool->trend != TARE_MEMORY_LEAK)
        return TARE_OK;

    const char *place =
        session->options.explain_leak(session->context, pool->name, pool->growth_bytes.estimate);
    if (!place)
        return tare_fail(TARE_ERR_WORKLOAD, "the explain_leak callback failed");
    usage->leak_place = strdup(place);
    return usage->leak_place ? TARE_OK : tare_fail_memory();
}

static tare_status trace_leak(tare_memory_session *session, tare_callback *body)
{
    TARE_TRY(tare_memory_call_hook(session, session->options.trace_leak, "trace_leak"));
    for (size_t i = 0; i < TARE_TRACED_CALLS; i++) {
        session->call++;
        if (body(session->context) != 0)
            return warn_of_failure(session);
        TARE_TRY(tare_memory_call_hook(session, session->options.sync, "sync"));
        TARE_TRY(tare_memory_call_hook(session, session->options.collect, "collect"));
        TARE_TRY(tare_pools_settle(&session->pools));
        note_kept(session);
    }
    for (size_t i = 0; i < session->pools.count; i++)
        TARE_TRY(explain_leak(session, &session->analysis->usages[i]));
    return TARE_OK;
}

static tare_status repeat(tare_memory_session *session, tare_callback *body)
{
    tare_list *warnings = &session->analysis->warnings;
    const tare_clock *clock = session->options.clock;
    int64_t began_ns = tare_clock_read_ns(clock);

    TARE_TRY(call_once(session, body));
    while (session->call < most_calls(session) &&
           (session->options.calls || !has_seen_enough(session))) {
        if (session->call + TARE_TRACED_CALLS == most_calls(session) && can_trace_leak(session))
            break;

        const tare_pool *tight = find_tight_pool(session);
        if (tight)
            return tare_list_printf(warnings, "Call %zu was not made, because %s had only %s left.",
                                    session->call + 1, tight->gauge.name,
                                    tare_format_quantity(tight->level.free_bytes, "B").text);
        if ((double)(tare_clock_read_ns(clock) - began_ns) / 1e9 >= session->options.max_time_s)
            return session->call >= TARE_FEWEST_GROWTH_CALLS
                       ? TARE_OK
                       : tare_list_printf(warnings,
                                          "The time ran out after call %zu, and finding a leak "
                                          "takes %d. Ask for a number of calls, or allow longer.",
                                          session->call, TARE_FEWEST_GROWTH_CALLS);

        tare_status status = call_once(session, body);
        if (status == TARE_ERR_WORKLOAD)
            return warn_of_failure(session);
        TARE_TRY(status);
    }
    return TARE_OK;
}

static tare_status analyze(tare_memory_session *session, tare_callback *body)
{
    tare_memory_analysis *analysis = session->analysis;

    TARE_TRY(prepare(session));
    TARE_TRY(repeat(session, body));
    for (size_t i = 0; i < analysis->pool_count; i++)
        tare_judge_growth(&analysis->usages[i].pool);
    if (can_trace_leak(session))
        TARE_TRY(trace_leak(session, body));
    TARE_TRY(tare_stages_publish(analysis, session->stage_count));
    return tare_memory_advise(analysis);
}

tare_status tare_analyze_memory(tare_memory_analysis **out, tare_callback *body, void *context,
                                const tare_memory_options *options)
{
    tare_memory_session session = {
        .options = TARE_MEMORY_OPTIONS_INIT, .context = context, .process = getpid()};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(body);
    TARE_TRY(accept_options(&session.options, options));
    session.analysis = calloc(1, sizeof *session.analysis);
    if (!session.analysis)
        return tare_fail_memory();

    tare_status status = analyze(&session, body);
    tare_pools_close(&session.pools);
    if (status == TARE_OK)
        *out = session.analysis;
    else
        tare_memory_analysis_free(session.analysis);
    return status;
}
