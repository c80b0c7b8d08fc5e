/* A memory analysis, for people. */
#include <tare/memory.h>

#include "core/base/options.h"
#include "core/base/unit.h"
#include "render/grid.h"

static void add_uses(tare_grid *grid, const char *style, tare_memory_use first,
                     tare_memory_use later)
{
    tare_grid_add_quantity(grid, style, first.peak_bytes, "B");
    tare_grid_add_quantity(grid, style, first.retained_bytes, "B");
    tare_grid_add_quantity(grid, style, later.peak_bytes, "B");
    tare_grid_add_quantity(grid, style, later.retained_bytes, "B");
}

static void write_stages(tare_screen *screen, const tare_memory_pool *pool)
{
    static const char *const headings[] = {"First peak", "Retained", "Later peak", "Retained"};
    tare_grid grid = {0};

    tare_grid_column(&grid, TARE_ALIGN_LEFT, "");
    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, headings[i]);
    tare_grid_add(&grid, TARE_PLAIN, "whole call");
    add_uses(&grid, TARE_BOLD, pool->first, pool->later);
    for (size_t i = 0; i < pool->stage_count; i++) {
        const tare_memory_stage *stage = pool->stages[i];
        if (screen->markdown)
            tare_grid_add(&grid, TARE_PLAIN, stage->path);
        else
            tare_grid_printf(&grid, TARE_PLAIN, "%*s%s", 2 * (int)stage->depth, "", stage->name);
        add_uses(&grid, TARE_PLAIN, stage->first, stage->later);
    }
    tare_grid_write(screen, &grid);
}

static void write_trend(tare_screen *screen, const tare_memory_pool *pool)
{
    tare_interval growth = pool->growth_bytes;
    tare_buffer line = {0};

    if (pool->growth_calls == 0)
        tare_buffer_add(&line, "Too few calls to look for a leak.");
    else if (pool->trend == TARE_MEMORY_CACHE)
        tare_buffer_printf(&line, "No leak: it kept %s, and then stopped growing.",
                           TARE_BYTES(pool->kept_bytes[pool->calls - 1]));
    else
        tare_buffer_add(&line, pool->trend == TARE_MEMORY_LEAK     ? "It leaks."
                               : pool->trend == TARE_MEMORY_STEADY ? "No leak."
                                                                   : "No clear trend.");
    if (pool->growth_calls > 0)
        tare_buffer_printf(&line, " Growth per call over the last %zu: %s ± %s.",
                           pool->growth_calls, TARE_BYTES(rint(growth.estimate) + 0.0),
                           TARE_BYTES(rint(growth.upper - growth.estimate)));
    tare_screen_take_line(screen, pool->trend == TARE_MEMORY_LEAK ? TARE_RED : TARE_PLAIN, &line);
}

static void write_pool(tare_screen *screen, const tare_memory_pool *pool)
{
    const char *gap = screen->markdown ? "\n" : "";
    tare_buffer line = {0};

    tare_screen_add(screen, TARE_BOLD, pool->name);
    tare_buffer_printf(&line, ": %zu call%s, from %s in use", pool->calls,
                       pool->calls == 1 ? "" : "s", TARE_BYTES(pool->baseline_bytes));
    if (!isnan(pool->free_bytes))
        tare_buffer_printf(&line, " and %s free", TARE_BYTES(pool->free_bytes));
    tare_screen_take_line(screen, TARE_PLAIN, &line);
    tare_buffer_add(&screen->out, gap);
    write_stages(screen, pool);
    tare_buffer_add(&screen->out, gap);
    write_trend(screen, pool);
}

tare_status tare_report_memory_analysis(char **out, const tare_memory_analysis *analysis,
                                        const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    const tare_memory_suggestion *suggestion;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(analysis);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color, .markdown = chosen.markdown};
    for (size_t i = 0; tare_memory_pool_at(analysis, i); i++) {
        tare_buffer_add(&screen.out, i > 0 ? "\n" : "");
        write_pool(&screen, tare_memory_pool_at(analysis, i));
    }
    for (size_t i = 0; (suggestion = tare_memory_suggestion_at(analysis, i)); i++)
        tare_screen_add_note(&screen, suggestion->code, suggestion->text);
    for (size_t i = 0; !chosen.omit_warnings && tare_memory_warning_at(analysis, i); i++)
        tare_screen_add_note(&screen, "warning", tare_memory_warning_at(analysis, i));
    return tare_buffer_finish(out, &screen.out);
}
