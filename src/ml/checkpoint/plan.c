#include "ml/checkpoint/plan.h"

#include <stdlib.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/model/builtins.h"

enum {
    CURVE_POINTS = 200
};

typedef struct owned_row {
    tare_plan_row row;
    tare_schedule *optimal, *usual;
} owned_row;

static void free_row(void *item)
{
    owned_row *row = item;

    tare_schedule_free(row->optimal);
    tare_schedule_free(row->usual);
    free(row);
}

/* `budget_bytes` is NULL for the peak of the policy. */
static tare_status add_row(tare_plan *plan, const uint64_t *budget_bytes,
                           const tare_plan_options *options)
{
    tare_schedule_options planning = {sizeof planning, options->slots};
    owned_row *added = calloc(1, sizeof *added);

    TARE_TRY(tare_list_push(&plan->rows, added, free_row));
    TARE_TRY(budget_bytes && !options->policy
                 ? tare_schedule_best_usual(&added->usual, plan->chain, *budget_bytes)
                 : tare_schedule_from_policy(&added->usual, plan->chain, options->policy));

    uint64_t budget = budget_bytes ? *budget_bytes : added->usual->info.peak_bytes;
    if (budget >= plan->info.min_budget_bytes)
        TARE_TRY(tare_schedule_optimal(&added->optimal, plan->chain, budget, &planning));
    added->row = (tare_plan_row){budget, added->optimal, added->usual};
    return TARE_OK;
}

/* Time rises steeply near the least budget, so the small shares are closer together. */
static tare_status add_curve(tare_plan *plan, const tare_plan_options *options)
{
    static const uint64_t percents[] = {1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100};
    uint64_t previous = plan->info.min_budget_bytes;

    plan->is_curve = true;
    TARE_TRY(add_row(plan, &previous, options));
    for (size_t i = 0; i < TARE_COUNT_OF(percents); i++) {
        uint64_t budget = plan->info.store_all_bytes * percents[i] / 100;
        if (budget <= previous)
            continue;
        TARE_TRY(add_row(plan, &budget, options));
        previous = budget;
    }
    return TARE_OK;
}

static tare_status add_rows(tare_plan *plan, const tare_plan_options *options)
{
    tare_plan_options chosen = TARE_PLAN_OPTIONS_INIT;
    uint64_t budget;

    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_chain_get_info(&plan->info, plan->chain));
    plan->has_policy = chosen.policy;
    if (!chosen.budget)
        return chosen.policy ? add_row(plan, NULL, &chosen) : add_curve(plan, &chosen);
    TARE_TRY(tare_chain_parse_budget(&budget, plan->chain, chosen.budget));
    return add_row(plan, &budget, &chosen);
}

tare_status tare_plan_new(tare_plan **out, const tare_chain *chain,
                          const tare_plan_options *options)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_chain_check(chain));

    tare_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return tare_fail_memory();
    *plan = (tare_plan){.chain = chain, .info = TARE_CHAIN_INFO_INIT};

    tare_status status = add_rows(plan, options);
    if (status == TARE_OK)
        *out = plan;
    else
        tare_plan_free(plan);
    return status;
}

void tare_plan_free(tare_plan *plan)
{
    if (plan)
        tare_list_clear(&plan->rows, free_row);
    free(plan);
}

const tare_plan_row *tare_plan_row_at(const tare_plan *plan, size_t index)
{
    return plan ? tare_list_at(&plan->rows, index) : NULL;
}

static tare_status add_memory_series(tare_point *point, const tare_schedule *schedule)
{
    double times[CURVE_POINTS], bytes[CURVE_POINTS];

    tare_schedule_memory_curve(bytes, CURVE_POINTS, schedule);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        times[i] = schedule->info.time_s * (double)i / CURVE_POINTS;
    return tare_point_set_series(point, &(tare_series){sizeof(tare_series), "activation_bytes", "B",
                                                       times, bytes, CURVE_POINTS});
}

static tare_status add_point(tare_run *run, const char *name, const tare_plan *plan,
                             uint64_t budget_bytes, const tare_schedule *schedule)
{
    const tare_schedule_info *info = &schedule->info;
    tare_point *point;
    char budget[32];

    tare_format(budget, sizeof budget, "%llu", (unsigned long long)budget_bytes);
    TARE_TRY(tare_run_add_point(&point, run, name, "checkpoint"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "policy", info->policy));
    TARE_TRY(tare_map_set(tare_point_tags(point), "budget", budget));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "clock", "predicted from the chain"));
    TARE_TRY(tare_record_value(run, point, "time", info->time_s, NULL));
    TARE_TRY(tare_record_value(run, point, "recompute_time", info->recompute_s, NULL));
    TARE_TRY(
        tare_record_value(run, point, "peak_activation_bytes", (double)info->peak_bytes, NULL));
    TARE_TRY(tare_record_value(run, point, "memory_saved_bytes",
                               (double)plan->info.store_all_bytes - (double)info->peak_bytes,
                               NULL));
    TARE_TRY(tare_record_value(run, point, "budget_bytes", (double)budget_bytes, NULL));
    return plan->is_curve ? TARE_OK : add_memory_series(point, schedule);
}

tare_status tare_run_add_plan(tare_run *run, const char *name, const tare_plan *plan)
{
    const tare_plan_row *row;
    TARE_REQUIRE(run);
    TARE_REQUIRE(plan);

    TARE_TRY(tare_run_record_environment(run));
    for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
        if (row->optimal)
            TARE_TRY(add_point(run, name, plan, row->budget_bytes, row->optimal));
        if (row->usual)
            TARE_TRY(add_point(run, name, plan, row->budget_bytes, row->usual));
    }
    return TARE_OK;
}
