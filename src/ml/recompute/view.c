/* A plan as a few folded lines, why nothing fits, and the trade-off between memory and time. */
#include "render/view.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/table.h"
#include "core/base/unit.h"
#include "ml/recompute/plan.h"

enum {
    MOST_PARTS = 8,
    MOST_HOLDERS = 5,
    BAR_WIDTH = 30
};

/* Modules whose names differ only in numbers. */
typedef struct folded_part {
    const char *name;
    tare_table modules, operators; /* as sets */
    uint64_t bytes;
    double seconds;
} folded_part;

static void free_part(void *item)
{
    folded_part *part = item;

    tare_table_clear(&part->modules, tare_keep);
    tare_table_clear(&part->operators, tare_keep);
    free(part);
}

static tare_status find_part(folded_part **out, tare_table *parts, const char *module)
{
    char name[200];
    size_t length = 0;

    for (const char *at = *module ? module : "the model itself"; *at && length + 1 < sizeof name;) {
        size_t digits = length == 0 || name[length - 1] == '.' ? strspn(at, "0123456789") : 0;
        bool is_number = digits && (!at[digits] || at[digits] == '.');
        name[length++] = (char)(is_number ? '*' : *at);
        at += is_number ? digits : 1;
    }
    name[length] = '\0';
    *out = tare_table_get(parts, name);
    if (!*out) {
        folded_part *added = calloc(1, sizeof *added);
        if (!added)
            return tare_fail_memory();
        added->name = name;
        TARE_TRY(tare_table_put_named(parts, &added->name, added, free_part));
        *out = added;
    }
    return tare_table_put(&(*out)->modules, module, *out, tare_keep);
}

/* Takes the part with the most bytes, and then time, out of further consideration. */
static bool take_largest(folded_part *out, const tare_table *parts)
{
    folded_part *best = NULL, *part;

    for (size_t i = 0; (part = tare_table_at(parts, i)); i++) {
        if (part->name && (!best || part->bytes > best->bytes ||
                           (part->bytes == best->bytes && part->seconds > best->seconds)))
            best = part;
    }
    if (best) {
        *out = *best;
        best->name = NULL;
    }
    return best;
}

static void add_part_name(tare_doc *doc, const folded_part *part)
{
    if (part->modules.count > 1)
        tare_doc_cell(doc, TARE_PLAIN, "%s ×%zu", part->name, part->modules.count);
    else
        tare_doc_cell(doc, TARE_PLAIN, "%s",
                      *part->modules.entries->key ? part->modules.entries->key : part->name);
}

static tare_status gather_repeats(tare_table *parts, const tare_recompute_plan *plan)
{
    const tare_step_graph *graph = plan->graph;
    folded_part *part;

    for (size_t k = 0; k < graph->call_count; k++) {
        const tare_graph_call *call = &graph->calls[k];
        if (!plan->repeated[k])
            continue;
        TARE_TRY(find_part(&part, parts, call->module));
        TARE_TRY(tare_table_put(&part->operators, call->name, part, tare_keep));
        part->seconds += call->seconds;
        for (size_t i = call->first_output; i < call->output_end; i++)
            part->bytes +=
                plan->found.drops[i] && graph->tensors[i].is_saved ? graph->tensors[i].bytes : 0;
    }
    return TARE_OK;
}

static void write_repeats(tare_doc *doc, const tare_table *parts)
{
    size_t shown =
        doc->options.everything || parts->count <= MOST_PARTS + 1 ? parts->count : MOST_PARTS;
    folded_part part, rest = {0};

    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {"Repeated in"}, {"Not held", TARE_NUMBERS}, {"Time", TARE_NUMBERS},
                 {"Operators"});
    for (size_t row = 0; take_largest(&part, parts); row++) {
        if (row >= shown) {
            rest.bytes += part.bytes;
            rest.seconds += part.seconds;
            continue;
        }
        add_part_name(doc, &part);
        tare_doc_quantity(doc, TARE_PLAIN, part.bytes ? (double)part.bytes : NAN, "B");
        tare_doc_quantity(doc, TARE_PLAIN, part.seconds, "s");
        for (size_t i = 0; i < part.operators.count && i < 4; i++)
            tare_buffer_printf(&doc->text, "%s%s", i ? ", " : "", part.operators.entries[i].key);
        tare_doc_cell(doc, TARE_MUTED, "%s", part.operators.count > 4 ? ", …" : "");
    }
    if (shown < parts->count) {
        tare_doc_cell(doc, TARE_MUTED, "%zu other parts", parts->count - shown);
        tare_doc_quantity(doc, TARE_PLAIN, rest.bytes ? (double)rest.bytes : NAN, "B");
        tare_doc_quantity(doc, TARE_PLAIN, rest.seconds, "s");
        tare_doc_cell(doc, TARE_PLAIN, "");
    }
    tare_doc_end_table(doc);
}

static void write_memory(tare_doc *doc, const tare_recompute_plan *plan)
{
    const tare_recompute_options *given = &plan->options;
    const double fixed[] = {(double)given->weight_bytes, (double)given->gradient_bytes,
                            given->knows_optimizer ? (double)given->optimizer_bytes : NAN};
    double sum = fixed[0] + fixed[1] + fmax(fixed[2], 0);
    double plain = (double)plan->found.plain.peak_bytes,
           peak = (double)plan->found.chosen.peak_bytes;
    double all = (double)tare_activation_bytes(plan->graph, plan->bytes_at_plain_peak);
    double held = (double)tare_activation_bytes(plan->graph, plan->bytes_at_peak);
    const struct {
        const char *name;
        double plain, planned;
    } rows[] = {{"weights and buffers", fixed[0], fixed[0]},
                {"gradients of weights", fixed[1], fixed[1]},
                {"optimizer state", fixed[2], fixed[2]},
                {"activations", all, held},
                {"outputs, temporaries and the rest", plain - all, peak - held},
                {"total", sum + plain, sum + peak}};

    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {"At the peak"}, {"Plain", TARE_NUMBERS}, {"Planned", TARE_NUMBERS});
    for (size_t i = 0; i < TARE_COUNT_OF(rows); i++) {
        if (isnan(rows[i].plain))
            continue;
        tare_doc_cell(doc, TARE_PLAIN, "%s", rows[i].name);
        tare_doc_quantity(doc, TARE_PLAIN, rows[i].plain, "B");
        tare_doc_quantity(doc, TARE_PLAIN, rows[i].planned, "B");
    }
    tare_doc_end_table(doc);
    if (!given->knows_optimizer)
        tare_doc_line(doc, TARE_MUTED,
                      "The optimizer state is left out, since no optimizer was given.");
}

static tare_status gather_holders(tare_table *parts, const tare_recompute_plan *plan)
{
    const tare_step_graph *graph = plan->graph;
    uint64_t rest = plan->found.chosen.peak_bytes;
    folded_part *part;

    for (size_t i = 1; i < graph->tensor_end; i++) {
        const tare_graph_tensor *tensor = &graph->tensors[i];
        if (!plan->bytes_at_peak[i])
            continue;
        TARE_TRY(find_part(&part, parts,
                           tensor->name ? tensor->name : graph->calls[tensor->maker].module));
        part->bytes += plan->bytes_at_peak[i];
        rest -= plan->bytes_at_peak[i];
    }
    TARE_TRY(find_part(&part, parts, "gradients on their way, and temporaries"));
    part->bytes = rest;
    if (plan->fixed_bytes) {
        TARE_TRY(find_part(&part, parts, "weights, their gradients and the optimizer state"));
        part->bytes = plan->fixed_bytes;
    }
    return TARE_OK;
}

static void write_refusal(tare_doc *doc, const tare_recompute_plan *plan, const tare_table *parts)
{
    uint64_t least = plan->fixed_bytes + plan->least.peak_bytes;
    folded_part part;

    tare_doc_line(
        doc, TARE_FAILED,
        "Nothing fits in the budget. The smallest that does is %s (%llu bytes), or %.0f%% of the "
        "plain peak.",
        TARE_BYTES((double)least), (unsigned long long)least,
        ceil(100 * (double)least / (double)(plan->fixed_bytes + plan->whole_bytes)));
    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {"Held at that peak by"}, {"Memory", TARE_NUMBERS});
    for (size_t row = 0; row < MOST_HOLDERS && take_largest(&part, parts) && part.bytes; row++) {
        add_part_name(doc, &part);
        tare_doc_quantity(doc, TARE_PLAIN, (double)part.bytes, "B");
    }
    tare_doc_end_table(doc);
}

static double extra_percent(const tare_recompute_plan *plan, tare_step_cost cost)
{
    return plan->plain_seconds > 0 ? 100 * cost.seconds / plan->plain_seconds : 0;
}

static void write_plan(tare_doc *doc, const tare_recompute_plan *plan, const tare_table *parts)
{
    const tare_search_result *found = &plan->found;

    if (found->chosen.repeats == 0) {
        tare_doc_line(
            doc, TARE_BETTER, "Nothing is repeated: the step takes %s, of a budget of %s.",
            TARE_BYTES((double)found->chosen.peak_bytes), TARE_BYTES((double)plan->budget_bytes));
    } else {
        tare_doc_line(doc, TARE_BETTER, "The step takes %s instead of %s, for %.1f%% more time.",
                      TARE_BYTES((double)found->chosen.peak_bytes),
                      TARE_BYTES((double)found->plain.peak_bytes),
                      extra_percent(plan, found->chosen));
        write_repeats(doc, parts);
    }
    write_memory(doc, plan);
    tare_doc_line(doc, TARE_MUTED, "Times are predicted from those of the operators.");
}

tare_status tare_report_recompute_plan(char **out, const tare_recompute_plan *plan,
                                       const tare_report_options *options)
{
    tare_table parts = {0};
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(plan);

    bool fits = tare_recompute_plan_fits(plan);
    tare_status status = fits ? gather_repeats(&parts, plan) : gather_holders(&parts, plan);
    if (status == TARE_OK)
        (fits ? write_plan : write_refusal)(&doc, plan, &parts);
    tare_table_clear(&parts, free_part);
    return status == TARE_OK ? tare_doc_finish(out, &doc) : status;
}

tare_status tare_report_recompute_curve(char **out, const tare_recompute_plan *plan,
                                        const tare_report_options *options)
{
    tare_step_cost curve[TARE_CURVE_ROWS + 3];
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(plan);

    size_t count = tare_recompute_curve(curve, plan);
    TARE_COLUMNS(&doc, {"Peak", TARE_NUMBERS}, {"Share", TARE_NUMBERS},
                 {"Extra time", TARE_NUMBERS}, {""});
    for (size_t i = count; i-- > 0;) {
        double peak = (double)curve[i].peak_bytes, extra = extra_percent(plan, curve[i]);
        bool is_chosen = curve[i].peak_bytes == plan->found.chosen.peak_bytes;
        tare_doc_quantity(&doc, TARE_PLAIN, peak, "B");
        tare_doc_cell(&doc, TARE_PLAIN, "%.0f%%",
                      100 * peak / (double)plan->found.plain.peak_bytes);
        tare_doc_number(&doc, TARE_STRONG, extra, "+%.1f%%", extra);
        if (curve[0].seconds > 0)
            tare_buffer_repeat(&doc.text, "█",
                               (size_t)ceil(BAR_WIDTH * curve[i].seconds / curve[0].seconds));
        tare_doc_cell(&doc, TARE_ACCENT, "%s", is_chosen ? " ← the plan" : "");
    }
    tare_doc_end_table(&doc);
    return tare_doc_finish(out, &doc);
}
