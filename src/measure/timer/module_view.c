/* Where a model's time goes, as a tree of its modules. */
#include <stdlib.h>
#include <string.h>

#include "measure/timer/module_rows.h"
#include "render/view.h"

enum {
    WIDEST_LABEL = 44,
    MOST_LEVELS = 100,
    MOST_TYPES = 4
};

static bool is_module(const tare_point *point)
{
    return tare_point_is_in(point, "modules");
}

/* Forward and backward together. What was not measured adds nothing. */
static double own_seconds(const tare_module_row *row)
{
    return fmax(0, row->sums[TARE_MODULE_SELF_FORWARD]) +
           fmax(0, row->sums[TARE_MODULE_SELF_BACKWARD]);
}

/* A folded layer and its own children have their path from the list: "layers.*.mlp". */
static void add_label(tare_buffer *out, const tare_module_row *row)
{
    const tare_module_row *layer = row->is_folded                          ? row
                                   : row->parent && row->parent->is_folded ? row->parent
                                                                           : NULL;

    tare_buffer_printf(out, "%*s", 2 * (int)row->depth, "");
    if (layer && layer->parent && layer->depth > 1)
        tare_buffer_printf(out, "%s.", layer->parent->is_folded ? "*" : layer->parent->name);
    tare_buffer_add(out, !layer ? "" : layer == row ? "*" : "*.");
    tare_buffer_add(out, layer == row ? "" : row->name);
    if (row->modules > 1)
        tare_buffer_printf(out, " ×%zu", row->modules);
    /* The name says more than the type, if there is no room for both. */
    if (*row->type && (row->depth > 0 || strcmp(row->name, row->type) != 0) && out->text &&
        tare_text_width(out->text) + strlen(" ()") + tare_text_width(row->type) <= WIDEST_LABEL)
        tare_buffer_printf(out, " (%s)", row->type);
}

static void add_row(tare_doc *doc, const tare_module_row *row, double total_s, double peak_flops)
{
    double share =
        (fmax(0, row->sums[TARE_MODULE_FORWARD]) + fmax(0, row->sums[TARE_MODULE_BACKWARD])) /
        total_s;
    double flops = row->sums[TARE_MODULE_FLOPS] > 0 ? row->sums[TARE_MODULE_FLOPS] : NAN,
           of_peak = flops / row->sums[TARE_MODULE_FORWARD] / peak_flops;
    tare_buffer label = {0};

    add_label(&label, row);
    if (label.text)
        tare_add_shortened(&doc->text, label.text, WIDEST_LABEL);
    doc->out.failed |= label.failed;
    tare_buffer_clear(&label);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_quantity(doc, TARE_PLAIN, fmax(0, row->sums[TARE_MODULE_CALLS]), "");
    for (size_t i = TARE_MODULE_FORWARD; i < TARE_MODULE_FLOPS; i++) {
        if (row->sums[i] > 0)
            tare_doc_quantity(doc, TARE_PLAIN, row->sums[i], i < TARE_MODULE_SAVED ? "s" : "B");
        else
            tare_doc_cell(doc, TARE_PLAIN, "%s", row->sums[i] == 0 ? "0" : "-");
    }
    tare_doc_number(doc, TARE_PLAIN, fmax(0, share), share > 0 ? "%.0f%%" : "-", 100 * share);
    tare_doc_quantity(doc, TARE_PLAIN, flops, "FLOP");
    tare_doc_number(doc, TARE_PLAIN, isfinite(of_peak) ? of_peak : NAN, "%.0f%%", 100 * of_peak);
}

/* Depth first, since a layer that stands alone may lie between those that fold. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the model */
static void add_rows(tare_doc *doc, const tare_table *rows, size_t first, double total_s,
                     double peak_flops)
{
    const tare_module_row *parent = first ? tare_table_at(rows, first - 1) : NULL, *row;

    for (size_t i = first; (row = tare_table_at(rows, i)); i++) {
        if (row->parent != parent ||
            row->depth >= (doc->options.levels ? doc->options.levels : MOST_LEVELS))
            continue;
        add_row(doc, row, total_s, peak_flops);
        if (row->has_children)
            add_rows(doc, rows, i + 1, total_s, peak_flops);
    }
}

static void write_types(tare_doc *doc, const tare_table *seconds_by_type, double total_s)
{
    tare_buffer_add(&doc->text, "Self time by type:");
    for (size_t shown = 0; shown < MOST_TYPES; shown++) {
        const tare_table_entry *most = NULL;
        for (size_t i = 0; i < seconds_by_type->count; i++) {
            const tare_table_entry *each = &seconds_by_type->entries[i];
            most = *(double *)each->item > (most ? *(double *)most->item : 0) ? each : most;
        }
        if (!most)
            break;
        tare_buffer_printf(&doc->text, "%s %s %.0f%%", shown ? "," : "", most->key,
                           100 * *(double *)most->item / total_s);
        *(double *)most->item = 0;
    }
    tare_doc_line(doc, TARE_PLAIN, ".");
}

static void write_hook_cost(tare_doc *doc, const tare_point *model, const tare_metric *step,
                            const tare_metric *hooks)
{
    const tare_map *conditions = tare_point_conditions(model);

    tare_doc_line(doc, TARE_PLAIN,
                  "A step without hooks takes %s on %s, in %s mode. Times are means, n=%zu.",
                  tare_format_quantity(step->value, "s").text, tare_map_text(conditions, "clock"),
                  tare_map_text(conditions, "mode"), step->n);
    /* Hooks cannot save time, so an interval that reaches below 0 only bounds their cost. */
    tare_buffer_add(&doc->text, "The hooks' cost, which the table includes: ");
    if (hooks->lower > 0)
        tare_buffer_printf(&doc->text, "%+.1f%% (95%% interval %+.1f%% to %+.1f%%)",
                           100 * hooks->value / step->value, 100 * hooks->lower / step->value,
                           100 * hooks->upper / step->value);
    else if (hooks->upper > 0 && hooks->upper < step->value)
        tare_buffer_printf(&doc->text, "at most %+.1f%%", 100 * hooks->upper / step->value);
    else
        tare_buffer_add(&doc->text, "lost in the noise");
    tare_doc_line(doc, TARE_PLAIN, ".");
}

static void write_tree(tare_doc *doc, const tare_point *model, const tare_table *rows)
{
    double total_s = 0, peak_flops = tare_point_value(model, "peak_flops");
    const tare_module_row *row;
    tare_table seconds_by_type = {0};

    for (size_t i = 0; (row = tare_table_at(rows, i)); i++) {
        if (!tare_table_get(&seconds_by_type, row->type))
            doc->out.failed |= tare_table_put(&seconds_by_type, row->type,
                                              calloc(1, sizeof(double)), free) != TARE_OK;
        if (!doc->out.failed)
            *(double *)tare_table_get(&seconds_by_type, row->type) += own_seconds(row);
        total_s += own_seconds(row);
    }
    TARE_COLUMNS(doc, {"module"}, {"calls", TARE_NUMBERS}, {"forward", TARE_NUMBERS},
                 {"self", TARE_NUMBERS}, {"backward", TARE_NUMBERS}, {"self", TARE_NUMBERS},
                 {"saved", TARE_NUMBERS}, {"self", TARE_NUMBERS}, {"time", TARE_NUMBERS},
                 {"FLOPs", TARE_NUMBERS}, {"of peak", TARE_NUMBERS});
    add_rows(doc, rows, 0, total_s, peak_flops);
    tare_doc_end_table(doc);
    tare_doc_gap(doc);
    if (tare_point_metric(model, "step_time") && tare_point_metric(model, "hook_time")) {
        write_types(doc, &seconds_by_type, total_s);
        write_hook_cost(doc, model, tare_point_metric(model, "step_time"),
                        tare_point_metric(model, "hook_time"));
    }
    if (peak_flops > 0)
        tare_doc_line(doc, TARE_PLAIN,
                      "FLOPs are the forward pass's. This machine's peak on as many threads is %s.",
                      tare_format_quantity(peak_flops, "FLOP/s").text);
    tare_table_clear(&seconds_by_type, free);
}

static void write_modules(tare_doc *doc, const tare_content *content)
{
    const tare_point *model = tare_run_point_at(content->run, 0);
    tare_module_rows found;
    if (!model)
        return;

    if (tare_module_rows_of(&found, content->run, !doc->options.everything) == TARE_OK)
        write_tree(doc, model, &found.rows);
    else
        doc->out.failed = true;
    tare_module_rows_clear(&found);
}

const tare_view tare_modules_view = {
    .title = "Modules", .kind = "modules", .write = write_modules, .covers = is_module};
