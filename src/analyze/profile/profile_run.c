/* A profile's top functions as Points, so that they can be stored and followed. */
#include <string.h>

#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/profile.h"

enum {
    TOP_FUNCTIONS = 20
};

static bool has_namesake(const tare_profile *profile, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(profile->rows[i].function.name, profile->rows[index].function.name) == 0)
            return true;
    }
    return false;
}

/* A function's folder and line change too often to be part of its identity. */
static tare_status add_function(tare_run *run, const tare_profile *profile, size_t index)
{
    const tare_profiled_function *function = &profile->rows[index].function;
    tare_point *point;

    TARE_TRY(tare_run_add_point(&point, run, function->name, "profiled function"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "profile", profile->name));
    if (has_namesake(profile, index))
        TARE_TRY(tare_map_set_number(tare_point_tags(point), "place", (double)index + 1));
    TARE_TRY(tare_record_value(run, point, "self_time", function->self_s, NULL));
    return tare_record_value(run, point, "total_time", function->total_s, NULL);
}

static tare_status add_sampling(tare_run *run, tare_point *point, const tare_profile *profile)
{
    TARE_TRY(tare_record_value(run, point, "cpu_time", profile->cpu_s, NULL));
    TARE_TRY(tare_record_value(run, point, "stack_samples", (double)profile->samples, NULL));
    return tare_record_value(
        run, point, "complete_stacks",
        profile->samples ? (double)profile->complete_stacks / (double)profile->samples : NAN,
        "there were no samples");
}

static tare_status add_diagnosis(tare_run *run, tare_point *point, const tare_profile *profile)
{
    const tare_loop *loop = &profile->loop;

    if (loop->steps > 0 || loop->wall_s > 0)
        TARE_TRY(tare_record_interval(run, point, "step_time", loop->step_s, loop->steps,
                                      "too few steps of a torch.optim optimizer were seen"));
    for (tare_phase phase = 0; loop->wall_s > 0 && phase < TARE_PHASES; phase++)
        TARE_TRY(tare_record_value(run, point, tare_phase_share_metric(phase),
                                   loop->phases_s[phase] / loop->wall_s, NULL));
    return profile->gpu.span_s > 0
               ? tare_record_value(run, point, "gpu_busy_share",
                                   profile->gpu.busy_s / profile->gpu.span_s, NULL)
               : TARE_OK;
}

tare_status tare_run_add_profile(tare_run *run, const tare_profile *profile)
{
    tare_point *point;
    TARE_REQUIRE(run);
    TARE_REQUIRE(profile);

    TARE_TRY(tare_run_record_environment(run));
    if (tare_run_point_count(run) == 0)
        TARE_TRY(tare_run_set_kind(run, "profile"));
    TARE_TRY(tare_run_add_point(&point, run, profile->name, "profile"));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "sampling", profile->source));
    TARE_TRY(tare_record_value(run, point, "time", profile->wall_s, NULL));
    TARE_TRY(profile->events ? tare_record_value(run, point, "total_time",
                                                 tare_weights_sum(&profile->self_s), NULL)
                             : add_sampling(run, point, profile));
    TARE_TRY(add_diagnosis(run, point, profile));
    for (size_t i = 0;
         i < profile->row_count && i < TOP_FUNCTIONS && profile->rows[i].function.self_s > 0; i++)
        TARE_TRY(add_function(run, profile, i));
    for (size_t i = 0; i < profile->warnings.count; i++)
        TARE_TRY(tare_run_add_warning(run, profile->warnings.items[i]));
    return TARE_OK;
}
