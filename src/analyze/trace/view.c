/* A comparison of two traces, with the largest changes first. */
#include <stdlib.h>

#include "analyze/profile/view.h"
#include "render/finding.h"

enum {
    SHORT_TABLE_ROWS = 15
};

static int by_change(const void *a, const void *b)
{
    const tare_comparison *const *left = a, *const *right = b;
    double first = fabs((*left)->value - (*left)->baseline_value),
           second = fabs((*right)->value - (*right)->baseline_value);

    return (first < second) - (first > second);
}

static void write_row(tare_doc *doc, const tare_comparison *each)
{
    tare_style style = tare_verdict_style(each->verdict);

    tare_doc_function_name(doc, each->name);
    tare_doc_quantity(doc, TARE_PLAIN, each->baseline_value > 0 ? each->baseline_value : NAN, "s");
    tare_doc_quantity(doc, TARE_PLAIN, each->value > 0 ? each->value : NAN, "s");
    tare_doc_change(doc, style, (tare_evidence){each->ratio, each->lower, each->upper});
    tare_doc_cell(doc, style, "%s", tare_verdict_name(each->verdict));
}

static void write_changes(tare_doc *doc, const tare_content *content)
{
    const tare_comparison *each;
    tare_list sorted = {0};
    size_t shown = 0;

    for (size_t i = 1; (each = tare_run_comparison_at(content->run, i)); i++)
        doc->out.failed |= tare_list_push(&sorted, (void *)each, tare_keep) != TARE_OK;
    if (sorted.count > 1)
        qsort(sorted.items, sorted.count, sizeof(void *), by_change);
    TARE_COLUMNS(doc, {"In a step"}, {"Before", TARE_NUMBERS}, {"After", TARE_NUMBERS},
                 {"Change", TARE_NUMBERS}, {"", TARE_RATIOS}, {"Interval", TARE_NUMBERS},
                 {"Verdict", TARE_WORDS});
    while (shown < sorted.count &&
           (shown < SHORT_TABLE_ROWS || doc->options.everything || doc->medium == TARE_PAGE))
        write_row(doc, sorted.items[shown++]);
    tare_doc_end_table(doc);
    if (shown < sorted.count)
        tare_doc_line(doc, TARE_MUTED, "And %zu that changed less.", sorted.count - shown);
    tare_list_clear(&sorted, tare_keep);
}

static bool write_verdict(tare_doc *doc, const tare_content *content)
{
    const tare_comparison *step = tare_run_comparison_at(content->run, 0);
    if (!step || !step->baseline)
        return false;

    tare_doc_gap(doc);
    doc->role = TARE_HEADLINE;
    tare_doc_add(doc, tare_verdict_style(step->verdict), "%s", tare_verdict_name(step->verdict));
    tare_buffer_printf(&doc->text, ": a step takes %s in `%.200s`, and %s in `%.200s`",
                       tare_format_quantity(step->value, "s").text,
                       tare_map_text(tare_run_metadata(content->run), "trace"),
                       tare_format_quantity(step->baseline_value, "s").text, step->baseline);
    if (step->lower < step->upper)
        tare_buffer_printf(&doc->text, " (%s)", tare_say_bounds(step->lower, step->upper).text);
    tare_doc_line(doc, TARE_PROSE, ".");
    tare_doc_line(doc, TARE_MUTED,
                  "The traces were not paired: the intervals cover the noise between steps, and "
                  "not that between runs or machines.%s",
                  isnan(step->lower) ? " An interval takes two steps on each side." : "");
    return true;
}

static bool is_traced(const tare_point *point)
{
    return tare_point_is_in(point, "traced function") || tare_point_is_in(point, "traced step");
}

const tare_view tare_trace_comparison_view = {.title = "Changes",
                                              .kind = "trace_comparison",
                                              .write = write_changes,
                                              .headline = write_verdict,
                                              .has_text_headline = true,
                                              .covers = is_traced};
