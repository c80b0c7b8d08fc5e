#include "analyze/distributed/job_text.h"

#include <tare/units.h>

#include "core/model/kind.h"
#include "core/model/point.h"
#include "render/grid.h"
#include "render/label.h"

bool tare_is_merged_job(const tare_run *run)
{
    return tare_run_is(run, "job");
}

void tare_add_straggler(tare_buffer *out, const tare_point *point)
{
    const tare_metric *time = tare_point_metric(point, "time");
    const char *reason = tare_point_get_info(point)->reason;
    double rank = tare_point_value(point, "straggler_rank"),
           share = tare_point_value(point, "straggler_share");
    tare_quantity excess =
        tare_format_quantity(tare_point_value(point, "straggler_excess_time"), "s");
    if (!reason && (!time || isnan(rank)))
        return;

    tare_add_label(out, point);
    if (reason)
        tare_buffer_printf(out, ": %s.", reason);
    else if (time->sample_count < 2)
        tare_buffer_printf(out,
                           ": rank %.0f took %s more than the others. One step cannot show whether "
                           "it always does.",
                           rank, excess.text);
    else if (tare_point_value(point, "straggler_persists") == 1)
        tare_buffer_printf(out,
                           ": rank %.0f is the straggler, the slowest in %.0f%% of %zu "
                           "steps and %s behind the rest.",
                           rank, 100 * share, time->sample_count, excess.text);
    else
        tare_buffer_printf(out,
                           ": no rank is shown to be a steady straggler. Rank %.0f is the slowest "
                           "most often, in %.0f%% of %zu steps.",
                           rank, 100 * share, time->sample_count);
}

static void add_share(tare_grid *grid, const tare_point *point, const char *name)
{
    double share = tare_point_value(point, name);

    if (isnan(share))
        tare_grid_add(grid, TARE_PLAIN, "");
    else
        tare_grid_printf(grid, TARE_PLAIN, "%.1f%%", 100 * share);
}

static void add_row(tare_grid *grid, const tare_point *point)
{
    tare_buffer label = {0};

    tare_add_label(&label, point);
    tare_grid_take(grid, TARE_PLAIN, &label);
    if (tare_point_metric(point, "time"))
        tare_grid_add_quantity(grid, TARE_BOLD, tare_point_value(point, "time"), "s");
    else
        tare_grid_add(grid, TARE_RED, "incomplete");
    tare_grid_add_quantity(grid, TARE_BOLD, tare_point_value(point, "items_per_second"), "items/s");
    add_share(grid, point, "imbalance");
    add_share(grid, point, "scaling_efficiency");
    tare_grid_add_quantity(grid, TARE_PLAIN,
                           fmax(tare_point_value(point, "peak_memory_bytes"),
                                tare_point_value(point, "peak_rss_bytes")),
                           "B");
}

bool tare_write_job(tare_screen *screen, const tare_run *run)
{
    static const char *const headings[] = {"job",       "step",       "throughput",
                                           "imbalance", "efficiency", "highest peak"};
    const tare_point *point;
    tare_grid grid = {0};
    if (!tare_is_merged_job(run))
        return false;

    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, i > 0 ? TARE_ALIGN_RIGHT : TARE_ALIGN_LEFT, headings[i]);
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++)
        add_row(&grid, point);
    tare_grid_write(screen, &grid);
    tare_buffer_add(&screen->out, "\n");
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        tare_buffer line = {0};
        tare_add_straggler(&line, point);
        tare_screen_take_line(screen, tare_point_get_info(point)->reason ? TARE_RED : TARE_PLAIN,
                              &line);
    }
    return true;
}
