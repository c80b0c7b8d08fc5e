#include "core/model/copy.h"

#include <string.h>

#include "core/base/error.h"
#include "core/model/explanation.h"
#include "core/model/kind.h"
#include "core/model/map.h"

tare_status tare_run_add_point_like(tare_point **out, tare_run *run, const tare_point *model)
{
    const tare_point_info *info = tare_point_get_info(model);

    TARE_TRY(tare_run_add_point(out, run, info->name, info->scenario));
    return tare_map_update(tare_point_tags(*out), tare_point_tags(model));
}

static tare_status take_metric(tare_run *run, tare_point *point, const tare_metric_def *def,
                               const tare_metric *metric)
{
    const tare_metric_def *known = tare_run_metric_def(run, metric->name);

    if (known && def && (strcmp(known->unit, def->unit) != 0 || known->direction != def->direction))
        return tare_map_set(tare_point_unavailable(point), metric->name,
                            "another benchmark gives this name another unit or direction");
    if (def && !known)
        TARE_TRY(tare_run_define_metric(run, def));
    return tare_point_set_metric(point, metric);
}

tare_status tare_point_take_results(tare_run *run, tare_point *point, const tare_run *source_run,
                                    const tare_point *source)
{
    const tare_metric *metric;

    for (size_t i = 0; (metric = tare_point_metric_at(source, i)); i++)
        TARE_TRY(take_metric(run, point, tare_run_metric_def(source_run, metric->name), metric));
    for (size_t i = 0; tare_point_warning_at(source, i); i++)
        TARE_TRY(tare_point_add_warning(point, tare_point_warning_at(source, i)));
    TARE_TRY(tare_map_update(tare_point_unavailable(point), tare_point_unavailable(source)));
    return tare_map_update(tare_point_conditions(point), tare_point_conditions(source));
}

tare_status tare_run_copy_point(tare_point **out, tare_run *run, const tare_run *source_run,
                                const tare_point *source)
{
    const tare_point_info *info = tare_point_get_info(source);

    TARE_TRY(tare_run_add_point_like(out, run, source));
    TARE_TRY(tare_point_set_info(*out, info));
    return info->status == TARE_OUTCOME_OK ? tare_point_take_results(run, *out, source_run, source)
                                           : TARE_OK;
}

static tare_status copy_whole_point(tare_run *run, const tare_point *source)
{
    tare_point *point;

    TARE_TRY(tare_run_add_point_like(&point, run, source));
    TARE_TRY(tare_point_set_info(point, tare_point_get_info(source)));
    for (size_t i = 0; tare_point_series_at(source, i); i++)
        TARE_TRY(tare_point_set_series(point, tare_point_series_at(source, i)));
    for (size_t i = 0; tare_point_event_at(source, i); i++)
        TARE_TRY(tare_point_add_event(point, tare_point_event_at(source, i)));
    return tare_point_take_results(run, point, NULL, source);
}

static tare_status copy_run(tare_run *copy, const tare_run *run)
{
    TARE_TRY(tare_run_set_info(copy, tare_run_get_info(run)));
    TARE_TRY(tare_run_set_kind(copy, tare_run_stated_kind(run)));
    if (tare_run_job(run))
        TARE_TRY(tare_run_set_job(copy, tare_run_job(run)));
    TARE_TRY(tare_map_update(tare_run_environment(copy), tare_run_environment(run)));
    TARE_TRY(tare_map_update(tare_run_metadata(copy), tare_run_metadata(run)));
    for (size_t i = 0; tare_run_metric_def_at(run, i); i++)
        TARE_TRY(tare_run_define_metric(copy, tare_run_metric_def_at(run, i)));
    for (size_t i = 0; tare_run_point_at(run, i); i++)
        TARE_TRY(copy_whole_point(copy, tare_run_point_at(run, i)));
    for (size_t i = 0; tare_run_comparison_at(run, i); i++)
        TARE_TRY(tare_run_add_comparison(copy, tare_run_comparison_at(run, i)));
    for (size_t i = 0; tare_run_attribution_at(run, i); i++)
        TARE_TRY(tare_run_add_attribution(copy, tare_run_attribution_at(run, i)));
    for (size_t i = 0; tare_run_explanation_at(run, i); i++)
        TARE_TRY(tare_run_add_explanation(copy, tare_run_explanation_at(run, i)));
    for (size_t i = 0; tare_run_warning_at(run, i); i++)
        TARE_TRY(tare_run_add_warning(copy, tare_run_warning_at(run, i)));
    tare_run_infer_kind(copy);
    return TARE_OK;
}

tare_status tare_run_copy(tare_run **out, const tare_run *run)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);
    TARE_TRY(tare_run_new(out));

    tare_status status = copy_run(*out, run);
    if (status != TARE_OK) {
        tare_run_free(*out);
        *out = NULL;
    }
    return status;
}
