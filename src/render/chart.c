/* Collecting a document's chart. */
#include <stdlib.h>

#include "render/renderer.h"

enum {
    MOST_CHARTS = 300 /* in a section */
};

bool tare_doc_chart(tare_doc *doc, tare_scale x, tare_scale y, const char *format, ...)
{
    if (doc->medium != TARE_PAGE || !tare_doc_has_room(doc, MOST_CHARTS)) {
        tare_buffer_clear(&doc->text);
        return false;
    }
    TARE_TAKE_FORMAT(doc, format);
    doc->chart = (tare_chart){x, y, .caption = tare_doc_take_text(doc)};
    return true;
}

void tare_doc_mark(tare_doc *doc, tare_mark mark, const char *format, ...)
{
    tare_chart *chart = &doc->chart;

    TARE_TAKE_FORMAT(doc, format);
    mark.text = tare_doc_take_text(doc);
    if (tare_reserve(&chart->marks, &chart->capacity, chart->count + 1, sizeof mark) == TARE_OK) {
        chart->marks[chart->count++] = mark;
    } else {
        doc->out.failed = true;
        free(mark.text);
    }
}

void tare_doc_pareto_dot(tare_doc *doc, double x, double y, bool on_front, const char *name,
                         bool has_label)
{
    tare_doc_mark(doc,
                  (tare_mark){on_front ? TARE_DOT : TARE_RING,
                              on_front ? TARE_ACCENT : TARE_BACKGROUND, x, y},
                  "%s", name);
    if (has_label)
        tare_doc_mark(doc, (tare_mark){TARE_LABEL, TARE_PLAIN, x, y}, "%s", name);
}

void tare_doc_pareto_legend(tare_doc *doc, const char *off_front)
{
    tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, .in_legend = true},
                  "on the Pareto front");
    tare_doc_mark(doc, (tare_mark){TARE_RING, TARE_BACKGROUND, .in_legend = true}, "%s", off_front);
}

void tare_doc_end_chart(tare_doc *doc)
{
    if (!doc->out.failed)
        tare_html_chart(doc, &doc->chart);
    for (size_t i = 0; i < doc->chart.count; i++)
        free(doc->chart.marks[i].text);
    free(doc->chart.marks);
    free(doc->chart.caption);
}
