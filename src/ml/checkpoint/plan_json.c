/* A checkpointing plan for scripts. */
#include "core/json/json_writer.h"
#include "ml/checkpoint/plan.h"

enum {
    MOST_STEPS = 1 << 23
};

static void put_steps(tare_json_writer *writer, const tare_schedule *schedule)
{
    tare_step step;

    tare_json_open_member(writer, "steps", '[');
    for (size_t i = 0; (step = tare_schedule_step_at(schedule, i)).layer; i++) {
        tare_json_open_one_line(writer, '{');
        tare_json_put_text(writer, "op", tare_step_op_name(step.op));
        tare_json_put_count(writer, "layer", step.layer);
        tare_json_close(writer, '}');
    }
    tare_json_close(writer, ']');
}

static void put_schedule(tare_json_writer *writer, const tare_schedule *schedule, bool with_steps)
{
    const tare_schedule_info *info = &schedule->info;

    tare_json_put_text(writer, "policy", info->policy);
    tare_json_put_number(writer, "seconds", info->time_s);
    tare_json_put_number(writer, "recompute_seconds", info->recompute_s);
    tare_json_put_count(writer, "recompute_count", info->recompute_count);
    tare_json_put_count(writer, "peak_bytes", info->peak_bytes);
    if (info->slot_bytes)
        tare_json_put_count(writer, "slot_bytes", info->slot_bytes);
    if (info->layers_per_group > 1)
        tare_json_put_count(writer, "layers_per_group", info->layers_per_group);
    if (with_steps)
        put_steps(writer, schedule);
}

static void put_row(tare_json_writer *writer, const tare_plan_row *row, bool with_steps)
{
    tare_json_put_count(writer, "budget_bytes", row->budget_bytes);
    tare_json_key(writer, "feasible");
    tare_json_verbatim(writer, row->optimal ? "true" : "false");
    if (row->optimal)
        put_schedule(writer, row->optimal, with_steps);
    if (row->usual) {
        tare_json_open_member(writer, "usual", '{');
        put_schedule(writer, row->usual, with_steps);
        tare_json_close(writer, '}');
    }
}

tare_status tare_plan_to_json(char **out, const tare_plan *plan)
{
    tare_json_writer writer = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(plan);

    const tare_plan_row *row = tare_plan_row_at(plan, 0);
    if (!plan->is_curve && row->optimal && row->optimal->info.step_count > MOST_STEPS)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the schedule has %zu steps, and JSON holds at most %d: raise the budget",
                         row->optimal->info.step_count, MOST_STEPS);

    tare_json_open(&writer, '{');
    tare_json_put_count(&writer, "min_budget_bytes", plan->info.min_budget_bytes);
    tare_json_put_count(&writer, "store_all_bytes", plan->info.store_all_bytes);
    tare_json_put_number(&writer, "store_all_seconds", plan->info.store_all_s);
    if (plan->is_curve) {
        tare_json_open_member(&writer, "curve", '[');
        for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
            tare_json_open(&writer, '{');
            put_row(&writer, row, false);
            tare_json_close(&writer, '}');
        }
        tare_json_close(&writer, ']');
    } else {
        put_row(&writer, row, true);
    }
    tare_json_close(&writer, '}');
    tare_buffer_add(&writer.out, "\n");
    return tare_buffer_finish(out, &writer.out);
}
