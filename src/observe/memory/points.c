/* A finished memory analysis: reading it, releasing it, and adding it to a Run. */
#include <stdlib.h>
#include <string.h>

#include "core/model/builtins.h"
#include "observe/memory/analysis.h"

const tare_memory_pool *tare_memory_pool_at(const tare_memory_analysis *analysis, size_t index)
{
    return analysis && index < analysis->pool_count ? &analysis->usages[index].pool : NULL;
}

const tare_memory_suggestion *tare_memory_suggestion_at(const tare_memory_analysis *analysis,
                                                        size_t index)
{
    return analysis ? tare_list_at(&analysis->suggestions, index) : NULL;
}

const char *tare_memory_warning_at(const tare_memory_analysis *analysis, size_t index)
{
    return analysis ? tare_list_at(&analysis->warnings, index) : NULL;
}

void tare_memory_analysis_free(tare_memory_analysis *analysis)
{
    if (!analysis)
        return;

    for (size_t i = 0; i < analysis->pool_count; i++) {
        tare_pool_usage *usage = &analysis->usages[i];
        free((void *)usage->pool.name);
        free((void *)usage->pool.source);
        free((void *)usage->pool.stages);
        free(usage->kept_bytes);
        free(usage->leak_place);
    }
    tare_stage_tree_free(analysis->root);
    tare_list_clear(&analysis->suggestions, free);
    tare_list_clear(&analysis->warnings, free);
    free(analysis->no_device);
    free(analysis);
}

static tare_status add_point(tare_point **out, tare_run *run, const char *name,
                             const tare_memory_pool *pool, const tare_memory_stage *stage)
{
    tare_memory_use first = stage ? stage->first : pool->first;
    tare_memory_use later = stage ? stage->later : pool->later;

    TARE_TRY(tare_run_add_point(out, run, name, "memory"));
    TARE_TRY(tare_map_set(tare_point_tags(*out), "pool", pool->name));
    if (stage)
        TARE_TRY(tare_map_set(tare_point_tags(*out), "stage", stage->path));
    TARE_TRY(tare_map_set(tare_point_conditions(*out), "source", pool->source));
    TARE_TRY(tare_record_value(run, *out, "peak_usage_bytes", first.peak_bytes, NULL));
    TARE_TRY(tare_record_value(run, *out, "retained_bytes", first.retained_bytes, NULL));
    TARE_TRY(tare_record_value(run, *out, "later_peak_usage_bytes", later.peak_bytes, NULL));
    return tare_record_value(run, *out, "later_retained_bytes", later.retained_bytes, NULL);
}

static tare_status add_suggestion(tare_point *point, const tare_memory_suggestion *suggestion)
{
    tare_event event = TARE_EVENT_INIT;

    event.kind = TARE_EVENT_ALERT;
    event.name = suggestion->code;
    event.severity = "warning";
    event.message = suggestion->text;
    event.value = suggestion->bytes;
    TARE_TRY(tare_point_add_event(point, &event));
    return tare_point_add_warning(point, suggestion->text);
}

static tare_status add_pool(tare_point **out, tare_run *run, const char *name,
                            const tare_memory_pool *pool)
{
    tare_point *stage;

    TARE_TRY(add_point(out, run, name, pool, NULL));
    TARE_TRY(tare_record_interval(run, *out, "growth_bytes", pool->growth_bytes, pool->growth_calls,
                                  "too few calls"));
    TARE_TRY(tare_record_value(run, *out, "garbage_bytes", pool->garbage_bytes, NULL));
    TARE_TRY(tare_record_value(run, *out, "baseline_bytes", pool->baseline_bytes, NULL));
    for (size_t i = 0; i < pool->stage_count; i++)
        TARE_TRY(add_point(&stage, run, name, pool, pool->stages[i]));
    return TARE_OK;
}

tare_status tare_run_add_memory_analysis(tare_run *run, const char *name,
                                         const tare_memory_analysis *analysis)
{
    const tare_memory_pool *pool;
    const tare_memory_suggestion *suggestion;
    const char *warning;
    tare_point *point;
    TARE_REQUIRE(run);
    TARE_REQUIRE(analysis);

    TARE_TRY(tare_run_record_environment(run));
    for (size_t i = 0; (pool = tare_memory_pool_at(analysis, i)); i++) {
        TARE_TRY(add_pool(&point, run, name, pool));
        for (size_t j = 0; (suggestion = tare_memory_suggestion_at(analysis, j)); j++) {
            if (suggestion->pool == pool->name)
                TARE_TRY(add_suggestion(point, suggestion));
        }
        for (size_t j = 0; i == 0 && (warning = tare_memory_warning_at(analysis, j)); j++)
            TARE_TRY(tare_point_add_warning(point, warning));
        if (analysis->no_device)
            TARE_TRY(tare_map_set(tare_point_unavailable(point), "gpu_memory_bytes",
                                  analysis->no_device));
    }
    return TARE_OK;
}
