/* Standings for the terminal and for Markdown. */
#include "analyze/rank/standings_text.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "core/model/schema.h"
#include "render/grid.h"
#include "render/label.h"
#include "render/unit_column.h"

void tare_add_benchmark_label(tare_buffer *out, const tare_benchmark *benchmark)
{
    tare_add_label_of(out, benchmark->name ? benchmark->name : benchmark->scenario,
                      benchmark->scenario, benchmark->tags);
}

static bool is_min_max(const tare_ranking *ranking)
{
    return ranking->method && strcmp(ranking->method, "min_max") == 0;
}

void tare_add_ranking_title(tare_buffer *title, const tare_ranking *ranking, bool is_score)
{
    if (ranking->benchmark) {
        tare_add_benchmark_label(title, ranking->benchmark);
        tare_buffer_printf(title, ": %s", ranking->metric);
    } else if (is_score) {
        tare_buffer_printf(title, "Overall: %s",
                           is_min_max(ranking) ? "min-max score"
                                               : "geometric mean of the ratios to the best");
    } else {
        tare_buffer_printf(title, "Overall: %s mean of %s in %zu benchmarks", ranking->method,
                           ranking->metric, ranking->benchmark_count);
    }
    if (ranking->direction != TARE_DIRECTION_INFO)
        tare_buffer_printf(title, ", %s is better", tare_direction_name(ranking->direction));
}

static void add_distance(tare_grid *grid, const tare_ranking *ranking, const tare_rank_entry *entry)
{
    if (entry->rank <= 1 || !isfinite(entry->ratio) || is_min_max(ranking))
        tare_grid_add(grid, TARE_PLAIN, "");
    else if (entry->ratio >= 1e6)
        tare_grid_printf(grid, TARE_PLAIN, "%.2e×", entry->ratio);
    else
        tare_grid_printf(grid, TARE_PLAIN, "%.*f×",
                         entry->ratio < 1.1   ? 3
                         : entry->ratio < 100 ? 2
                                              : 0,
                         entry->ratio);
}

const char *tare_rank_note(const tare_ranking *ranking, size_t index, bool any_noise)
{
    const tare_rank_entry *entry = tare_ranking_entry_at(ranking, index);

    if (entry->rank == 0)
        return entry->reason;
    if (index > 0 && entry->to_best == TARE_GAP_TIE)
        return "tied with the best";
    if (entry->to_previous == TARE_GAP_TIE)
        return "tied with the one above";
    return any_noise && isnan(entry->standard_error) ? "noise unknown" : "";
}

static void write_ranking(tare_screen *screen, const tare_ranking *ranking, bool is_score)
{
    tare_unit_column unit = {0};
    const tare_rank_entry *entry;
    tare_buffer title = {0};
    tare_grid grid = {0};
    bool any_noise = false;
    size_t ranked = 0;

    for (; (entry = tare_ranking_entry_at(ranking, ranked)) && entry->rank > 0; ranked++) {
        tare_unit_column_include(&unit, entry->value);
        any_noise |= !isnan(entry->standard_error);
    }
    tare_add_ranking_title(&title, ranking, is_score);
    tare_buffer_add(&title, any_noise || ranked < 2 ? "" : " (noise unknown)");
    tare_screen_take_heading(screen, &title);

    unit.has_fractions |= any_noise || is_score;
    tare_unit_column_choose(&unit, ranking->unit);
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Rank");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Contender");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, is_score ? "Score" : "Value");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Std. error");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Worse by");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Note");
    for (size_t i = 0; (entry = tare_ranking_entry_at(ranking, i)); i++) {
        const char *style = entry->to_best == TARE_GAP_TIE && ranked > 1 ? TARE_GREEN : TARE_PLAIN;
        tare_grid_printf(&grid, TARE_PLAIN, "%.0zu", entry->rank); /* nothing for 0 */
        tare_grid_add(&grid, style, entry->label);
        tare_grid_add_in_unit(&grid, TARE_PLAIN, entry->value, &unit);
        tare_grid_add_in_unit(&grid, TARE_DIM, entry->standard_error, &unit);
        add_distance(&grid, ranking, entry);
        tare_grid_add(&grid, TARE_YELLOW, tare_rank_note(ranking, i, any_noise));
    }
    tare_grid_write(screen, &grid);
}

static void add_front_rows(tare_grid *grid, const tare_front *front, const tare_unit_column *units,
                           bool on_front)
{
    for (size_t row = 0; row < front->count; row++) {
        if (front->on_front[row] != on_front)
            continue;
        tare_grid_add(grid, on_front ? TARE_GREEN : TARE_PLAIN, front->labels[row]);
        for (size_t i = 0; i < front->metric_count; i++)
            tare_grid_add_in_unit(grid, TARE_PLAIN, front->values[row * front->metric_count + i],
                                  &units[i]);
        tare_grid_add(grid, TARE_PLAIN, on_front ? "on the front" : "dominated");
    }
}

static void write_front(tare_screen *screen, const tare_front *front)
{
    tare_unit_column *units = calloc(front->metric_count, sizeof *units);
    tare_buffer title = {0};
    tare_grid grid = {.failed = !units};

    tare_add_benchmark_label(&title, front->benchmark);
    tare_buffer_add(&title, front->count ? ": Pareto front" : ": no contender has every metric");
    tare_screen_take_heading(screen, &title);
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Contender");
    for (size_t i = 0; units && i < front->metric_count; i++) {
        for (size_t row = 0; row < front->count; row++)
            tare_unit_column_include(&units[i], front->values[row * front->metric_count + i]);
        tare_unit_column_choose(&units[i], front->units[i]);
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, front->metrics[i]);
    }
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Standing");
    if (units) {
        add_front_rows(&grid, front, units, true);
        add_front_rows(&grid, front, units, false);
    }
    tare_grid_write(screen, &grid);
    free(units);
}

static void add_curve(tare_grid *grid, const tare_curve *curve)
{
    const tare_scaling_law *law = &curve->law;
    tare_buffer name = {0};

    tare_add_benchmark_label(&name, curve->benchmark);
    tare_grid_take(grid, TARE_PLAIN, &name);
    tare_grid_add(grid, TARE_PLAIN, curve->label ? curve->label : "");
    tare_grid_add(grid, TARE_PLAIN, curve->metric);
    tare_grid_printf(grid, TARE_PLAIN, "%s%s%.10g to %.10g", curve->size_tag ? curve->size_tag : "",
                     curve->size_tag ? " " : "", curve->least_size, curve->greatest_size);
    tare_grid_add(grid, *law->complexity == 'O' ? TARE_BOLD : TARE_YELLOW, law->complexity);
    tare_grid_printf(grid, TARE_PLAIN, "%.2f ± %.2f", law->exponent, law->upper - law->exponent);
    tare_grid_printf(grid, TARE_PLAIN, "%.3f", law->r_squared);
    tare_grid_printf(grid, TARE_PLAIN, "%zu", law->used);
    tare_grid_printf(grid, TARE_YELLOW, "%.0zu", law->dropped);
}

static void write_curves(tare_screen *screen, const tare_standings *standings)
{
    static const char *const words[] = {"Benchmark", "Run", "Metric", "Sizes", "Growth"};
    static const char *const numbers[] = {"Exponent", "R²", "Points", "Dropped"};
    tare_grid grid = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(words); i++)
        tare_grid_column(&grid, TARE_ALIGN_LEFT, words[i]);
    for (size_t i = 0; i < TARE_COUNT_OF(numbers); i++)
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, numbers[i]);
    for (size_t i = 0; tare_standings_curve_at(standings, i); i++)
        add_curve(&grid, tare_standings_curve_at(standings, i));
    tare_grid_write(screen, &grid);
}

/* A mean of one benchmark or a score of one metric would only repeat a table. */
static void write_rankings(tare_screen *screen, const tare_standings *standings)
{
    const tare_ranking *ranking;

    for (size_t i = 0; (ranking = tare_standings_ranking_at(standings, i)); i++)
        write_ranking(screen, ranking, false);
    for (size_t i = 0; (ranking = tare_standings_mean_at(standings, i)); i++) {
        if (ranking->benchmark_count > 1 && tare_ranking_entry_at(ranking, 0)->rank > 0 &&
            tare_ranking_entry_at(ranking, 1))
            write_ranking(screen, ranking, false);
    }
    if (tare_standings_mean_at(standings, 1) && tare_standings_score(standings))
        write_ranking(screen, tare_standings_score(standings), true);
}

tare_status tare_report_standings(char **out, const tare_standings *standings,
                                  const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(standings);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color, .markdown = chosen.markdown};
    for (size_t i = 0; tare_standings_front_at(standings, i); i++)
        write_front(&screen, tare_standings_front_at(standings, i));
    if (!tare_standings_front_at(standings, 0))
        write_rankings(&screen, standings);
    write_curves(&screen, standings);
    if (screen.out.length == 0)
        tare_buffer_add(&screen.out, "There is nothing to rank.\n");
    for (size_t i = 0; !chosen.omit_warnings && tare_standings_warning_at(standings, i); i++) {
        tare_buffer_add(&screen.out, "\nwarning: ");
        tare_screen_add(&screen, TARE_PLAIN, tare_standings_warning_at(standings, i));
        tare_buffer_add(&screen.out, "\n");
    }
    return tare_buffer_finish(out, &screen.out);
}
