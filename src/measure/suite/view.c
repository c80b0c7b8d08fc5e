/* A suite's results, as a table. */
#include <string.h>

#include "data/formats/text.h"
#include "render/view.h"

static bool is_benchmark(const tare_point *point)
{
    return !tare_point_is_in(point, "command");
}

static bool has_a_column(const char *metric)
{
    return tare_is_one_of(metric, "time|items_per_second|bytes_per_second");
}

static void add_row(tare_doc *doc, const tare_run *run, const tare_point *point)
{
    const tare_metric *time = tare_point_metric(point, "time"), *metric;
    tare_outcome outcome = tare_point_get_info(point)->status;
    double spread = time ? time->upper / time->value - 1 : NAN;

    tare_doc_label(doc, point);
    if (outcome == TARE_OUTCOME_OK)
        tare_doc_quantity(doc, TARE_STRONG, tare_point_value(point, "time"), "s");
    else
        tare_doc_cell(doc, tare_outcome_style(outcome), "%s", tare_outcome_name(outcome));
    tare_doc_number(doc, TARE_MUTED, spread, "± %.1f%%", 100 * spread);
    tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "items_per_second"), "items/s");
    tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "bytes_per_second"), "B/s");
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, metric->name);
        if (def && strcmp(def->group, TARE_OWN_METRICS) == 0 && !has_a_column(metric->name))
            tare_buffer_printf(&doc->text, "%s%s %s", doc->text.length ? ", " : "", metric->name,
                               tare_format_quantity(metric->value, def->unit).text);
    }
    tare_doc_cell(doc, TARE_PLAIN, "");
}

/* What does not fit a row: a scaling fit, or why there is no result. */
static void write_note(tare_doc *doc, const tare_point *point, const tare_metric *exponent)
{
    const char *complexity = tare_map_get(tare_point_conditions(point), "complexity");
    const tare_point_info *info = tare_point_get_info(point);

    tare_add_label_of(&doc->text, info->name, "function", tare_point_tags(point));
    if (!exponent) {
        tare_doc_add(doc, tare_outcome_style(info->status), ": ");
        tare_doc_lines(doc, TARE_PLAIN, 4, "%s", info->reason);
        return;
    }
    tare_doc_line(doc, TARE_PLAIN, " takes %s × n^%.2f (%.2f to %.2f)%s%s",
                  tare_format_quantity(tare_point_value(point, "scaling_coefficient"), "s").text,
                  exponent->value, exponent->lower, exponent->upper, complexity ? ": " : "",
                  !complexity                          ? ""
                  : strcmp(complexity, "unknown") == 0 ? "a poor fit"
                                                       : complexity);
}

static void write_suite(tare_doc *doc, const tare_content *content)
{
    const tare_point *point;

    TARE_COLUMNS(doc, {"benchmark"}, {"time", TARE_NUMBERS}, {""}, {"items", TARE_NUMBERS},
                 {"bytes", TARE_NUMBERS}, {""});
    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        if (is_benchmark(point) && !tare_point_metric(point, "scaling_exponent"))
            add_row(doc, content->run, point);
    }
    tare_doc_end_table(doc);
    for (size_t i = 0, notes = 0; (point = tare_run_point_at(content->run, i)); i++) {
        const tare_metric *exponent = tare_point_metric(point, "scaling_exponent");
        if (!is_benchmark(point) || (!exponent && !tare_point_get_info(point)->reason))
            continue;
        if (notes++ == 0)
            tare_doc_gap(doc);
        write_note(doc, point, exponent);
    }
}

const tare_view tare_suite_view = {
    .kind = "suite", .media = TARE_NOT_PAGE, .write = write_suite, .covers = is_benchmark};

/* The gate's view has a row for each of these. */
static bool is_compared(const tare_point *point)
{
    return tare_point_is_in(point, "function") || tare_point_is_in(point, "scaling") ||
           tare_point_is_in(point, "benchmark");
}

const tare_view tare_suite_comparison_view = {.kind = "suite_comparison", .covers = is_compared};
