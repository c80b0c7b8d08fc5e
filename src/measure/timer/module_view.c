/* Where a model's time goes, as a tree of its modules. A Point's name is the model's name, then the
 * module's path. The metadata "module_types" has each one's class, in order, between spaces. */
#include <stdlib.h>
#include <string.h>

#include "render/view.h"

enum {
    WIDEST_LABEL = 34,
    MOST_TYPES = 4
};

static bool is_module(const tare_point *point)
{
    return tare_point_is_in(point, "modules");
}

/* Forward and backward together. What was not measured adds nothing. */
static double seconds_in(const tare_point *point, const char *forward, const char *backward)
{
    return fmax(0, tare_point_value(point, forward)) + fmax(0, tare_point_value(point, backward));
}

/* `path` is what follows the model's name. */
static void add_row(tare_doc *doc, const tare_point *point, const char *path, size_t depth,
                    const char *type, double total_s)
{
    static const char *const metrics[] = {"forward_time",  "self_forward_time",
                                          "backward_time", "self_backward_time",
                                          "saved_bytes",   "self_saved_bytes"};
    const char *name = depth > 0 ? strrchr(path, '.') + 1 : tare_point_get_info(point)->name;
    double share = seconds_in(point, "forward_time", "backward_time") / total_s;
    tare_buffer label = {0};

    tare_buffer_printf(&label, "%*s%s", 2 * (int)depth, "", name);
    if (*type && (depth > 0 || strcmp(name, type) != 0))
        tare_buffer_printf(&label, " (%s)", type);
    if (label.text)
        tare_add_fitted(&doc->text, label.text,
                        (size_t)fmin(WIDEST_LABEL, (double)tare_text_width(label.text)));
    doc->out.failed |= label.failed;
    tare_buffer_clear(&label);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_quantity(doc, TARE_PLAIN, fmax(0, tare_point_value(point, "calls")), "");
    for (size_t i = 0; i < TARE_COUNT_OF(metrics); i++) {
        double value = tare_point_value(point, metrics[i]);
        if (value > 0)
            tare_doc_quantity(doc, TARE_PLAIN, value, i < 4 ? "s" : "B");
        else
            tare_doc_cell(doc, TARE_PLAIN, "%s", value == 0 ? "0" : "-");
    }
    tare_doc_number(doc, TARE_PLAIN, fmax(0, share), share > 0 ? "%.0f%%" : "-", 100 * share);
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
    tare_buffer_printf(&doc->text, "The hooks' cost, which the table includes: %+.1f%%",
                       100 * hooks->value / step->value);
    if (!isnan(hooks->lower + hooks->upper))
        tare_buffer_printf(&doc->text, " (95%% interval %+.1f%% to %+.1f%%)",
                           100 * hooks->lower / step->value, 100 * hooks->upper / step->value);
    tare_doc_line(doc, TARE_PLAIN, ".");
}

static void write_tree(tare_doc *doc, const tare_run *run, char *types)
{
    const tare_point *model = tare_run_point_at(run, 0), *point;
    const char *root = tare_point_get_info(model)->name;
    tare_table seconds_by_type = {0};
    double total_s = 0;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++)
        total_s += seconds_in(point, "self_forward_time", "self_backward_time");
    TARE_COLUMNS(doc, {"module"}, {"calls", TARE_NUMBERS}, {"forward", TARE_NUMBERS},
                 {"self", TARE_NUMBERS}, {"backward", TARE_NUMBERS}, {"self", TARE_NUMBERS},
                 {"saved", TARE_NUMBERS}, {"self", TARE_NUMBERS}, {"time", TARE_NUMBERS});
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const char *name = tare_point_get_info(point)->name,
                   *type = types ? strsep(&types, " ") : "";
        const char *path = strncmp(name, root, strlen(root)) == 0 ? name + strlen(root) : "";
        size_t depth = 0;
        for (const char *at = path; *at; at++)
            depth += *at == '.';
        if (!tare_table_get(&seconds_by_type, type))
            doc->out.failed |=
                tare_table_put(&seconds_by_type, type, calloc(1, sizeof(double)), free) != TARE_OK;
        if (!doc->out.failed)
            *(double *)tare_table_get(&seconds_by_type, type) +=
                seconds_in(point, "self_forward_time", "self_backward_time");
        if (is_module(point) && (doc->options.levels == 0 || depth < doc->options.levels))
            add_row(doc, point, path, depth, type, total_s);
    }
    tare_doc_end_table(doc);
    tare_doc_gap(doc);
    if (tare_point_metric(model, "step_time") && tare_point_metric(model, "hook_time")) {
        write_types(doc, &seconds_by_type, total_s);
        write_hook_cost(doc, model, tare_point_metric(model, "step_time"),
                        tare_point_metric(model, "hook_time"));
    }
    tare_table_clear(&seconds_by_type, free);
}

static void write_modules(tare_doc *doc, const tare_content *content)
{
    char *types = strdup(tare_map_text(tare_run_metadata(content->run), "module_types"));

    doc->out.failed |= !types;
    if (tare_run_point_at(content->run, 0))
        write_tree(doc, content->run, types);
    free(types);
}

const tare_view tare_modules_view = {
    .title = "Modules", .kind = "modules", .write = write_modules, .covers = is_module};
