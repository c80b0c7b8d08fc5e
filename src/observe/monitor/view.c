/* Series over time, with their alerts. */
#include "observe/monitor/view.h"

#include <string.h>

#include "core/base/number.h"
#include "render/sparkline.h"

enum {
    MOST_ALERTS = 20, /* in text */
    MOST_RULES = 50,
    LINE_WIDTH = 96
};

typedef struct range {
    double low, high;
} range;

static range widened(range known, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        known = (range){fmin(known.low, values[i]), fmax(known.high, values[i])};
    return known;
}

static range range_of(const tare_series *series)
{
    return widened((range){NAN, NAN}, series->values, series->count);
}

static void write_series(tare_doc *doc, const tare_point *point)
{
    const tare_series *series;
    range times = {NAN, NAN};
    char axis[96];

    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++)
        times = widened(times, series->times, series->count);
    tare_format(axis, sizeof axis, "over %s",
                tare_format_quantity(times.high - times.low, "s").text);
    TARE_COLUMNS(doc, {"  series"}, {axis}, {"lowest", TARE_NUMBERS}, {"highest", TARE_NUMBERS});
    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++) {
        range seen = range_of(series);
        if (!(seen.low < seen.high))
            continue;
        tare_doc_gap(doc);
        tare_doc_cell(doc, TARE_PLAIN, "  %s", series->name);
        tare_add_time_sparkline(&doc->text, series, times.low, times.high);
        tare_doc_cell(doc, TARE_ACCENT, "");
        tare_doc_quantity(doc, TARE_PLAIN, seen.low, series->unit);
        tare_doc_quantity(doc, TARE_PLAIN, seen.high, series->unit);
    }
    tare_doc_end_table(doc);

    /* Series that never moved share a line. */
    for (size_t i = 0; (series = tare_point_series_at(point, i)); i++) {
        range seen = range_of(series);
        tare_quantity value = tare_format_quantity(seen.low, series->unit);
        if (seen.low != seen.high)
            continue;
        if (doc->text.length + strlen(series->name) + strlen(value.text) > LINE_WIDTH)
            tare_doc_line(doc, TARE_MUTED, "");
        tare_buffer_printf(&doc->text, "%s%s %s",
                           doc->text.length ? ", " : "  throughout: ", series->name, value.text);
    }
    tare_doc_line(doc, TARE_MUTED, "");
}

static void write_alerts(tare_doc *doc, const tare_point *point, size_t count, size_t most)
{
    const tare_event *event;
    size_t seen = 0;

    doc->grid.is_list = true;
    TARE_COLUMNS(doc, {"At", TARE_NUMBERS, .width = 9}, {"Severity", TARE_WORDS, .width = 8},
                 {"Alert", .page_order = 1});
    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++) {
        const char *severity = event->severity ? event->severity : "alert";
        if (event->kind != TARE_EVENT_ALERT)
            continue;
        if (++seen <= most / 2 || count - seen < most / 2) {
            tare_doc_number(doc, TARE_PLAIN, event->time_s, "%s",
                            tare_say_clock(event->time_s).text);
            tare_doc_cell(doc,
                          strcmp(severity, "info") == 0      ? TARE_ACCENT
                          : strcmp(severity, "warning") == 0 ? TARE_UNSURE
                                                             : TARE_FAILED,
                          "%s", severity);
            tare_doc_cell(doc, TARE_PLAIN, "%s", event->message ? event->message : event->name);
        } else if (seen == most / 2 + 1) {
            tare_doc_cell(doc, TARE_PLAIN, "...");
            tare_doc_cell(doc, TARE_PLAIN, "%zu more", count - most);
            tare_doc_cell(doc, TARE_PLAIN, "");
        }
    }
    tare_doc_end_table(doc);
}

void tare_write_timeline(tare_doc *doc, const tare_point *point)
{
    const tare_event *event;
    size_t alerts = 0, intervals = 0;

    write_series(doc, point);
    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++)
        ++*(event->kind == TARE_EVENT_ALERT ? &alerts : &intervals);
    if (intervals > 0)
        tare_doc_line(doc, TARE_MUTED, "  %zu interval%s", intervals, tare_plural(intervals));
    if (alerts > 0) {
        tare_doc_gap(doc);
        tare_doc_line(doc, TARE_PLAIN, "  %zu alert%s", alerts, tare_plural(alerts));
    }
    write_alerts(doc, point, alerts, MOST_ALERTS);
}

static void draw_series(tare_doc *doc, const tare_point *point, const tare_series *series,
                        bool names_point)
{
    tare_phrase title = tare_metric_title(series->name);
    const tare_event *event;

    if (names_point)
        tare_add_label(&doc->text, point);
    if (!tare_doc_chart(
            doc, (tare_scale){"Time since the start", "s", TARE_SCALE_FROM_ZERO},
            (tare_scale){names_point ? title.text : "", series->unit, TARE_SCALE_FROM_ZERO}, "%s",
            names_point ? "" : title.text))
        return;
    tare_line line = {series->times, series->values, series->count};
    tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_ACCENT, .line = line}, "");
    for (size_t i = 0, rules = 0; rules < MOST_RULES && (event = tare_point_event_at(point, i));
         i++) {
        /* An alert on "memory" belongs to the series "memory_bytes". */
        if (event->kind != TARE_EVENT_ALERT ||
            strncmp(series->name, event->name, strlen(event->name)) != 0)
            continue;
        if (rules++ == 0)
            tare_doc_mark(doc, (tare_mark){TARE_RULE, TARE_CONTRAST, .in_legend = true},
                          "an alert");
        tare_doc_mark(doc, (tare_mark){TARE_RULE, TARE_CONTRAST, event->time_s}, "%s",
                      event->message ? event->message : event->name);
    }
    tare_doc_end_chart(doc);
}

static void write_page(tare_doc *doc, const tare_content *content)
{
    const tare_point *point;
    const tare_series *series;

    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++)
        write_alerts(doc, point, 0, SIZE_MAX);
    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        for (size_t k = 0; (series = tare_point_series_at(point, k)); k++) {
            if (range_of(series).low < range_of(series).high)
                draw_series(doc, point, series, tare_run_point_count(content->run) > 1);
        }
    }
}

const tare_view tare_timeline_view = {
    .title = "Over time", .media = TARE_PAGE, .write = write_page};
