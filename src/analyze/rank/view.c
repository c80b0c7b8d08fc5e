/* Rankings and Pareto fronts. */
#include "analyze/rank/view.h"

#include <stdlib.h>
#include <string.h>

#include "render/unit_column.h"

enum {
    MOST_TABLES = 40,
    MOST_DOTS = 3000,
    ALWAYS_LABELLED = 12
};

tare_standings *tare_rank_content(tare_doc *doc, const tare_content *content,
                                  tare_rank_options options)
{
    tare_standings *standings = NULL;

    options.size = sizeof options;
    if (content->run && !content->standings_were_given)
        doc->out.failed |= tare_rank(&standings, &content->run, 1, &options) == TARE_ERR_MEMORY;
    return standings;
}

void tare_add_benchmark_label(tare_buffer *out, const tare_benchmark *benchmark)
{
    tare_add_label_of(out, benchmark->name ? benchmark->name : benchmark->scenario,
                      benchmark->scenario, benchmark->tags);
}

static bool is_min_max(const tare_ranking *ranking)
{
    return ranking->method && strcmp(ranking->method, "min_max") == 0;
}

static void add_title(tare_buffer *title, const tare_ranking *ranking, bool is_score)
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

static const char *note_on(const tare_ranking *ranking, size_t index, bool any_noise)
{
    const tare_rank_entry *entry = tare_ranking_entry_at(ranking, index);

    if (entry->rank == 0)
        return entry->reason ? entry->reason : "";
    if (index > 0 && entry->to_best == TARE_GAP_TIE)
        return "tied with the best";
    if (entry->to_previous == TARE_GAP_TIE)
        return "tied with the one above";
    return any_noise && isnan(entry->standard_error) ? "noise unknown" : "";
}

static void add_entry(tare_doc *doc, const tare_ranking *ranking, const tare_rank_entry *entry,
                      const tare_unit_column *unit, bool has_rivals)
{
    double ratio = entry->ratio, error = entry->standard_error;
    bool is_best = entry->to_best == TARE_GAP_TIE;

    tare_doc_quantity(doc, TARE_PLAIN, entry->rank ? (double)entry->rank : NAN, "");
    tare_doc_cell(doc, is_best && has_rivals ? TARE_BETTER : TARE_PLAIN, "%s", entry->label);
    tare_doc_in_unit(doc, TARE_PLAIN, entry->value, unit);
    tare_doc_in_unit(doc, TARE_MUTED, error, unit);
    tare_doc_range(doc, is_best || entry->rank == 1 ? TARE_ACCENT : TARE_BACKGROUND, entry->value,
                   entry->value - error, entry->value + error);
    if (entry->rank <= 1 || !isfinite(ratio) || is_min_max(ranking))
        tare_doc_cell(doc, TARE_PLAIN, "");
    else if (ratio >= 1e6)
        tare_doc_number(doc, TARE_PLAIN, ratio, "%.2e×", ratio);
    else
        tare_doc_number(doc, TARE_PLAIN, ratio, "%.*f×", ratio < 1.1 ? 3 : 2 * (ratio < 100),
                        ratio);
}

static void write_ranking(tare_doc *doc, const tare_ranking *ranking, bool is_score)
{
    tare_unit_column unit = {0};
    const tare_rank_entry *entry;
    bool any_noise = false;
    size_t ranked = 0;
    if ((doc->medium == TARE_PAGE && !tare_ranking_entry_at(ranking, 1)) ||
        !tare_doc_has_room(doc, MOST_TABLES))
        return;

    for (; (entry = tare_ranking_entry_at(ranking, ranked)) && entry->rank > 0; ranked++) {
        tare_unit_column_include(&unit, entry->value);
        any_noise |= !isnan(entry->standard_error);
    }
    add_title(&doc->text, ranking, is_score);
    tare_doc_heading(doc, "%s", any_noise || ranked < 2 ? "" : " (noise unknown)");

    unit.has_fractions |= any_noise || is_score;
    tare_unit_column_choose(&unit, ranking->unit);
    TARE_COLUMNS(doc, {"Rank", TARE_NUMBERS}, {"Contender", .page_order = 1},
                 {is_score ? "Score" : "Value", TARE_NUMBERS}, {"Std. error", TARE_NUMBERS},
                 {"", TARE_BARS, .unit = ranking->unit}, {"Worse by", TARE_NUMBERS}, {"Note"});
    for (size_t i = 0; (entry = tare_ranking_entry_at(ranking, i)); i++) {
        add_entry(doc, ranking, entry, &unit, ranked > 1);
        tare_doc_cell(doc, TARE_UNSURE, "%s", note_on(ranking, i, any_noise));
    }
    tare_doc_end_table(doc);
}

/* A mean of one benchmark or a score of one metric would only repeat a table. */
static void write_overall(tare_doc *doc, const tare_standings *standings)
{
    const tare_ranking *mean;

    for (size_t i = 0; (mean = tare_standings_mean_at(standings, i)); i++) {
        if (mean->benchmark_count > 1 && tare_ranking_entry_at(mean, 0)->rank > 0 &&
            tare_ranking_entry_at(mean, 1))
            write_ranking(doc, mean, false);
    }
    if (tare_standings_mean_at(standings, 1) && tare_standings_score(standings))
        write_ranking(doc, tare_standings_score(standings), true);
}

static void write_front(tare_doc *doc, const tare_front *front)
{
    size_t width = front->metric_count;
    tare_unit_column *units = calloc(width, sizeof *units);
    doc->out.failed |= !units;
    if (!units)
        return;

    tare_add_benchmark_label(&doc->text, front->benchmark);
    tare_doc_heading(doc, ": %s", front->count ? "Pareto front" : "no contender has every metric");
    TARE_COLUMNS(doc, {"Contender"});
    for (size_t i = 0; i < width; i++) {
        for (size_t row = 0; row < front->count; row++)
            tare_unit_column_include(&units[i], front->values[row * width + i]);
        tare_unit_column_choose(&units[i], front->units[i]);
        TARE_COLUMNS(doc, {front->metrics[i], TARE_NUMBERS});
    }
    TARE_COLUMNS(doc, {"Standing"});
    for (int on_front = 1; on_front >= 0; on_front--) {
        for (size_t row = 0; row < front->count; row++) {
            if (front->on_front[row] != on_front)
                continue;
            tare_doc_cell(doc, on_front ? TARE_BETTER : TARE_PLAIN, "%s", front->labels[row]);
            for (size_t i = 0; i < width; i++)
                tare_doc_in_unit(doc, TARE_PLAIN, front->values[row * width + i], &units[i]);
            tare_doc_cell(doc, TARE_PLAIN, "%s", on_front ? "on the front" : "dominated");
        }
    }
    tare_doc_end_table(doc);
    free(units);
}

static void draw_front(tare_doc *doc, const tare_front *front)
{
    tare_phrase x = tare_metric_title(front->metrics[0]), y = tare_metric_title(front->metrics[1]);

    tare_add_benchmark_label(&doc->text, front->benchmark);
    if (!tare_doc_chart(doc, (tare_scale){x.text, front->units[0]},
                        (tare_scale){y.text, front->units[1]}, ": Pareto front over %zu metrics",
                        front->metric_count))
        return;
    doc->chart.is_tall = true;
    for (size_t row = 0; row < front->count && row < MOST_DOTS; row++) {
        const double *values = front->values + row * front->metric_count;
        tare_doc_pareto_dot(doc, values[0], values[1], front->on_front[row], front->labels[row],
                            front->on_front[row] || front->count <= ALWAYS_LABELLED);
    }
    tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, .in_legend = true}, "on the front");
    tare_doc_mark(doc, (tare_mark){TARE_RING, TARE_BACKGROUND, .in_legend = true}, "dominated");
    tare_doc_end_chart(doc);
}

/* The overall result goes where the reader starts: a page's top, and a terminal's bottom. */
static void write_standings(tare_doc *doc, const tare_content *content)
{
    const tare_standings *standings = content->standings;
    bool is_page = doc->medium == TARE_PAGE;
    const tare_front *front;
    if (!standings)
        return;

    if (is_page)
        write_overall(doc, standings);
    for (size_t i = 0; (front = tare_standings_front_at(standings, i)); i++) {
        if (tare_doc_has_room(doc, MOST_TABLES))
            write_front(doc, front);
    }
    if (!tare_standings_front_at(standings, 0)) {
        for (size_t i = 0; tare_standings_ranking_at(standings, i); i++)
            write_ranking(doc, tare_standings_ranking_at(standings, i), false);
        if (!is_page)
            write_overall(doc, standings);
    }

    tare_standings *own =
        tare_rank_content(doc, content, (tare_rank_options){.all_metrics = true, .pareto = true});
    for (size_t i = 0; (front = tare_standings_front_at(own ? own : standings, i)); i++) {
        if (front->count > 1 && front->metric_count > 1)
            draw_front(doc, front);
    }
    tare_standings_free(own);
}

static bool write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_standings *standings = content->standings;
    const tare_ranking *ranking = tare_standings_ranking_at(standings, 0);

    if (tare_standings_ranking_at(standings, 1))
        ranking = tare_standings_mean_at(standings, 1) ? tare_standings_score(standings)
                                                       : tare_standings_mean_at(standings, 0);

    const tare_rank_entry *best = ranking ? tare_ranking_entry_at(ranking, 0) : NULL;
    if (!best || best->rank == 0)
        return false;
    tare_doc_headline(doc, TARE_PLAIN, "%s ranks first%s", best->label,
                      ranking->lead == TARE_GAP_CLEAR ? ", clear of the noise"
                      : ranking->lead == TARE_GAP_TIE ? ", but within the noise"
                                                      : "");
    return true;
}

const tare_view tare_ranking_view = {
    .title = "Rankings", .media = TARE_PAGE, .write = write_standings, .headline = write_headline};

tare_status tare_report_standings(char **out, const tare_standings *standings,
                                  const tare_report_options *options)
{
    tare_content content = {.standings = standings, .standings_were_given = true};
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(standings);

    write_standings(&doc, &content);
    tare_write_scaling(&doc, &content);
    if (doc.out.length == 0)
        tare_doc_line(&doc, TARE_PLAIN, "There is nothing to rank.");
    for (size_t i = 0; !doc.options.omit_warnings && tare_standings_warning_at(standings, i); i++) {
        tare_doc_gap(&doc);
        tare_doc_warning(&doc, "%s", tare_standings_warning_at(standings, i));
    }
    return tare_doc_finish(out, &doc);
}
