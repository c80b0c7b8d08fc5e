#include <tare/run.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "core/base/pattern.h"
#include "core/base/random.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "core/model/schema.h"
#include "core/model/timestamp.h"

struct tare_run {
    tare_run_info *info;
    tare_job *job;
    char *stated_kind;
    const char *inferred_kind;
    tare_map environment, metadata;
    tare_table metric_defs;
    tare_list points, comparisons, attributions, explanations, warnings;
};

tare_status tare_run_new(tare_run **out)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();

    char id[13];
    tare_format(id, sizeof id, "%012" PRIx64, tare_random_seed() >> 16);
    tare_timestamp now = tare_timestamp_now();
    tare_run_info info = {.size = sizeof info, .id = id, .timestamp = now.text};
    tare_status status = tare_run_set_info(*out, &info);
    if (status == TARE_OK)
        status = tare_run_set_kind(*out, "results");
    if (status != TARE_OK) {
        tare_run_free(*out);
        *out = NULL;
    }
    return status;
}

static void free_comparison(void *comparison)
{
    tare_map *tags = (tare_map *)((tare_comparison *)comparison)->tags;

    if (tags)
        tare_map_clear(tags);
    free(tags);
    free(comparison);
}

void tare_run_free(tare_run *run)
{
    if (!run)
        return;
    free(run->info);
    free(run->job);
    free(run->stated_kind);
    tare_map_clear(&run->environment);
    tare_map_clear(&run->metadata);
    tare_table_clear(&run->metric_defs, free);
    tare_list_clear(&run->points, tare_point_free);
    tare_list_clear(&run->comparisons, free_comparison);
    tare_list_clear(&run->attributions, free);
    tare_list_clear(&run->explanations, free);
    tare_list_clear(&run->warnings, free);
    free(run);
}

const tare_run_info *tare_run_get_info(const tare_run *run)
{
    return run ? run->info : NULL;
}

tare_status tare_run_set_info(tare_run *run, const tare_run_info *info)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(info);
    if (info->id && !*info->id)
        return tare_fail(TARE_ERR_ARGUMENT, "the run's id is empty");
    if (info->timestamp && !tare_timestamp_is_valid(info->timestamp))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the timestamp '%.60s' is not of the form 2026-03-01T09:00:00+00:00",
                         info->timestamp);

    tare_run_info *replaced = run->info;
    TARE_TRY(tare_record_copy(&run->info, &tare_run_info_schema, info));
    free(replaced);
    return TARE_OK;
}

const char *tare_run_stated_kind(const tare_run *run)
{
    return run->stated_kind;
}

const char *tare_run_kind(const tare_run *run)
{
    return run->stated_kind ? run->stated_kind : run->inferred_kind;
}

bool tare_run_is(const tare_run *run, const char *kind)
{
    return run && strcmp(tare_run_kind(run), kind) == 0;
}

tare_status tare_run_set_kind(tare_run *run, const char *kind)
{
    char *copy = kind ? strdup(kind) : NULL;
    if (kind && !copy)
        return tare_fail_memory();

    free(run->stated_kind);
    run->stated_kind = copy;
    run->inferred_kind = "results";
    return TARE_OK;
}

/* Users write metadata too, so a kind also needs the Points that its producer makes. */
void tare_run_infer_kind(tare_run *run)
{
    static const struct {
        const char *kind, *keys[3], *scenarios[2];
        bool may_compare;
    } shapes[] = {
        {"check", {"current_id", "baseline_id"}, {NULL}, true},
        {"suite_comparison", {"suite", "baseline_suite", "threshold"}, {"function"}, true},
        {"suite", {"suite"}, {"function", "scaling"}},
        {"job", {"merged_ranks"}, {"*"}},
        {"quantization", {"note/time"}, {"quant"}},
        {"machine", {"cpu/precision", "cpu/precision_basis"}, {"*"}, true}};

    for (size_t i = 0; !run->stated_kind && i < TARE_COUNT_OF(shapes); i++) {
        const char *const *keys = shapes[i].keys, *const *scenarios = shapes[i].scenarios;
        bool fits = shapes[i].may_compare || run->comparisons.count == 0;
        for (size_t k = 0; k < 3 && keys[k]; k++)
            fits &= tare_map_get(&run->metadata, keys[k]) != NULL;
        for (size_t k = 0; fits && k < run->points.count; k++) {
            const char *scenario = tare_point_get_info(run->points.items[k])->scenario;
            fits = (scenarios[0] && tare_pattern_matches(scenarios[0], scenario)) ||
                   (scenarios[1] && tare_pattern_matches(scenarios[1], scenario));
        }
        if (fits) {
            run->inferred_kind = shapes[i].kind;
            return;
        }
    }
}

tare_map *tare_run_environment(const tare_run *run)
{
    return run ? (tare_map *)&run->environment : NULL;
}

tare_map *tare_run_metadata(const tare_run *run)
{
    return run ? (tare_map *)&run->metadata : NULL;
}

const tare_job *tare_run_job(const tare_run *run)
{
    return run ? run->job : NULL;
}

tare_status tare_run_set_job(tare_run *run, const tare_job *job)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(job);
    if (job->rank >= job->rank_count)
        return tare_fail(TARE_ERR_ARGUMENT, "a job of size %zu has no rank %zu", job->rank_count,
                         job->rank);

    tare_job *replaced = run->job;
    TARE_TRY(tare_record_copy(&run->job, &tare_job_schema, job));
    free(replaced);
    return TARE_OK;
}

tare_status tare_run_define_metric(tare_run *run, const tare_metric_def *def)
{
    tare_metric_def *copy;
    TARE_REQUIRE(run);
    TARE_TRY(tare_record_copy(&copy, &tare_metric_def_schema, def));

    if (!copy->group)
        copy->group = "";
    if (!copy->description)
        copy->description = "";
    return tare_table_put(&run->metric_defs, copy->name, copy, free);
}

const tare_metric_def *tare_run_metric_def(const tare_run *run, const char *name)
{
    return run && name ? tare_table_get(&run->metric_defs, name) : NULL;
}

const tare_metric_def *tare_run_metric_def_at(const tare_run *run, size_t index)
{
    return run ? tare_table_at(&run->metric_defs, index) : NULL;
}

tare_status tare_run_add_point(tare_point **out, tare_run *run, const char *name,
                               const char *scenario)
{
    tare_point *point;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);
    TARE_TRY(tare_point_new(&point, name, scenario));
    TARE_TRY(tare_list_push(&run->points, point, tare_point_free));
    *out = point;
    return TARE_OK;
}

size_t tare_run_point_count(const tare_run *run)
{
    return run ? run->points.count : 0;
}

tare_point *tare_run_point_at(const tare_run *run, size_t index)
{
    return run ? tare_list_at(&run->points, index) : NULL;
}

tare_status tare_run_add_warning(tare_run *run, const char *text)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(text);
    return tare_list_push(&run->warnings, strdup(text), free);
}

const char *tare_run_warning_at(const tare_run *run, size_t index)
{
    return run ? tare_list_at(&run->warnings, index) : NULL;
}

tare_status tare_run_add_comparison(tare_run *run, const tare_comparison *comparison)
{
    tare_comparison *copy;
    TARE_REQUIRE(run);
    TARE_TRY(tare_record_copy(&copy, &tare_comparison_schema, comparison));

    tare_map *tags = calloc(1, sizeof *tags);
    tare_status status = tags ? tare_map_update(tags, copy->tags) : tare_fail_memory();
    copy->tags = tags;
    if (status == TARE_OK)
        return tare_list_push(&run->comparisons, copy, free_comparison);
    free_comparison(copy);
    return status;
}

const tare_comparison *tare_run_comparison_at(const tare_run *run, size_t index)
{
    return run ? tare_list_at(&run->comparisons, index) : NULL;
}

tare_status tare_run_add_attribution(tare_run *run, const tare_attribution *attribution)
{
    void *copy;
    TARE_TRY(tare_record_copy(&copy, &tare_attribution_schema, attribution));
    return tare_list_push(&run->attributions, copy, free);
}

const tare_attribution *tare_run_attribution_at(const tare_run *run, size_t index)
{
    return run ? tare_list_at(&run->attributions, index) : NULL;
}

tare_status tare_run_add_explanation(tare_run *run, const tare_explanation *explanation)
{
    void *copy;
    TARE_TRY(tare_record_copy(&copy, &tare_explanation_schema, explanation));
    return tare_list_push(&run->explanations, copy, free);
}

const tare_explanation *tare_run_explanation_at(const tare_run *run, size_t index)
{
    return run ? tare_list_at(&run->explanations, index) : NULL;
}

tare_gate tare_run_gate(const tare_run *run)
{
    tare_gate worst = TARE_GATE_NONE;
    const tare_comparison *comparison;

    for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++) {
        if (comparison->gate > worst)
            worst = comparison->gate;
    }
    return worst;
}
