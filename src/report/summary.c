/* The headline of plain results. */
#include <string.h>

#include "core/base/unit.h"
#include "report/report.h"

static void add_value(tare_buffer *text, const tare_run *run, const tare_metric *metric,
                      const char *before, const char *after)
{
    tare_buffer_printf(text, "%s%s%s", before,
                       tare_format_in_base(metric->value, tare_unit_in(run, metric->name)).text,
                       after);
}

static void summarize_point(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const tare_metric *main = tare_main_metric(run, point),
                      *rate = tare_point_metric(point, "items_per_second");
    const tare_metric *peak = tare_point_metric(point, "peak_memory_bytes");
    const tare_point_info *info = tare_point_get_info(point);
    const tare_event *event;
    size_t alerts = 0;

    peak = peak ? peak : tare_point_metric(point, "peak_rss_bytes");
    if (main && !info->reason) {
        tare_buffer_add(&doc->text, strcmp(main->name, "time") == 0
                                        ? "It takes"
                                        : tare_metric_title(main->name).text);
        add_value(&doc->text, run, main, " ", "");
    } else {
        tare_buffer_printf(&doc->text, "%s: %.200s",
                           info->status == TARE_OUTCOME_FAILED ? "Failed" : "No result",
                           info->reason ? info->reason : "nothing was measured");
    }
    if (rate && rate != main)
        add_value(&doc->text, run, rate, ", at ", "");
    if (peak && peak != main)
        add_value(&doc->text, run, peak, ", with ", " at its peak");
    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++)
        alerts += event->kind == TARE_EVENT_ALERT;
    if (alerts > 0)
        tare_buffer_printf(&doc->text, ", %zu alert%s", alerts, tare_plural(alerts));
    tare_doc_headline(doc, info->status == TARE_OUTCOME_FAILED ? TARE_FAILED : TARE_PLAIN, "");
    tare_add_label(&doc->text, point);
    tare_doc_line(doc, TARE_PLAIN, "");
}

static void summarize_points(tare_doc *doc, const tare_run *run)
{
    tare_scale times = {0};
    const tare_point *point;
    size_t failed = 0, count = 0;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        count += !tare_point_is_in(point, "scaling");
        failed += tare_point_get_info(point)->status == TARE_OUTCOME_FAILED;
        tare_scale_include(&times, tare_point_value(point, "time") *
                                       tare_unit_ratio(tare_unit_in(run, "time"), "s"));
    }
    tare_buffer_printf(&doc->text, "%zu results", count);
    if (failed > 0)
        tare_buffer_printf(&doc->text, ", %zu of them failed", failed);
    if (times.low < times.high)
        tare_buffer_printf(&doc->text, ", taking from %s to %s",
                           tare_format_quantity(times.low, "s").text,
                           tare_format_quantity(times.high, "s").text);
    tare_doc_headline(doc, failed ? TARE_FAILED : TARE_PLAIN, "");
}

bool tare_write_summary(tare_doc *doc, const tare_content *content)
{
    if (tare_run_point_count(content->run) == 1)
        summarize_point(doc, content->run, tare_run_point_at(content->run, 0));
    else
        summarize_points(doc, content->run);
    return true;
}
