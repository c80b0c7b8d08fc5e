#include "core/model/copy.h"

#include <string.h>

#include "core/base/error.h"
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
