/* Points on a terminal: a heading for each, and its metrics, one to a line. */
#include <string.h>

#include "analyze/gate/view.h"
#include "observe/monitor/view.h"

enum {
    MOST_ALIKE = 3,
    WIDEST_NAME = 40,
    VALUE_WIDTH = 22,
    LINE_WIDTH = 96
};

static void pad(tare_buffer *text, size_t used, size_t width)
{
    tare_buffer_repeat(text, " ", used < width ? width - used : 1);
}

static void add_name(tare_doc *doc, const char *name, size_t width)
{
    tare_buffer_printf(&doc->text, "  %s", name);
    pad(&doc->text, tare_text_width(name), width + 2);
}

/* "± 0.4%" where that is faithful, and the bounds themselves where not. */
static void add_uncertainty(tare_doc *doc, const tare_metric *metric, const char *unit)
{
    tare_buffer *out = &doc->text;
    double below = metric->value - metric->lower, above = metric->upper - metric->value;
    double share = 100 * fmax(below, above) / fabs(metric->value);

    if (isnan(below) || isnan(above))
        return;
    if (below >= 0 && above >= 0 && fabs(above - below) <= 0.2 * (above + below) && share < 1000)
        tare_buffer_printf(out, " ± %.*f%%", share < 0.095 ? 2 : share < 9.95, share);
    else
        tare_buffer_printf(out, " (%s to %s)", tare_doc_format(doc, metric->lower, unit).text,
                           tare_doc_format(doc, metric->upper, unit).text);
}

static void write_metric(tare_doc *doc, const tare_metric *metric, const char *unit, size_t width)
{
    const tare_quantity value = tare_doc_format(doc, metric->value, unit);
    tare_summary summary;

    add_name(doc, metric->name, width);
    tare_doc_add(doc, TARE_PLAIN, "");
    tare_doc_add(doc, TARE_STRONG, "%s", value.text);
    add_uncertainty(doc, metric, unit);
    if (metric->sample_count > 1 &&
        tare_summarize(&summary, metric->samples, metric->sample_count) == TARE_OK) {
        pad(&doc->text,
            tare_text_width(value.text) + tare_text_width(doc->text.text ? doc->text.text : ""),
            VALUE_WIDTH);
        tare_doc_add(doc, TARE_PLAIN, "");
        tare_doc_add(doc, TARE_MUTED, "median %s, %s to %s, n=%zu",
                     tare_doc_format(doc, summary.median, unit).text,
                     tare_doc_format(doc, summary.min, unit).text,
                     tare_doc_format(doc, summary.max, unit).text, summary.count);
    }
    tare_doc_line(doc, TARE_PLAIN, "");
}

/* Secondary figures share a line. */
static bool is_minor(const tare_run *run, const tare_metric *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, metric->name);

    return def && def->direction == TARE_DIRECTION_INFO &&
           def->priority == TARE_PRIORITY_SECONDARY && isnan(metric->lower);
}

static void write_minor_metrics(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (!is_minor(run, metric))
            continue;
        tare_quantity value = tare_doc_format(doc, metric->value, tare_unit_in(run, metric->name));
        if (doc->text.length + strlen(metric->name) + strlen(value.text) > LINE_WIDTH)
            tare_doc_line(doc, TARE_MUTED, "");
        tare_buffer_printf(&doc->text, "%s%s %s", doc->text.length ? ", " : "  ", metric->name,
                           value.text);
    }
    tare_doc_line(doc, TARE_MUTED, "");
}

/* Neighbours with one cause, such as a missing GPU, share a line. */
static void write_unavailable(tare_doc *doc, const tare_map *unavailable, size_t width)
{
    const char *name, *other;

    for (size_t i = 0, alike; (name = tare_map_key_at(unavailable, i)); i += alike) {
        const char *reason = tare_map_get(unavailable, name);
        for (alike = 1; (other = tare_map_key_at(unavailable, i + alike)) &&
                        strcmp(tare_map_get(unavailable, other), reason) == 0;)
            alike++;
        alike = alike > MOST_ALIKE ? alike : 1;
        add_name(doc, name, width);
        if (alike > 1)
            tare_buffer_printf(&doc->text, "and %zu more ", alike - 1);
        tare_doc_add(doc, TARE_PLAIN, "");
        tare_doc_add(doc, TARE_UNSURE, "unavailable: ");
        tare_doc_lines(doc, TARE_PLAIN, 4, "%s", reason);
    }
}

static size_t widen(size_t width, const char *name)
{
    size_t needed = tare_text_width(name);

    return needed > width && needed <= WIDEST_NAME ? needed : width;
}

static size_t name_column_width(const tare_run *run, const tare_point *point)
{
    const tare_metric *metric;
    const char *name;
    size_t width = 0;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        width = is_minor(run, metric) ? width : widen(width, metric->name);
    for (size_t i = 0; (name = tare_map_key_at(tare_point_unavailable(point), i)); i++)
        width = widen(width, name);
    return width;
}

static void write_point(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    size_t width = name_column_width(run, point);
    const tare_metric *metric;

    tare_add_label(&doc->text, point);
    tare_doc_line(doc, TARE_STRONG, "");
    if (info->status != TARE_OUTCOME_OK) {
        tare_doc_add(doc, tare_outcome_style(info->status),
                     "  %s: ", tare_outcome_name(info->status));
        tare_doc_lines(doc, TARE_PLAIN, 4, "%s", info->reason ? info->reason : "no reason given");
    }
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (!is_minor(run, metric))
            write_metric(doc, metric, tare_unit_in(run, metric->name), width);
    }
    write_unavailable(doc, tare_point_unavailable(point), width);
    write_minor_metrics(doc, run, point);
    tare_write_timeline(doc, point);
    if (doc->options.environment && tare_map_key_at(tare_point_conditions(point), 0)) {
        tare_buffer_add(&doc->text, "  ");
        tare_add_pairs(&doc->text, tare_point_conditions(point));
        tare_doc_line(doc, TARE_MUTED, "");
    }
}

static void write_points(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    const tare_point *point;
    const char *warning;

    if (run && !tare_run_point_at(run, 0) && !tare_run_comparison_at(run, 0) && !tare_is_check(run))
        tare_doc_line(doc, TARE_PLAIN, "This run has no results.");
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        bool is_listed = !tare_is_covered(content, point);
        if (is_listed)
            write_point(doc, run, point);
        for (size_t k = 0;
             !doc->options.omit_warnings && (warning = tare_point_warning_at(point, k)); k++) {
            tare_doc_add(doc, TARE_UNSURE, "%swarning: ", is_listed ? "  " : "");
            if (!is_listed)
                tare_buffer_printf(&doc->text, "%.200s: ", tare_point_get_info(point)->name);
            tare_doc_lines(doc, TARE_PLAIN, 4, "%s", warning);
        }
    }
}

const tare_view tare_point_list_view = {.media = TARE_TERMINAL, .write = write_points};
