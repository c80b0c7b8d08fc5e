/* The parts of a timer's or a pipeline's time. */
#include <string.h>

#include "render/view.h"

enum {
    MOST_TABLES = 40
};

/* A timer's interval or a pipeline's step, by the name to show; or NULL. */
static const char *part_of(const tare_metric *metric)
{
    static const char *const steps[][2] = {{"fetch_time", "waiting for data"},
                                           {"process_time", "processing"},
                                           {"wait_time", "waiting for other ranks"}};

    for (size_t i = 0; i < TARE_COUNT_OF(steps); i++) {
        if (strcmp(metric->name, steps[i][0]) == 0)
            return steps[i][1];
    }
    return strncmp(metric->name, "time/", 5) == 0 ? metric->name + 5 : NULL;
}

static void write_parts(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;

    tare_add_label(&doc->text, point);
    tare_doc_heading(doc, "");
    TARE_COLUMNS(doc, {"Part"}, {"Time", TARE_NUMBERS}, {"Share", TARE_NUMBERS},
                 {"", TARE_BARS, .unit = "s"}, {"Count", TARE_NUMBERS});
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        double share = metric->value / tare_point_value(point, "time");
        if (!part_of(metric))
            continue;
        tare_doc_cell(doc, TARE_PLAIN, "%s", part_of(metric));
        tare_doc_quantity(doc, TARE_PLAIN, metric->value, tare_unit_in(run, metric->name));
        tare_doc_number(doc, TARE_PLAIN, isfinite(share) ? share : NAN, "%.1f%%", 100 * share);
        tare_doc_range(doc, TARE_ACCENT, metric->value, metric->lower, metric->upper);
        tare_doc_quantity(doc, TARE_PLAIN, metric->n ? (double)metric->n : NAN, "");
    }
    tare_doc_end_table(doc);
}

static void write_breakdowns(tare_doc *doc, const tare_content *content)
{
    const tare_point *point;
    const tare_metric *metric;

    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)) && !part_of(metric);)
            k++;
        if (metric && tare_doc_has_room(doc, MOST_TABLES))
            write_parts(doc, content->run, point);
    }
}

const tare_view tare_breakdown_view = {
    .title = "Where the time goes", .media = TARE_PAGE, .write = write_breakdowns};
