/* A Run as a Markdown table. */
#include <tare/export.h>
#include <tare/units.h>

#include "core/base/unit.h"
#include "core/model/schema.h"
#include "render/grid.h"
#include "render/label.h"

static void write_source(tare_screen *screen, const tare_run_info *info)
{
    tare_buffer line = {0};

    tare_add_run_label(&line, info);
    tare_screen_take(screen, TARE_PLAIN, &line);
    tare_buffer_add(&screen->out, "\n\n");
}

static void add_label(tare_grid *grid, const tare_point *point)
{
    tare_buffer label = {0};

    tare_add_label(&label, point);
    tare_grid_take(grid, TARE_PLAIN, &label);
}

static void add_metric(tare_grid *grid, const tare_run *run, const tare_point *point,
                       const tare_metric *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, metric->name);
    tare_unit unit = tare_unit_of(def ? def->unit : "");
    size_t n = metric->n ? metric->n : metric->sample_count;

    add_label(grid, point);
    tare_grid_add(grid, TARE_PLAIN, metric->name);
    tare_grid_add(grid, TARE_PLAIN,
                  tare_format_quantity(metric->value * unit.factor, unit.base).text);
    if (isnan(metric->lower) || isnan(metric->upper))
        tare_grid_add(grid, TARE_PLAIN, "");
    else
        tare_grid_printf(grid, TARE_PLAIN, "%s to %s",
                         tare_format_quantity(metric->lower * unit.factor, unit.base).text,
                         tare_format_quantity(metric->upper * unit.factor, unit.base).text);
    tare_grid_printf(grid, TARE_PLAIN, "%.0zu", n); /* nothing for 0 */
    tare_grid_add(grid, TARE_PLAIN, "");
}

static void add_absence(tare_grid *grid, const tare_point *point, const char *metric,
                        const char *word, const char *reason)
{
    add_label(grid, point);
    tare_grid_add(grid, TARE_PLAIN, metric);
    tare_grid_add(grid, TARE_PLAIN, word);
    tare_grid_add(grid, TARE_PLAIN, "");
    tare_grid_add(grid, TARE_PLAIN, "");
    tare_grid_add(grid, TARE_PLAIN, reason ? reason : "");
}

static void add_point(tare_grid *grid, const tare_run *run, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_map *unavailable = tare_point_unavailable(point);
    const tare_metric *metric = tare_point_metric_at(point, 0);
    const char *name;

    if (info->status != TARE_OUTCOME_OK) {
        add_absence(grid, point, "", tare_outcome_name(info->status), info->reason);
        return;
    }
    if (!metric && !tare_map_key_at(unavailable, 0))
        add_absence(grid, point, "", "no results", NULL);
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        add_metric(grid, run, point, metric);
    for (size_t i = 0; (name = tare_map_key_at(unavailable, i)); i++)
        add_absence(grid, point, name, "unavailable", tare_map_get(unavailable, name));
}

tare_status tare_run_to_markdown(char **out, const tare_run *run)
{
    tare_screen screen = {.markdown = true};
    tare_grid grid = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);

    write_source(&screen, tare_run_get_info(run));
    if (tare_run_point_count(run) == 0)
        tare_buffer_add(&screen.out, "This run has no results.\n");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Benchmark");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Metric");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Value");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Interval");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Samples");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Note");
    for (size_t i = 0; i < tare_run_point_count(run); i++)
        add_point(&grid, run, tare_run_point_at(run, i));
    tare_grid_write(&screen, &grid);
    for (size_t i = 0; tare_run_warning_at(run, i); i++) {
        tare_buffer_add(&screen.out, "\nWarning: ");
        tare_screen_add(&screen, TARE_PLAIN, tare_run_warning_at(run, i));
        tare_buffer_add(&screen.out, "\n");
    }
    return tare_buffer_finish(out, &screen.out);
}
