#include "ml/quant/quant_text.h"

#include <string.h>

#include "core/base/number.h"
#include "core/model/kind.h"
#include "core/model/point.h"
#include "render/grid.h"

static const char *tag_of(const tare_point *point, const char *key)
{
    const char *text = tare_map_get(tare_point_tags(point), key);

    return text ? text : "";
}

static const char *condition_of(const tare_point *point, const char *key)
{
    const char *text = tare_map_get(tare_point_conditions(point), key);

    return text ? text : "";
}

static bool is_recommended(const tare_point *point)
{
    return strcmp(tag_of(point, "scheme"), "recommended") == 0;
}

static void add_percent(tare_grid *grid, const char *style, double share, bool is_error)
{
    if (isnan(share))
        tare_grid_add(grid, style, "");
    else if (is_error && share < 5e-6)
        tare_grid_add(grid, style, "<0.001%");
    else
        tare_grid_printf(grid, style, "%.*f%%",
                         !is_error       ? 0
                         : share < 0.001 ? 3
                         : share < 0.1   ? 2
                                         : 1,
                         100 * share);
}

static void add_row(tare_grid *grid, const tare_point *point)
{
    const tare_metric *speedup = tare_point_metric(point, "speedup");
    bool on_front = tare_point_value(point, "on_pareto_front") == 1, chosen = is_recommended(point);
    const char *style = on_front ? TARE_BOLD : TARE_PLAIN, *layer = tag_of(point, "layer");

    tare_grid_add(grid, style, !chosen ? "" : *layer ? layer : "total");
    tare_grid_add(grid, style, chosen && *layer ? condition_of(point, "shape") : "");
    tare_grid_add(grid, style, chosen ? condition_of(point, "chosen") : tag_of(point, "scheme"));
    tare_grid_add_quantity(grid, style, tare_point_value(point, "time"), "s");
    tare_grid_printf(grid, style, "%.2f×", speedup->value);
    if (speedup->lower < speedup->upper)
        tare_grid_printf(grid, TARE_DIM, "%.2f to %.2f", speedup->lower, speedup->upper);
    else
        tare_grid_add(grid, TARE_DIM, "");
    add_percent(grid, style, tare_point_value(point, "bandwidth_share"), false);
    tare_grid_add_quantity(grid, style, tare_point_value(point, "weight_bytes"), "B");
    add_percent(grid, style, tare_point_value(point, "relative_error"), true);
    add_percent(grid, style, tare_point_value(point, "worst_relative_error"), true);
    tare_grid_add_quantity(grid, style, tare_point_value(point, "projected_time"), "s");
    tare_grid_add_quantity(grid, style, tare_point_value(point, "projected_throughput"), "items/s");
    tare_grid_add(grid, TARE_GREEN, on_front ? "*" : "");
}

static void write_heading(tare_screen *screen, const tare_point *point)
{
    const char *layer = tag_of(point, "layer"), *threads = condition_of(point, "threads");
    tare_buffer text = {0};

    if (is_recommended(point))
        tare_buffer_printf(&text, "The fastest within an error of %g%%",
                           100 * tare_read_double(condition_of(point, "max_error"), NULL));
    else if (*layer)
        tare_buffer_printf(&text, "%s, %s", layer, condition_of(point, "shape"));
    else
        tare_buffer_printf(&text, "%s: batch %s, %s thread%s, %s cache, %s kernels",
                           tare_point_get_info(point)->name, condition_of(point, "batch"), threads,
                           strcmp(threads, "1") == 0 ? "" : "s", condition_of(point, "cache"),
                           condition_of(point, "kernels"));
    tare_screen_take_heading(screen, &text);
}

static bool share_a_table(const tare_point *first, const tare_point *point)
{
    return point &&
           strcmp(tare_point_get_info(first)->name, tare_point_get_info(point)->name) == 0 &&
           is_recommended(first) == is_recommended(point) &&
           (is_recommended(first) || strcmp(tag_of(first, "layer"), tag_of(point, "layer")) == 0);
}

/* Returns the index of the next table's first Point. */
static size_t write_table(tare_screen *screen, const tare_run *run, size_t index)
{
    static const char *const headings[] = {"Layer",    "Shape",        "Scheme",    "Time",
                                           "Speed-up", "95% interval", "Bandwidth", "Size",
                                           "Error",    "Worst",        "Projected", "Throughput",
                                           ""};
    const tare_point *first = tare_run_point_at(run, index);
    tare_grid grid = {0};

    write_heading(screen, first);
    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, i < 3 ? TARE_ALIGN_LEFT : TARE_ALIGN_RIGHT, headings[i]);
    for (; share_a_table(first, tare_run_point_at(run, index)); index++)
        add_row(&grid, tare_run_point_at(run, index));
    tare_grid_write(screen, &grid);
    return index;
}

bool tare_write_quant(tare_screen *screen, const tare_run *run)
{
    const tare_map *metadata = tare_run_metadata(run);
    const tare_point *point;
    const char *key;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (strcmp(tare_point_get_info(point)->scenario, "quant") != 0 ||
            !tare_point_metric(point, "speedup"))
            return false;
    }
    if (!tare_run_point_at(run, 0) || !tare_run_is(run, "quantization"))
        return false;

    for (size_t i = 0; i < tare_run_point_count(run);)
        i = write_table(screen, run, i);
    tare_buffer_add(&screen->out, "\n");
    tare_screen_add(
        screen, TARE_DIM,
        "* The Pareto front: no other scheme is as fast, within noise, and more accurate.");
    tare_buffer_add(&screen->out, "\n");
    tare_screen_add(screen, TARE_DIM,
                    "Bandwidth is the share of the limit that only reading the weights reaches.");
    tare_buffer_add(&screen->out, "\n");
    for (size_t i = 0; (key = tare_map_key_at(metadata, i)); i++) {
        if (strncmp(key, "note/", 5) != 0)
            continue;
        tare_screen_add(screen, TARE_DIM, tare_map_get(metadata, key));
        tare_buffer_add(&screen->out, "\n");
    }
    return true;
}
