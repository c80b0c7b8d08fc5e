#include "ml/recompute/plan.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/unit.h"
#include "core/json/json_writer.h"
#include "core/model/builtins.h"
#include "ml/checkpoint/chain.h"

/* Left free if possible, for small tensors that a step makes outside its operators. */
static const double reserve = 0.01;

static tare_status set_budget(tare_recompute_plan *plan)
{
    const tare_recompute_options *options = &plan->options;
    uint64_t bytes;

    if (options->is_total && !options->knows_optimizer)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a total budget needs the size of the optimizer's state");
    if (options->is_total)
        plan->fixed_bytes =
            options->weight_bytes + options->gradient_bytes + options->optimizer_bytes;
    if (!options->budget)
        return TARE_OK;
    TARE_TRY(tare_parse_budget(&bytes, options->budget, plan->fixed_bytes + plan->whole_bytes));
    plan->budget_bytes = bytes > plan->fixed_bytes ? bytes - plan->fixed_bytes : 0;
    return TARE_OK;
}

/* The least peak is found without the times, so that it is the same at the next attempt. */
static tare_status search(tare_recompute_plan *plan, tare_simulation *simulation)
{
    tare_search_result *found = &plan->found;
    uint64_t aim = plan->budget_bytes;

    found->chosen = found->plain;
    TARE_TRY(tare_search_drops(found, simulation, 0));
    plan->least = found->chosen;
    if (aim < plan->least.peak_bytes)
        return TARE_OK;
    if (aim >= found->plain.peak_bytes) {
        found->chosen = found->plain;
        memset(found->drops, 0, plan->graph->tensor_end);
    } else {
        aim = tare_larger(plan->least.peak_bytes, aim - (uint64_t)(reserve * (double)aim));
    }
    return tare_search_drops(found, simulation, aim);
}

static tare_status choose(tare_recompute_plan *plan, tare_simulation *simulation)
{
    const tare_step_graph *graph = plan->graph;
    tare_search_result *found = &plan->found;

    simulation->skips_reserves = true;
    plan->whole_bytes = tare_simulate(simulation, found->drops).peak_bytes;
    simulation->skips_reserves = false;
    simulation->bytes_at_peak = plan->bytes_at_plain_peak;
    found->plain = tare_simulate(simulation, found->drops);
    simulation->bytes_at_peak = NULL;
    TARE_TRY(set_budget(plan));

    TARE_TRY(search(plan, simulation));
    simulation->bytes_at_peak = plan->bytes_at_peak;
    tare_simulate(simulation, found->drops);
    memcpy(plan->repeated, simulation->repeated, graph->call_count);
    /* The framework need not watch an operator that is never repeated. */
    for (size_t i = 1; i < graph->tensor_end; i++)
        found->drops[i] &= plan->repeated[graph->tensors[i].maker] || graph->tensors[i].is_saved;
    plan->plain_seconds = plan->options.backward_seconds;
    for (size_t i = 0; i < graph->call_count; i++)
        plan->plain_seconds += graph->calls[i].seconds;
    return TARE_OK;
}

static tare_status set_up(tare_recompute_plan *plan, const tare_recompute_options *options)
{
    size_t width = plan->graph->tensor_end;
    tare_simulation simulation;

    TARE_TRY(tare_options_copy(&plan->options, sizeof plan->options, options));
    plan->found.drops = calloc(width, sizeof(bool));
    plan->repeated = calloc(plan->graph->call_count + 1, sizeof(bool));
    plan->bytes_at_peak = calloc(2 * width, sizeof(uint64_t));
    if (!plan->found.drops || !plan->repeated || !plan->bytes_at_peak)
        return tare_fail_memory();
    plan->bytes_at_plain_peak = plan->bytes_at_peak + width;

    tare_status status = tare_simulation_open(&simulation, plan->graph);
    if (status == TARE_OK)
        status = choose(plan, &simulation);
    tare_simulation_close(&simulation);
    plan->options.budget = NULL; /* the caller's */
    return status;
}

tare_status tare_recompute_plan_new(tare_recompute_plan **out, const tare_step_graph *graph,
                                    const tare_recompute_options *options)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(graph);

    tare_recompute_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return tare_fail_memory();
    *plan = (tare_recompute_plan){graph, TARE_RECOMPUTE_OPTIONS_INIT};

    tare_status status = set_up(plan, options);
    if (status == TARE_OK)
        *out = plan;
    else
        tare_recompute_plan_free(plan);
    return status;
}

void tare_recompute_plan_free(tare_recompute_plan *plan)
{
    if (!plan)
        return;
    free(plan->found.drops);
    free(plan->repeated);
    free(plan->bytes_at_peak);
    free(plan);
}

bool tare_recompute_plan_drops(const tare_recompute_plan *plan, size_t tensor)
{
    return plan && tensor < plan->graph->tensor_end && plan->found.drops[tensor];
}

uint64_t tare_activation_bytes(const tare_step_graph *graph, const uint64_t *bytes_at_peak)
{
    uint64_t bytes = 0;

    for (size_t i = 1; i < graph->tensor_end; i++)
        bytes += graph->tensors[i].name ? 0 : bytes_at_peak[i];
    return bytes;
}

static int by_peak(const void *a, const void *b)
{
    const tare_step_cost *one = a, *other = b;

    if (one->peak_bytes != other->peak_bytes)
        return one->peak_bytes > other->peak_bytes ? 1 : -1;
    return (one->seconds > other->seconds) - (one->seconds < other->seconds);
}

size_t tare_recompute_curve(tare_step_cost out[TARE_CURVE_ROWS + 3],
                            const tare_recompute_plan *plan)
{
    size_t count = 0;

    memcpy(out + 3, plan->found.curve, sizeof plan->found.curve);
    out[0] = plan->least;
    out[1] = plan->found.chosen;
    out[2] = plan->found.plain;
    qsort(out, TARE_CURVE_ROWS + 3, sizeof *out, by_peak);
    for (size_t i = 0; i < TARE_CURVE_ROWS + 3; i++) {
        uint64_t peak = out[i].peak_bytes, chosen = plan->found.chosen.peak_bytes;
        bool is_beside_choice =
            peak > chosen && peak < chosen + plan->found.plain.peak_bytes / 50 && out[i].repeats;
        if (peak >= plan->least.peak_bytes && !is_beside_choice &&
            (count == 0 || out[i].seconds < out[count - 1].seconds))
            out[count++] = out[i];
    }
    return count;
}

static void put_cost(tare_json_writer *json, tare_step_cost cost)
{
    tare_json_put_count(json, "peak_bytes", cost.peak_bytes);
    tare_json_put_number(json, "recompute_seconds", cost.seconds);
    tare_json_put_count(json, "recompute_count", cost.repeats);
}

tare_status tare_recompute_plan_to_json(char **out, const tare_recompute_plan *plan)
{
    tare_json_writer json = {0};
    tare_step_cost curve[TARE_CURVE_ROWS + 3];
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(plan);

    tare_json_open(&json, '{');
    tare_json_key(&json, "feasible");
    tare_json_verbatim(&json, tare_recompute_plan_fits(plan) ? "true" : "false");
    tare_json_put_count(&json, "budget_bytes", plan->budget_bytes);
    tare_json_put_count(&json, "min_budget_bytes", plan->least.peak_bytes);
    tare_json_put_count(&json, "store_all_bytes", plan->found.plain.peak_bytes);
    tare_json_put_number(&json, "store_all_seconds", plan->plain_seconds);
    put_cost(&json, plan->found.chosen);
    tare_json_put_count(&json, "activation_bytes",
                        tare_activation_bytes(plan->graph, plan->bytes_at_peak));
    tare_json_open_member(&json, "curve", '[');
    for (size_t i = 0, count = tare_recompute_curve(curve, plan); i < count; i++) {
        tare_json_open_one_line(&json, '{');
        put_cost(&json, curve[i]);
        tare_json_close(&json, '}');
    }
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}

static tare_status add_point(tare_run *run, const char *name, const tare_recompute_plan *plan,
                             tare_step_cost cost)
{
    tare_point *point;

    TARE_TRY(tare_run_add_point(&point, run, name, "checkpoint"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "policy", "planned"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "budget",
                          tare_format_exactly((double)cost.peak_bytes).text));
    TARE_TRY(tare_map_set(tare_point_conditions(point), "clock", "predicted from the operators"));
    TARE_TRY(tare_record_value(run, point, "time", plan->plain_seconds + cost.seconds, NULL));
    TARE_TRY(tare_record_value(run, point, "recompute_time", cost.seconds, NULL));
    TARE_TRY(tare_record_value(run, point, "peak_activation_bytes", (double)cost.peak_bytes, NULL));
    return tare_record_value(run, point, "memory_saved_bytes",
                             (double)plan->found.plain.peak_bytes - (double)cost.peak_bytes, NULL);
}

tare_status tare_run_add_recompute_plan(tare_run *run, const char *name,
                                        const tare_recompute_plan *plan)
{
    tare_step_cost curve[TARE_CURVE_ROWS + 3];
    TARE_REQUIRE(run);
    TARE_REQUIRE(plan);

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(add_point(run, name, plan, plan->found.chosen));
    for (size_t i = 0, count = tare_recompute_curve(curve, plan); i < count; i++) {
        if (curve[i].peak_bytes != plan->found.chosen.peak_bytes)
            TARE_TRY(add_point(run, name, plan, curve[i]));
    }
    return TARE_OK;
}
