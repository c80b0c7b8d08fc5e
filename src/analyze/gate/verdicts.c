/* Ratios and their intervals, worst first. */
#include <stdlib.h>

#include "analyze/gate/check_text.h"
#include "measure/git/bisection.h"
#include "render/finding.h"
#include "render/label.h"
#include "report/page.h"

static void write_row(tare_buffer *out, const tare_run *run, const tare_scale *scale,
                      const tare_comparison *finding, bool has_values)
{
    const char *verdict = tare_verdict_name(finding->verdict),
               *unit = tare_unit_in(run, finding->metric);
    tare_buffer text = {0};

    tare_add_label_of(&text, finding->name, finding->scenario, finding->tags);
    tare_html_take(out, "td", "", &text);
    tare_buffer_printf(out, "<td class=\"word %s\">%s</td>", verdict, verdict);
    tare_html_number(out, finding->ratio, tare_say_ratio(finding->ratio).text);
    tare_strip_value(out, scale, finding->ratio, finding->lower, finding->upper, verdict);
    tare_html_number(out, finding->upper - finding->lower, tare_say_bounds(finding).text);
    tare_html_element(out, "td", "word", finding->metric);
    if (has_values) {
        tare_html_quantity(out, finding->baseline_value, unit);
        tare_html_quantity(out, finding->value, unit);
        tare_add_finding_note(&text, run, finding);
    } else if (finding->baseline) {
        tare_buffer_printf(&text, "against %s, in %zu pairs", finding->baseline, finding->pairs);
    }
    tare_html_take(out, "td", "soft", &text);
}

void tare_html_verdicts(tare_page *page)
{
    tare_scale scale = {"change", "", TARE_SCALE_RATIO};
    size_t total;
    if (!tare_run_comparison_at(page->findings, 0))
        return;

    if (page->bisection && page->findings == tare_bisection_ends(page->bisection))
        page->heading = "The two ends";
    tare_buffer *out = tare_page_begin(page);
    const tare_comparison **findings = tare_findings_by_claim(&total, page->findings);
    size_t rows = total < TARE_MOST_ROWS ? total : TARE_MOST_ROWS;
    bool has_values = tare_is_check(page->findings);
    out->failed |= !findings;
    if (!findings)
        return;

    for (size_t i = 0; i < rows; i++)
        tare_scale_include_ratio(&scale, findings[i]->ratio, findings[i]->lower,
                                 findings[i]->upper);
    tare_html_table_open(out);
    TARE_HEADINGS(out, "Benchmark", "Verdict", "#Change");
    tare_strip_axis(out, &scale);
    TARE_HEADINGS(out, "#Interval", "Metric");
    if (has_values)
        TARE_HEADINGS(out, "#Baseline", "#Current");
    TARE_HEADINGS(out, "Note");
    for (size_t i = 0; i < rows; i++) {
        tare_html_row(out, i);
        write_row(out, page->findings, &scale, findings[i], has_values);
    }
    tare_html_table_close(out, total);
    free(findings);
}
