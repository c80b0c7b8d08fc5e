#include "measure/suite/suite_text.h"

#include <string.h>
#include <tare/units.h>

#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/point.h"
#include "render/grid.h"
#include "render/label.h"

static void add_own_metrics(tare_grid *grid, const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;
    tare_buffer text = {0};

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, metric->name);
        if (def && strcmp(def->group, TARE_OWN_METRICS) == 0)
            tare_buffer_printf(&text, "%s%s %s", text.text ? ", " : "", metric->name,
                               tare_format_quantity(metric->value, def->unit).text);
    }
    tare_grid_take(grid, TARE_PLAIN, &text);
}

static void add_row(tare_grid *grid, const tare_run *run, const tare_point *point)
{
    const tare_metric *time = tare_point_metric(point, "time");
    tare_outcome outcome = tare_point_get_info(point)->status;
    tare_buffer label = {0};

    tare_add_label(&label, point);
    tare_grid_take(grid, TARE_PLAIN, &label);
    if (outcome == TARE_OUTCOME_OK)
        tare_grid_add_quantity(grid, TARE_BOLD, tare_point_value(point, "time"), "s");
    else
        tare_grid_add(grid, outcome == TARE_OUTCOME_FAILED ? TARE_RED : TARE_YELLOW,
                      outcome == TARE_OUTCOME_FAILED ? "failed" : "skipped");
    if (time && !isnan(time->upper))
        tare_grid_printf(grid, TARE_DIM, "± %.1f%%", 100 * (time->upper / time->value - 1));
    else
        tare_grid_add(grid, TARE_DIM, "");
    tare_grid_add_quantity(grid, TARE_PLAIN, tare_point_value(point, "items_per_second"),
                           "items/s");
    tare_grid_add_quantity(grid, TARE_PLAIN, tare_point_value(point, "bytes_per_second"), "B/s");
    add_own_metrics(grid, run, point);
}

static void write_fit(tare_screen *screen, const tare_point *point, const tare_metric *exponent)
{
    const char *complexity = tare_map_get(tare_point_conditions(point), "complexity");
    tare_buffer line = {0};

    tare_add_label_of(&line, tare_point_get_info(point)->name, "function", tare_point_tags(point));
    tare_buffer_printf(
        &line, " takes %s × n^%.2f (%.2f to %.2f)",
        tare_format_quantity(tare_point_value(point, "scaling_coefficient"), "s").text,
        exponent->value, exponent->lower, exponent->upper);
    if (complexity)
        tare_buffer_printf(&line, ": %s",
                           strcmp(complexity, "unknown") == 0 ? "a poor fit" : complexity);
    tare_screen_take_line(screen, TARE_PLAIN, &line);
}

/* What does not fit a row: a scaling fit, or why there is no result. */
static void write_notes(tare_screen *screen, const tare_run *run)
{
    const tare_point *point;
    bool is_first = true;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_metric *exponent = tare_point_metric(point, "scaling_exponent");
        const tare_point_info *info = tare_point_get_info(point);
        tare_buffer label = {0};
        if (!exponent && !info->reason)
            continue;
        tare_buffer_add(&screen->out, is_first ? "\n" : "");
        is_first = false;
        if (exponent) {
            write_fit(screen, point, exponent);
            continue;
        }
        tare_add_label(&label, point);
        tare_buffer_add(&label, ": ");
        tare_screen_take(screen, info->status == TARE_OUTCOME_FAILED ? TARE_RED : TARE_YELLOW,
                         &label);
        tare_screen_add_lines(screen, info->reason, 4);
    }
}

bool tare_write_suite(tare_screen *screen, const tare_run *run)
{
    static const char *const headings[] = {"benchmark", "time", "", "items", "bytes", ""};
    const tare_point *point;
    tare_grid grid = {0};
    if (!tare_run_is(run, "suite"))
        return false;

    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, i > 0 && *headings[i] ? TARE_ALIGN_RIGHT : TARE_ALIGN_LEFT,
                         headings[i]);
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (!tare_point_metric(point, "scaling_exponent"))
            add_row(&grid, run, point);
    }
    tare_grid_write(screen, &grid);
    write_notes(screen, run);
    return true;
}
