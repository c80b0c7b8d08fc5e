/* A batch-size search, for people. */
#include <tare/batch_search.h>

#include "core/base/options.h"
#include "core/base/unit.h"
#include "render/grid.h"

static const char *remark_on(const tare_batch_trial *trial, const tare_batch_choice *choice)
{
    switch (trial->outcome) {
    case TARE_BATCH_OVER_BUDGET:
        return "over the budget";
    case TARE_BATCH_OUT_OF_MEMORY:
        return "out of memory";
    case TARE_BATCH_NOT_RUN:
        return "not run";
    default:
        return trial == choice->best ? "best" : trial == choice->fastest ? "fastest" : "";
    }
}

static void add_trial(tare_grid *grid, const tare_batch_trial *trial,
                      const tare_batch_choice *choice)
{
    const char *style = trial == choice->best ? TARE_GREEN : TARE_PLAIN;
    tare_interval time = trial->time_s;

    tare_grid_printf(grid, style, "%zu", trial->batch_size);
    tare_grid_add_quantity(grid, style, trial->items_per_second.estimate, "items/s");
    if (!isnan(time.upper))
        tare_grid_printf(grid, TARE_DIM, "± %.1f%%", 100 * (time.upper / time.estimate - 1));
    else
        tare_grid_add(grid, TARE_DIM, "");
    tare_grid_add_quantity(grid, style, time.estimate, "s");
    tare_grid_add_quantity(grid, style, trial->peak_bytes, "B");
    tare_grid_add_quantity(grid, TARE_DIM,
                           isnan(trial->peak_bytes) ? rint(trial->predicted_bytes) : NAN, "B");
    tare_grid_add(grid, style, trial->pool);
    tare_grid_add(grid, style, remark_on(trial, choice));
}

static void write_trials(tare_screen *screen, const tare_batch_search *search)
{
    static const char *const headings[] = {"Batch", "Throughput", "", "Time", "Peak", "Predicted"};
    tare_grid grid = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, headings[i]);
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "In");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "");
    for (size_t i = 0; tare_batch_trial_at(search, i); i++)
        add_trial(&grid, tare_batch_trial_at(search, i), tare_batch_search_choice(search));
    tare_grid_write(screen, &grid);
}

static void add_limit(tare_buffer *line, const tare_batch_search *search)
{
    static const char *const limits[] = {
        [TARE_BATCH_PLATEAU] = "Larger sizes had stopped helping.",
        [TARE_BATCH_MEMORY] = "Memory ended the search",
        [TARE_BATCH_MAX_SIZE] = "The search reached the largest size allowed.",
        [TARE_BATCH_TIME] = "The time ran out, so a larger size may be faster.",
        [TARE_BATCH_STOPPED] = "The search was stopped early."};
    tare_batch_limit limit = tare_batch_search_choice(search)->limit;
    const tare_batch_trial *last = NULL;

    tare_buffer_add(line, limits[limit]);
    if (limit != TARE_BATCH_MEMORY)
        return;
    for (size_t i = 0; tare_batch_trial_at(search, i); i++)
        last = tare_batch_trial_at(search, i);
    if (last && !isnan(last->budget_bytes))
        tare_buffer_printf(line, ": the budget on %s is %s", last->pool,
                           TARE_BYTES(last->budget_bytes));
    tare_buffer_add(line, ".");
}

static void write_choice(tare_screen *screen, const tare_batch_search *search)
{
    const tare_batch_choice *choice = tare_batch_search_choice(search);
    tare_buffer line = {0};

    if (!choice->best)
        tare_buffer_add(&line, "No batch size could be measured. ");
    else if (choice->best == choice->fastest)
        tare_buffer_printf(&line, "Use %zu, the fastest. ", choice->best->batch_size);
    else
        tare_buffer_printf(&line, "Use %zu: it is about as fast as %zu, and smaller. ",
                           choice->best->batch_size, choice->fastest->batch_size);
    add_limit(&line, search);
    tare_buffer_add(&screen->out, "\n");
    tare_screen_take_line(screen, TARE_BOLD, &line);
}

tare_status tare_report_batch_search(char **out, const tare_batch_search *search,
                                     const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(search);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color, .markdown = chosen.markdown};
    write_trials(&screen, search);
    write_choice(&screen, search);
    for (size_t i = 0; !chosen.omit_warnings && tare_batch_search_warning_at(search, i); i++)
        tare_screen_add_note(&screen, "warning", tare_batch_search_warning_at(search, i));
    return tare_buffer_finish(out, &screen.out);
}
