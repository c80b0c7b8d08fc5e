/* A history for people: its latest Runs, its trends and where they changed. */
#include <string.h>
#include <tare/units.h>

#include "analyze/history/history_selection.h"
#include "core/base/number.h"
#include "render/grid.h"
#include "render/label.h"
#include "render/sparkline.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The rows of a table without dates all have the file's time, which says nothing about them. */
static bool is_dated(const tare_history_selection *selection)
{
    return selection->run_count < 2 ||
           strcmp(tare_history_run_at(selection->history, 0)->timestamp,
                  tare_history_run_at(selection->history, selection->run_count - 1)->timestamp) !=
               0;
}

/* To the minute, in the zone that the Run gave. */
static void add_time(tare_grid *grid, const tare_history_selection *selection,
                     const tare_run_info *run)
{
    if (is_dated(selection))
        tare_grid_printf(grid, TARE_PLAIN, "%.10s %.5s", run->timestamp,
                         run->timestamp + strlen("YYYY-MM-DDT"));
    else
        tare_grid_add(grid, TARE_PLAIN, "");
}

static void add_run(tare_grid *grid, const tare_history_selection *selection,
                    const tare_run_info *run)
{
    tare_buffer text = {0};
    const char *name;

    tare_grid_add(grid, TARE_PLAIN, run->id);
    add_time(grid, selection, run);
    tare_add_commit(&text, run->commit);
    tare_grid_take(grid, TARE_PLAIN, &text);
    tare_grid_add(grid, TARE_PLAIN, run->branch ? run->branch : "");
    for (size_t at = 0; (name = tare_selection_next_baseline(selection, run, &at));)
        tare_buffer_printf(&text, "%s%s", text.length ? ", " : "", name);
    tare_grid_take(grid, TARE_CYAN, &text);
}

static void write_runs(tare_screen *screen, const tare_history_selection *selection)
{
    static const char *const headings[] = {"Run", "Time", "Commit", "Branch", "Baseline"};
    size_t count = selection->run_count - selection->first_run,
           listed = selection->view.listed_runs;
    tare_buffer heading = {0};
    tare_grid grid = {0};

    listed = listed < count ? listed : count;
    if (listed < count)
        tare_buffer_printf(&heading, "The latest %zu of ", listed);
    tare_buffer_printf(&heading, "%zu run%s", count, plural(count));
    tare_screen_take_heading(screen, &heading);
    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, TARE_ALIGN_LEFT, headings[i]);
    for (size_t i = selection->run_count - listed; i < selection->run_count; i++)
        add_run(&grid, selection, tare_history_run_at(selection->history, i));
    tare_grid_write(screen, &grid);
}

static void add_identity_columns(tare_grid *grid)
{
    tare_grid_column(grid, TARE_ALIGN_LEFT, "Benchmark");
    tare_grid_column(grid, TARE_ALIGN_LEFT, "Metric");
}

static void add_identity(tare_grid *grid, const tare_trend *trend)
{
    tare_buffer label = {0};

    tare_add_label_of(&label, trend->name, trend->scenario, trend->tags);
    tare_grid_take(grid, TARE_PLAIN, &label);
    tare_grid_add(grid, TARE_PLAIN, strcmp(trend->metric, trend->name) == 0 ? "" : trend->metric);
}

static void add_value(tare_grid *grid, const tare_trend *trend, double value)
{
    tare_grid_add(grid, TARE_PLAIN, tare_format_quantity(value, trend->unit).text);
}

static void add_note(tare_buffer *notes, const char *note)
{
    tare_buffer_printf(notes, "%s%s", notes->length ? ", " : "", note);
}

static void add_count(tare_buffer *notes, size_t count, const char *noun)
{
    if (count == 0)
        return;
    add_note(notes, "");
    tare_buffer_printf(notes, "%zu %s%s", count, noun, plural(count));
}

static void add_notes(tare_grid *grid, const tare_history_selection *selection,
                      const tare_selected_trend *selected)
{
    const tare_changes *changes = selected->changes;
    size_t last = selected->trend.count - 1, outliers = changes->outlier_count;
    bool ends_oddly = outliers && changes->outliers[outliers - 1] == last;
    tare_buffer notes = {0};

    add_count(&notes, changes->count, "change");
    add_count(&notes, outliers, "outlier");
    if (ends_oddly)
        tare_buffer_add(&notes, outliers == 1 ? " (the latest)" : " (the latest too)");
    if (changes->period > 1) {
        add_note(&notes, "");
        tare_buffer_printf(&notes, "repeats every %zu", changes->period);
    }
    if (selected->trend.runs[last] + 1 < selection->run_count)
        add_note(&notes, "not in the latest run");
    tare_grid_take(grid, ends_oddly ? TARE_YELLOW : TARE_PLAIN, &notes);
}

static void write_trends(tare_screen *screen, const tare_history_selection *selection)
{
    tare_buffer text = {0};
    tare_grid grid = {0};

    tare_buffer_add(&text, selection->trends.count ? "Trends" : "No trends");
    tare_screen_take_heading(screen, &text);
    add_identity_columns(&grid);
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Values");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "First");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Trend");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Latest");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Notes");
    for (size_t i = 0; i < selection->trends.count; i++) {
        const tare_selected_trend *selected = selection->trends.items[i];
        const tare_trend *trend = &selected->trend;
        add_identity(&grid, trend);
        tare_grid_printf(&grid, TARE_PLAIN, "%zu", trend->count);
        add_value(&grid, trend, trend->values[0]);
        tare_add_sparkline(&text, trend->values, trend->count, selected->changes);
        tare_grid_take(&grid, TARE_CYAN, &text);
        add_value(&grid, trend, trend->values[trend->count - 1]);
        add_notes(&grid, selection, selected);
    }
    tare_grid_write(screen, &grid);
}

/* A share only where it means something: from a level that is not 0, and without crossing it. */
static void add_size(tare_grid *grid, const tare_trend *trend, const tare_change *change)
{
    const char *verdict = tare_change_verdict(trend, change);
    const char *style = !verdict ? TARE_PLAIN : strcmp(verdict, "worse") ? TARE_GREEN : TARE_RED;
    double percent = 100 * tare_relative_shift(change->before, change->after);
    tare_buffer words = {0};

    if (change->before > 0 && change->after >= 0 && fabs(percent) >= 0.05 && percent < 1e5)
        tare_grid_printf(grid, style, "%+.1f%%", percent);
    else
        tare_grid_printf(grid, style, "%s%s", change->shift > 0 ? "+" : "",
                         tare_format_quantity(change->shift, trend->unit).text);
    if (verdict)
        add_note(&words, verdict);
    if (change->bend)
        add_note(&words, "new slope");
    tare_grid_take(grid, style, &words);
}

static void add_change(tare_grid *grid, const tare_history_selection *selection,
                       const tare_trend *trend, const tare_change *change)
{
    const tare_run_info *run = tare_selection_run(selection, trend, change->index);
    const char *previous = tare_selection_run(selection, trend, change->index - 1)->commit;
    tare_buffer range = {0};
    char index[24];

    add_identity(grid, trend);
    tare_format(index, sizeof index, "%zu", change->index);
    tare_grid_add(grid, TARE_PLAIN, index);
    add_value(grid, trend, change->before);
    add_value(grid, trend, change->after);
    add_size(grid, trend, change);
    tare_grid_add(grid, TARE_PLAIN, strcmp(run->id, index) == 0 ? "" : run->id);
    add_time(grid, selection, run);
    if (run->commit && previous && strcmp(run->commit, previous) != 0) {
        tare_add_commit(&range, previous);
        tare_buffer_add(&range, "..");
    }
    tare_add_commit(&range, run->commit);
    tare_grid_take(grid, TARE_PLAIN, &range);
}

static void write_changes(tare_screen *screen, const tare_history_selection *selection)
{
    static const char *const numbers[] = {"Index", "Before", "After", "Change"};
    static const char *const words[] = {"", "Run", "Time", "Commits"};
    tare_buffer heading = {0};
    tare_grid grid = {0};
    size_t total = 0;
    bool searched = false;

    add_identity_columns(&grid);
    for (size_t i = 0; i < TARE_COUNT_OF(numbers); i++)
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, numbers[i]);
    for (size_t i = 0; i < TARE_COUNT_OF(words); i++)
        tare_grid_column(&grid, TARE_ALIGN_LEFT, words[i]);
    for (size_t i = 0; i < selection->trends.count; i++) {
        const tare_selected_trend *selected = selection->trends.items[i];
        for (size_t k = 0; k < selected->changes->count; k++)
            add_change(&grid, selection, &selected->trend, selected->changes->items[k]);
        searched |= selected->changes->searched;
        total += selected->changes->count;
    }
    add_count(&heading, total, "change");
    if (total == 0)
        tare_buffer_add(&heading,
                        searched ? "No changes found" : "Too few values to look for changes");
    tare_screen_take_heading(screen, &heading);
    tare_grid_write(screen, &grid);
}

tare_status tare_history_to_text(char **out, const tare_history *history,
                                 const tare_history_view *view)
{
    tare_history_selection selection;

    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(history);
    TARE_TRY(tare_select_history(&selection, history, view));

    tare_screen screen = {.color = selection.view.color && !selection.view.markdown,
                          .markdown = selection.view.markdown};
    if (selection.view.listed_runs &&
        (is_dated(&selection) || selection.view.listed_runs == SIZE_MAX))
        write_runs(&screen, &selection);
    write_trends(&screen, &selection);
    if (selection.trends.count)
        write_changes(&screen, &selection);
    tare_selection_clear(&selection);
    return tare_buffer_finish(out, &screen.out);
}
