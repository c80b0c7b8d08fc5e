/* Series over time, with their alerts. */
#include <string.h>

#include "render/label.h"
#include "report/page.h"

enum {
    MOST_DRAWN = 100,
    MOST_MARKS = 50
};

/* A rule's name for a resource is the start of its series' name, as "memory" is of "memory_bytes".
 */
static bool concerns(const tare_event *event, const tare_series *series)
{
    return event->kind == TARE_EVENT_ALERT &&
           strncmp(series->name, event->name, strlen(event->name)) == 0;
}

static void draw_series(tare_buffer *out, tare_plot plot, const tare_point *point,
                        const tare_series *series, bool is_named)
{
    const tare_event *event;
    tare_buffer caption = {0};
    size_t marks = 0;

    if (is_named)
        tare_add_label(&caption, point);
    else
        tare_buffer_add(&caption, series->name);
    plot.out = out;
    plot.y.title = is_named ? series->name : "";
    tare_plot_open(&plot, &caption);
    tare_plot_line(&plot, (tare_line){series->times, series->values, series->count}, "s0");
    for (size_t i = 0; marks < MOST_MARKS && (event = tare_point_event_at(point, i)); i++) {
        if (concerns(event, series) && marks++ == 0)
            tare_plot_legend(&plot, "s1", false, "an alert");
        if (concerns(event, series))
            tare_plot_mark(&plot, event->time_s, "s1",
                           event->message ? event->message : event->name);
    }
    tare_plot_close(&plot);
}

static void write_alerts(tare_page *page, const tare_point *point)
{
    const tare_event *event;
    size_t rows = 0;

    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++) {
        if (event->kind != TARE_EVENT_ALERT || rows++ >= TARE_MOST_ROWS)
            continue;
        tare_buffer *out = tare_page_begin(page);
        if (rows == 1) {
            tare_html_table_open(out);
            TARE_HEADINGS(out, "Alert", "#At", "Severity");
        }
        tare_html_row(out, rows - 1);
        tare_html_element(out, "td", "", event->message ? event->message : event->name);
        tare_html_quantity(out, event->time_s, "s");
        tare_html_element(out, "td", "word", event->severity);
    }
    if (rows > 0)
        tare_html_table_close(page->out, rows);
}

void tare_html_timelines(tare_page *page)
{
    const tare_point *point;
    const tare_series *series;
    size_t count = 0;

    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++)
        write_alerts(page, point);
    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        for (size_t k = 0; (series = tare_point_series_at(point, k)); k++) {
            tare_plot plot = {NULL,
                              {"time since the start", "s", TARE_SCALE_FROM_ZERO},
                              {"", series->unit ? series->unit : "", TARE_SCALE_FROM_ZERO}};
            tare_plot_include(&plot, (tare_line){series->times, series->values, series->count});
            if (plot.y.low == plot.y.high || count++ >= MOST_DRAWN)
                continue;
            tare_buffer_add(tare_page_begin(page), count == 1 ? "<div class=\"figures\">" : "");
            draw_series(page->out, plot, point, series, tare_run_point_count(page->run) > 1);
        }
    }
    tare_buffer_add(page->out, count > 0 ? "</div>" : "");
    tare_html_left_out(page->out, count, MOST_DRAWN);
}
