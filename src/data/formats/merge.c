/* Several Runs as repetitions of the same benchmarks. */
#include <stdlib.h>
#include <string.h>
#include <tare/read.h>

#include "core/base/array.h"
#include "core/base/unit.h"
#include "core/json/json_writer.h"
#include "core/model/copy.h"
#include "core/model/digest.h"
#include "core/model/identity.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/point.h"

/* The samples of one metric of one Point. */
typedef struct pooled_metric {
    tare_doubles samples;
    uint32_t *blocks;
    size_t block_capacity;
    const tare_metric *only; /* while a single Run has given any */
} pooled_metric;

typedef struct pooled_point {
    tare_point *point;
    tare_table pools;
} pooled_point;

typedef struct run_merger {
    tare_run *run;
    tare_table points;
} run_merger;

static void free_pool(void *item)
{
    free(((pooled_metric *)item)->samples.values);
    free(((pooled_metric *)item)->blocks);
    free(item);
}

static void free_pooled_point(void *item)
{
    tare_table_clear(&((pooled_point *)item)->pools, free_pool);
    free(item);
}

static tare_status find_point(pooled_point **out, run_merger *state, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    tare_buffer identity = {0};
    char *key;

    tare_add_point_identity(&identity, point);
    TARE_TRY(tare_buffer_finish(&key, &identity));
    tare_status status = TARE_OK;
    if (!tare_table_get(&state->points, key))
        status = tare_table_put(&state->points, key, calloc(1, sizeof **out), free_pooled_point);
    *out = tare_table_get(&state->points, key);
    free(key);
    if (status != TARE_OK || (*out)->point)
        return status;
    TARE_TRY(tare_run_add_point_like(&(*out)->point, state->run, point));
    return tare_point_set_info((*out)->point, info);
}

/* What converts the Run's values to the unit of the first definition. */
static tare_status find_factor(double *factor, run_merger *state, const tare_run *run,
                               const char *name)
{
    const tare_metric_def *own = tare_run_metric_def(run, name);
    const tare_metric_def *first = tare_run_metric_def(state->run, name);

    *factor = own && first ? tare_unit_ratio(own->unit, first->unit) : 1;
    if (own && first && isnan(*factor))
        return tare_fail(TARE_ERR_ARGUMENT, "cannot merge %.60s in '%.20s' with %.60s in '%.20s'",
                         name, first->unit, name, own->unit);
    return own && !first ? tare_run_define_metric(state->run, own) : TARE_OK;
}

static tare_status add_metric(pooled_point *pooled, const tare_metric *metric, double factor,
                              uint32_t block)
{
    const double *values = metric->samples ? metric->samples : &metric->value;
    size_t count = metric->samples ? metric->sample_count : 1;

    if (!tare_table_get(&pooled->pools, metric->name))
        TARE_TRY(tare_table_put(&pooled->pools, metric->name, calloc(1, sizeof(pooled_metric)),
                                free_pool));

    pooled_metric *own = tare_table_get(&pooled->pools, metric->name);
    own->only = own->samples.count == 0 && factor == 1 ? metric : NULL;
    TARE_TRY(
        tare_reserve(&own->blocks, &own->block_capacity, own->samples.count + count, sizeof block));
    for (size_t i = 0; i < count; i++) {
        own->blocks[own->samples.count] = block;
        TARE_TRY(tare_doubles_push(&own->samples, values[i] * factor));
    }
    return TARE_OK;
}

static tare_status add_conditions(tare_point *merged, const tare_point *point)
{
    tare_map *before = tare_point_conditions(merged), *own = tare_point_conditions(point);
    const char *key = tare_map_next_conflict(own, before, &(size_t){0});

    if (key)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "cannot merge the runs of %.100s, whose %.40s is '%.40s' in one and "
                         "'%.40s' in another",
                         tare_point_get_info(point)->name, key, tare_map_get(before, key),
                         tare_map_get(own, key));
    return tare_map_update(before, own);
}

static tare_status add_point(run_merger *state, const tare_run *run, const tare_point *point,
                             uint32_t block)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_metric *metric;
    pooled_point *pooled;

    TARE_TRY(find_point(&pooled, state, point));
    /* One failure fails the whole, and one measurement outweighs any skips. */
    if (info->status != TARE_OUTCOME_SKIPPED &&
        tare_point_get_info(pooled->point)->status != TARE_OUTCOME_FAILED)
        TARE_TRY(tare_point_set_info(pooled->point, info));
    TARE_TRY(add_conditions(pooled->point, point));
    TARE_TRY(tare_map_update(tare_point_unavailable(pooled->point), tare_point_unavailable(point)));
    for (size_t i = 0; tare_point_warning_at(point, i); i++)
        TARE_TRY(tare_point_warn(pooled->point, "In run %.40s: %s", tare_run_get_info(run)->id,
                                 tare_point_warning_at(point, i)));
    for (size_t i = 0; info->status == TARE_OUTCOME_OK && (metric = tare_point_metric_at(point, i));
         i++) {
        double factor;
        TARE_TRY(find_factor(&factor, state, run, metric->name));
        TARE_TRY(add_metric(pooled, metric, factor, block));
    }
    return TARE_OK;
}

static tare_status store_pool(tare_point *point, const char *name, const pooled_metric *own)
{
    if (own->only && !own->only->samples)
        return tare_point_set_metric(point, own->only);
    TARE_TRY(tare_point_set_samples(point, name, own->samples.values, own->samples.count));
    if (!tare_point_metric(point, name)) /* the mean overflowed */
        return TARE_OK;

    tare_metric metric = *tare_point_metric(point, name);
    metric.name = name;
    metric.blocks = own->blocks;
    return tare_point_set_metric(point, &metric);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* The last Run gives the date. A commit or branch stays only if all agree. */
static tare_status describe(tare_run *merged, const tare_run *const *runs, size_t count)
{
    tare_run_info info = *tare_run_get_info(runs[count - 1]);
    tare_digest digest = {0};
    tare_json_writer ids = {0};

    tare_json_open_one_line(&ids, '[');
    for (size_t i = 0; i < count; i++) {
        const tare_run_info *own = tare_run_get_info(runs[i]);
        info.commit = same_text(info.commit, own->commit) ? info.commit : NULL;
        info.branch = same_text(info.branch, own->branch) ? info.branch : NULL;
        tare_digest_add(&digest, own->id, strlen(own->id));
        tare_json_text(&ids, own->id);
    }
    tare_json_close(&ids, ']');

    tare_id id = tare_digest_id(digest);
    tare_status status =
        ids.out.failed ? tare_fail_memory()
                       : tare_map_put_json(tare_run_metadata(merged), "merged_from", ids.out.text);
    tare_buffer_clear(&ids.out);
    info.id = id.text;
    return status == TARE_OK ? tare_run_set_info(merged, &info) : status;
}

static tare_status add_run(run_merger *state, const tare_run *run, uint32_t block)
{
    const char *const facts[] = {"machine", "cpu", "gpu"};
    tare_map *environment = tare_run_environment(state->run);
    bool differs = false;

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++) {
        const char *before = tare_map_get(environment, facts[i]);
        const char *own = tare_map_get(tare_run_environment(run), facts[i]);
        differs |= before && own && strcmp(before, own) != 0;
    }
    if (differs)
        TARE_TRY(tare_run_add_warning(state->run, "The merged runs are from different machines."));
    TARE_TRY(tare_map_update(environment, tare_run_environment(run)));
    TARE_TRY(tare_map_update(tare_run_metadata(state->run), tare_run_metadata(run)));
    for (size_t i = 0; tare_run_warning_at(run, i); i++)
        TARE_TRY(tare_run_add_warning(state->run, tare_run_warning_at(run, i)));
    for (size_t i = 0; i < tare_run_point_count(run); i++)
        TARE_TRY(add_point(state, run, tare_run_point_at(run, i), block));
    return TARE_OK;
}

static tare_status merge(run_merger *state, const tare_run *const *runs, size_t count)
{
    TARE_TRY(tare_run_new(&state->run));
    TARE_REQUIRE(runs[0]);
    /* Merging drops comparisons, so the kinds that consist of them do not carry over. */
    if (!tare_run_comparison_at(runs[0], 0))
        TARE_TRY(tare_run_set_kind(state->run, tare_run_kind(runs[0])));
    for (size_t i = 0; i < count; i++) {
        TARE_REQUIRE(runs[i]);
        TARE_TRY(add_run(state, runs[i], (uint32_t)i));
    }
    for (size_t i = 0; i < state->points.count; i++) {
        const pooled_point *pooled = tare_table_at(&state->points, i);
        bool is_ok = tare_point_get_info(pooled->point)->status == TARE_OUTCOME_OK;
        for (size_t k = 0; is_ok && k < pooled->pools.count; k++)
            TARE_TRY(store_pool(pooled->point, pooled->pools.entries[k].key,
                                pooled->pools.entries[k].item));
    }
    return describe(state->run, runs, count);
}

tare_status tare_run_merge(tare_run **out, const tare_run *const *runs, size_t count)
{
    run_merger state = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    if (count == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "there are no Runs to merge");
    TARE_REQUIRE(runs);

    tare_status status = merge(&state, runs, count);
    tare_table_clear(&state.points, free_pooled_point);
    if (status == TARE_OK)
        *out = state.run;
    else
        tare_run_free(state.run);
    return status;
}
