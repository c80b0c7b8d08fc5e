/* The ranks of distributed jobs, and how the jobs scale. */
#include "analyze/distributed/job_text.h"
#include "core/base/number.h"
#include "core/model/point.h"
#include "render/label.h"
#include "report/page.h"

enum {
    MOST_DRAWN = 20,
    MOST_DOTS = 64
};

static void draw_ranks(tare_buffer *out, const tare_point *point, const tare_metric *by_rank)
{
    tare_plot plot = {
        out, {"rank", "", TARE_SCALE_COUNT}, {"its own part of a step", "s", TARE_SCALE_FROM_ZERO}};
    tare_line line = {NULL, by_rank->samples, by_rank->sample_count};
    double straggler = tare_point_value(point, "straggler_persists") == 1
                           ? tare_point_value(point, "straggler_rank")
                           : NAN;
    tare_buffer caption = {0};

    tare_plot_include(&plot, line);
    tare_add_label(&caption, point);
    tare_plot_open(&plot, &caption);
    if (line.count > MOST_DOTS)
        tare_plot_line(&plot, line, "s0");
    for (size_t rank = 0; rank < line.count; rank++) {
        bool is_straggler = (double)rank == straggler;
        if (is_straggler || line.count <= MOST_DOTS)
            tare_plot_dot(&plot, (double)rank, line.y[rank], is_straggler ? "s1" : "s0", "rank");
        if (is_straggler)
            tare_plot_label(&plot, (double)rank, line.y[rank], "straggler");
    }
    tare_plot_close(&plot);
}

static double size_of(const tare_point *point)
{
    const char *ranks = tare_map_get(tare_point_tags(point), "ranks");

    return ranks ? tare_read_double(ranks, NULL) : NAN;
}

static void draw_efficiency(tare_buffer *out, const tare_run *run)
{
    tare_plot plot = {
        out, {"ranks", "", TARE_SCALE_COUNT}, {"throughput per rank", "%", TARE_SCALE_FROM_ZERO}};
    const tare_point *point;
    tare_buffer caption = {0};

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        tare_scale_include(&plot.x, size_of(point));
        tare_scale_include(&plot.y, 100 * tare_point_value(point, "scaling_efficiency"));
    }
    if (!plot.y.has_values)
        return;
    plot.x.kind =
        plot.x.low >= 1 && plot.x.high > 32 * plot.x.low ? TARE_SCALE_LOG : TARE_SCALE_COUNT;
    tare_buffer_add(&caption, "Scaling efficiency, against the smallest job");
    tare_plot_open(&plot, &caption);
    for (size_t i = 0; i < TARE_MOST_ROWS && (point = tare_run_point_at(run, i)); i++)
        tare_plot_dot(&plot, size_of(point), 100 * tare_point_value(point, "scaling_efficiency"),
                      "s0", tare_point_get_info(point)->name);
    tare_plot_close(&plot);
}

void tare_html_jobs(tare_page *page)
{
    const tare_point *point;
    size_t count = 0;
    if (!tare_is_merged_job(page->run))
        return;

    tare_buffer *out = tare_page_begin(page);
    for (size_t i = 0; tare_run_point_count(page->run) > 1 && i < MOST_DRAWN &&
                       (point = tare_run_point_at(page->run, i));
         i++) {
        tare_buffer sentence = {0};
        tare_add_straggler(&sentence, point);
        tare_html_take(out, "p", "", &sentence);
    }
    tare_buffer_add(out, "<div class=\"figures\">");
    draw_efficiency(out, page->run);
    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        const tare_metric *by_rank = tare_point_metric(point, "rank_time");
        if (by_rank && count++ < MOST_DRAWN)
            draw_ranks(out, point, by_rank);
    }
    tare_buffer_add(out, "</div>");
    tare_html_left_out(out, count, MOST_DRAWN);
}
