/* Rankings, Pareto fronts and scaling fits. */
#include "analyze/rank/standings_text.h"
#include "report/page.h"

enum {
    MOST_DRAWN = 40
};
static void write_ranking(tare_page *page, const tare_ranking *ranking, bool is_score,
                          size_t *count)
{
    tare_scale scale = {ranking->metric, ranking->unit ? ranking->unit : "", TARE_SCALE_FROM_ZERO};
    const tare_rank_entry *entry;
    tare_buffer title = {0};
    size_t total = 0, rows = 0;

    for (; (entry = tare_ranking_entry_at(ranking, total)); total++)
        tare_scale_include(&scale, entry->value);
    if (total < 2 || (*count)++ >= MOST_DRAWN)
        return;

    tare_buffer *out = tare_page_begin(page);
    tare_add_ranking_title(&title, ranking, is_score);
    tare_html_take(out, "p", "", &title);
    tare_html_table_open(out);
    TARE_HEADINGS(out, "Contender", "#Rank", "#Value", "#Std. error");
    tare_strip_axis(out, &scale);
    TARE_HEADINGS(out, "Note");
    for (; rows < TARE_MOST_ROWS && (entry = tare_ranking_entry_at(ranking, rows)); rows++) {
        tare_html_row(out, rows);
        tare_html_element(out, "td", "", entry->label);
        tare_html_quantity(out, entry->rank ? (double)entry->rank : NAN, "");
        tare_html_quantity(out, entry->value, scale.unit);
        tare_html_quantity(out, entry->standard_error, scale.unit);
        tare_strip_value(out, &scale, entry->value, entry->value - entry->standard_error,
                         entry->value + entry->standard_error,
                         entry->rank == 1 || entry->to_best == TARE_GAP_TIE ? "s0" : "s5");
        tare_html_element(out, "td", "soft", tare_rank_note(ranking, rows, false));
    }
    tare_html_table_close(out, total);
}

static void write_rankings(tare_page *page, const tare_standings *standings)
{
    const tare_ranking *ranking;
    size_t count = 0;

    if (tare_standings_mean_at(standings, 1) && tare_standings_score(standings))
        write_ranking(page, tare_standings_score(standings), true, &count);
    for (size_t i = 0; (ranking = tare_standings_mean_at(standings, i)); i++) {
        if (ranking->benchmark_count > 1)
            write_ranking(page, ranking, false, &count);
    }
    for (size_t i = 0; (ranking = tare_standings_ranking_at(standings, i)); i++)
        write_ranking(page, ranking, false, &count);
    tare_html_left_out(page->out, count, MOST_DRAWN);
}

static void draw_front(tare_buffer *out, const tare_front *front)
{
    tare_plot plot = {
        out, {front->metrics[0], front->units[0]}, {front->metrics[1], front->units[1]}, true};
    size_t count = front->count < TARE_MOST_ROWS ? front->count : TARE_MOST_ROWS;
    tare_buffer caption = {0};

    for (size_t row = 0; row < count; row++) {
        const double *values = front->values + row * front->metric_count;
        tare_plot_include(&plot, (tare_line){values, values + 1, 1});
    }
    tare_add_benchmark_label(&caption, front->benchmark);
    tare_buffer_printf(&caption, ": Pareto front over %zu metrics", front->metric_count);
    tare_plot_open(&plot, &caption);
    for (size_t row = 0; row < count; row++) {
        const double *values = front->values + row * front->metric_count;
        tare_plot_dot(&plot, values[0], values[1], front->on_front[row] ? "s0" : "hollow s5",
                      front->labels[row]);
        if (front->on_front[row] || count <= 12)
            tare_plot_label(&plot, values[0], values[1], front->labels[row]);
    }
    tare_plot_legend(&plot, "s0", true, "on the front");
    tare_plot_legend(&plot, "hollow s5", true, "dominated");
    tare_plot_close(&plot);
}

static void draw_fronts(tare_page *page, const tare_standings *standings)
{
    const tare_front *front;
    size_t count = 0;

    for (size_t i = 0; (front = tare_standings_front_at(standings, i)); i++) {
        if (front->count < 2 || front->metric_count < 2 || count++ >= MOST_DRAWN)
            continue;
        tare_buffer_add(tare_page_begin(page), count == 1 ? "<div class=\"figures\">" : "");
        draw_front(page->out, front);
    }
    tare_buffer_add(page->out, count > 0 ? "</div>" : "");
    tare_html_left_out(page->out, count, MOST_DRAWN);
}

tare_standings *tare_page_rank(tare_page *page, tare_rank_options options)
{
    tare_standings *standings = NULL;

    options.size = sizeof options;
    if (page->run && !page->has_given_standings)
        page->out->failed |= tare_rank(&standings, &page->run, 1, &options) == TARE_ERR_MEMORY;
    return standings;
}

void tare_html_rankings(tare_page *page)
{
    tare_standings *fronts =
        page->standings
            ? tare_page_rank(page, (tare_rank_options){.all_metrics = true, .pareto = true})
            : NULL;

    write_rankings(page, page->standings);
    draw_fronts(page, fronts ? fronts : page->standings);
    tare_standings_free(fronts);
}

static void draw_curve(tare_buffer *out, const tare_curve *curve)
{
    const tare_scaling_law *law = &curve->law;
    tare_plot plot = {out,
                      {curve->size_tag ? curve->size_tag : "n", "", TARE_SCALE_LOG},
                      {curve->metric, curve->unit, TARE_SCALE_LOG}};
    double ends[] = {curve->least_size, curve->greatest_size};
    double fitted[] = {law->coefficient * pow(ends[0], law->exponent),
                       law->coefficient * pow(ends[1], law->exponent)};
    tare_buffer text = {0};

    tare_plot_include(&plot, (tare_line){curve->sizes, curve->values, curve->count});
    tare_plot_include(&plot, (tare_line){ends, fitted, 2});
    tare_add_benchmark_label(&text, curve->benchmark);
    tare_buffer_printf(&text, "%s%s: %s", curve->label ? " in " : "",
                       curve->label ? curve->label : "",
                       *law->complexity == 'O' ? law->complexity : "a poor fit");
    tare_plot_open(&plot, &text);
    tare_plot_line(&plot, (tare_line){ends, fitted, 2}, "s5");
    for (size_t i = 0; i < curve->count && i < TARE_MOST_ROWS; i++)
        tare_plot_dot(&plot, curve->sizes[i], curve->values[i], "s0", NULL);
    tare_buffer_printf(&text, "exponent %.2f (%.2f to %.2f)", law->exponent, law->lower,
                       law->upper);
    tare_plot_legend(&plot, "s5", false, text.text);
    tare_buffer_clear(&text);
    tare_plot_close(&plot);
}

void tare_html_scaling(tare_page *page)
{
    const tare_point *first = tare_run_point_at(page->run, 0);
    bool has_sizes = first && !tare_is_of_scenario(first, "checkpoint") &&
                     !tare_map_get(tare_point_tags(first), "ranks");
    tare_standings *own =
        has_sizes ? tare_page_rank(page, (tare_rank_options){.scaling = true}) : NULL;
    const tare_curve *curve;
    size_t count = 0;

    for (size_t i = 0; (curve = tare_standings_curve_at(own ? own : page->standings, i)); i++) {
        /* A number in a name may be just an index, so without a size tag require a good fit. */
        bool is_sweep = curve->greatest_size >= TARE_LEAST_SWEEP_SPAN * curve->least_size &&
                        (curve->size_tag || curve->law.r_squared > 0.9);
        if ((own && !is_sweep) || count++ >= MOST_DRAWN)
            continue;
        tare_buffer_add(tare_page_begin(page), count == 1 ? "<div class=\"figures\">" : "");
        draw_curve(page->out, curve);
    }
    tare_buffer_add(page->out, count > 0 ? "</div>" : "");
    tare_html_left_out(page->out, count, MOST_DRAWN);
    tare_standings_free(own);
}
