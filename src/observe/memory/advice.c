/* What to change, where a measurement calls for it. */
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/unit.h"
#include "observe/memory/analysis.h"

static const double large_peak_bytes = 1000 << 20, notable_bytes = 16 << 20;
static const double notable_share = 0.3, full_share = 0.9;

static double highest_peak(tare_memory_use first, tare_memory_use later)
{
    return fmax(first.peak_bytes, later.peak_bytes);
}

/* Follows the highest peak inwards, for as long as one stage accounts for half of it. */
static void name_highest_stage(tare_buffer *text, const tare_memory_pool *pool)
{
    double half = highest_peak(pool->first, pool->later) / 2;
    const tare_memory_stage *found = NULL;

    for (size_t i = 0; i < pool->stage_count; i++) {
        const tare_memory_stage *stage = pool->stages[i];
        double peak = highest_peak(stage->first, stage->later);
        if (peak >= half && (!found || peak > highest_peak(found->first, found->later) ||
                             (stage->depth > found->depth && pool->stages[i - 1] == found)))
            found = stage;
    }
    if (found)
        tare_buffer_printf(text, " Stage '%s' takes %s.", found->path,
                           TARE_BYTES(highest_peak(found->first, found->later)));
}

static bool is_inside(const tare_memory_stage *stage, const tare_memory_stage *outer)
{
    size_t length = strlen(outer->path);

    return strncmp(stage->path, outer->path, length) == 0 && stage->path[length] == '/';
}

/* A stage also leaves its output behind, for a later one to free. So one is named only if no
 * other leaves about as much as leaks. */
static void name_leaking_stage(tare_buffer *text, const tare_memory_pool *pool)
{
    const tare_memory_stage *found = NULL;

    for (size_t i = 0; i < pool->stage_count; i++) {
        const tare_memory_stage *stage = pool->stages[i];
        if (!(fabs(stage->later.retained_bytes / pool->growth_bytes.estimate - 1) < 0.25))
            continue;
        if (found && !is_inside(stage, found))
            return;
        found = stage;
    }
    if (found)
        tare_buffer_printf(text, " Stage '%s' leaves %s.", found->path,
                           TARE_BYTES(found->later.retained_bytes));
}

/* Each rule writes its advice and returns the bytes behind it, or NaN if it has none. */
typedef double rule(tare_buffer *text, const tare_memory_pool *pool);

static double advise_on_leak(tare_buffer *text, const tare_memory_pool *pool)
{
    tare_interval growth = pool->growth_bytes;
    if (pool->trend != TARE_MEMORY_LEAK)
        return NAN;

    double room = pool->free_bytes - pool->kept_bytes[pool->calls - 1] - pool->later.peak_bytes;
    tare_buffer_printf(text, "Each call leaks %s ± %s of %s memory, and had not stopped after %zu.",
                       TARE_BYTES(growth.estimate),
                       TARE_BYTES(rint(growth.upper - growth.estimate)), pool->name, pool->calls);
    if (isfinite(room))
        tare_buffer_printf(text, " At that rate it runs out in about %.0f more calls.",
                           fmax(0, room / growth.estimate));
    name_leaking_stage(text, pool);
    const char *place =
        ((const tare_pool_usage *)pool)->leak_place; /* which begins with the pool */
    tare_buffer_add(text,
                    place ? place
                          : " Look for a list or a cache without a bound, or for results that are "
                            "kept with their graph.");
    return growth.estimate;
}

static bool is_near_limit(const tare_memory_pool *pool)
{
    double peak = highest_peak(pool->first, pool->later);

    return peak >= notable_bytes &&
           pool->baseline_bytes + peak > full_share * (pool->baseline_bytes + pool->free_bytes);
}

static double advise_on_limit(tare_buffer *text, const tare_memory_pool *pool)
{
    double peak = highest_peak(pool->first, pool->later);
    if (!is_near_limit(pool))
        return NAN;

    tare_buffer_printf(text, "A call takes %s of the %s that %s has free.", TARE_BYTES(peak),
                       TARE_BYTES(pool->free_bytes), pool->name);
    name_highest_stage(text, pool);
    tare_buffer_add(text, " Use smaller batches, a lower precision or gradient checkpointing.");
    return peak;
}

/* A device is there to be filled, so only the host's peak can be large and yet far from a limit. */
static double advise_on_peak(tare_buffer *text, const tare_memory_pool *pool)
{
    double peak = highest_peak(pool->first, pool->later);
    if (peak <= large_peak_bytes || strcmp(pool->name, "host") != 0 || is_near_limit(pool))
        return NAN;

    tare_buffer_printf(text, "A call takes %s of host memory at its peak.", TARE_BYTES(peak));
    name_highest_stage(text, pool);
    tare_buffer_add(text, " Use smaller batches, or shard the data.");
    return peak;
}

static bool is_notable(double bytes, double peak_bytes)
{
    return bytes >= notable_bytes && bytes > notable_share * peak_bytes;
}

/* With enough calls, what stays is known to be a leak or a harmless cache. */
static double advise_on_retention(tare_buffer *text, const tare_memory_pool *pool)
{
    tare_memory_use last = pool->calls > 1 ? pool->later : pool->first;
    if (pool->trend != TARE_MEMORY_UNKNOWN || !is_notable(last.retained_bytes, last.peak_bytes))
        return NAN;

    tare_buffer_printf(text,
                       "Call %zu left %s of %s memory allocated, from a peak of %s. Free large "
                       "temporaries explicitly. More calls would tell a leak from a cache.",
                       pool->calls, TARE_BYTES(last.retained_bytes), pool->name,
                       TARE_BYTES(last.peak_bytes));
    return last.retained_bytes;
}

static double advise_on_garbage(tare_buffer *text, const tare_memory_pool *pool)
{
    tare_memory_use last = pool->calls > 1 ? pool->later : pool->first;
    if (!is_notable(pool->garbage_bytes, last.peak_bytes))
        return NAN;

    tare_buffer_printf(text,
                       "A call leaves %s of %s memory that only the garbage collector frees, so it "
                       "piles up between collections. Break the reference cycles that hold it.",
                       TARE_BYTES(pool->garbage_bytes), pool->name);
    return pool->garbage_bytes;
}

tare_status tare_suggest(tare_list *suggestions, const char *code, const char *pool, double bytes,
                         tare_buffer *text)
{
    tare_memory_suggestion *added =
        text->failed || !text->text ? NULL : malloc(sizeof *added + text->length + 1);

    if (added)
        *added = (tare_memory_suggestion){code, pool, bytes,
                                          memcpy(added + 1, text->text, text->length + 1)};
    tare_buffer_clear(text);
    return tare_list_push(suggestions, added, free);
}

static tare_status apply(tare_list *suggestions, const char *code, rule *advise,
                         const tare_memory_pool *pool)
{
    tare_buffer text = {0};
    double bytes = advise(&text, pool);

    return isnan(bytes) ? TARE_OK : tare_suggest(suggestions, code, pool->name, bytes, &text);
}

tare_status tare_memory_advise(tare_memory_analysis *analysis)
{
    static const struct {
        const char *code;
        rule *advise;
    } rules[] = {{"leak", advise_on_leak},
                 {"near_limit", advise_on_limit},
                 {"large_peak", advise_on_peak},
                 {"retained", advise_on_retention},
                 {"garbage", advise_on_garbage}};

    for (size_t i = 0; i < analysis->pool_count; i++) {
        const tare_memory_pool *pool = &analysis->usages[i].pool;
        for (size_t j = 0; j < TARE_COUNT_OF(rules); j++)
            TARE_TRY(apply(&analysis->suggestions, rules[j].code, rules[j].advise, pool));
        if (!pool->peaks_are_exact)
            TARE_TRY(tare_list_printf(&analysis->warnings,
                                      "Some peaks of %s are lower bounds, because %s has no "
                                      "high-water mark that can be reset.",
                                      pool->name, pool->source));
    }
    return TARE_OK;
}
