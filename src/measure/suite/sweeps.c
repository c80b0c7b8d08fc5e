#include "measure/suite/sweeps.h"

#include <tare/rank.h>

#include "core/base/error.h"
#include "core/model/builtins.h"
#include "core/model/map.h"

static tare_status add_fit(tare_run *run, const tare_curve *curve)
{
    const tare_scaling_law *law = &curve->law;
    tare_interval exponent = {law->exponent, law->lower, law->upper, 0.95};
    tare_point *point;

    TARE_TRY(tare_run_add_point(&point, run, curve->benchmark->name, "scaling"));
    TARE_TRY(tare_map_update(tare_point_tags(point), curve->benchmark->tags));
    TARE_TRY(tare_map_set(tare_point_tags(point), curve->size_tag, "n"));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "complexity", law->complexity));
    TARE_TRY(tare_record_interval(run, point, "scaling_exponent", exponent, law->used, NULL));
    TARE_TRY(tare_record_value(run, point, "scaling_coefficient", law->coefficient, NULL));
    return tare_record_value(run, point, "scaling_r_squared", law->r_squared, NULL);
}

tare_status tare_fit_sweeps(tare_run *run)
{
    tare_criterion time = TARE_CRITERION_INIT("time");
    tare_rank_options options = {
        .size = sizeof options, .criteria = &time, .criterion_count = 1, .scaling = true};
    tare_standings *standings;
    const tare_curve *curve;

    tare_status status = tare_rank(&standings, (const tare_run *[]){run}, 1, &options);
    if (status != TARE_OK)
        return status == TARE_ERR_MEMORY ? status : TARE_OK; /* it has no sweep */
    for (size_t i = 0; status == TARE_OK && (curve = tare_standings_curve_at(standings, i)); i++) {
        if (curve->size_tag && curve->greatest_size >= TARE_LEAST_SWEEP_SPAN * curve->least_size)
            status = add_fit(run, curve);
    }
    tare_standings_free(standings);
    return status;
}
