/* A check as JUnit XML, which CI services show as test results. */
#include <string.h>
#include <tare/check.h>
#include <tare/units.h>

#include "core/model/builtins.h"
#include "core/model/schema.h"
#include "render/finding.h"
#include "render/label.h"
#include "render/text.h"

/* XML cannot hold control characters in any form, so they are spelled out first. */
static void take_text(tare_buffer *out, tare_buffer *text)
{
    tare_buffer visible = {0};

    tare_add_escaped(&visible, text->text ? text->text : "");
    for (const char *at = visible.text; at && *at; at++) {
        bool is_noncharacter = strncmp(at, "\xef\xbf", 2) == 0 && (at[2] & 0xfe) == 0xbe;
        if (strchr("<>&\"", *at))
            tare_buffer_printf(out, "&#%d;", *at);
        else if (is_noncharacter)
            tare_buffer_add(out, "\xef\xbf\xbd");
        else
            tare_buffer_add_bytes(out, at, 1);
        at += is_noncharacter ? 2 : 0;
    }
    out->failed |= text->failed || visible.failed;
    tare_buffer_clear(&visible);
    tare_buffer_clear(text);
}

/* NULL for a pass. */
static const char *element_for(const tare_comparison *finding)
{
    if (finding->gate == TARE_GATE_FAILED || finding->gate == TARE_GATE_UNDECIDED)
        return finding->gate == TARE_GATE_FAILED ? "failure" : "error";
    /* Of functions and commands, which name their baseline, a pass is shown whatever the verdict.
     */
    bool is_shown = finding->gate == TARE_GATE_PASSED && finding->pairs > 0 && finding->baseline;
    return is_shown || finding->verdict == TARE_VERDICT_SAME ||
                   finding->verdict == TARE_VERDICT_BETTER
               ? NULL
               : "skipped";
}

static void describe(tare_buffer *text, const tare_run *run, const tare_comparison *finding)
{
    const char *unit = tare_unit_in(run, finding->metric);
    tare_buffer note = {0};

    tare_buffer_add(text, tare_verdict_name(finding->verdict));
    if (!isnan(finding->value) && !isnan(finding->baseline_value))
        tare_buffer_printf(text, ": %s to %s",
                           tare_format_quantity(finding->baseline_value, unit).text,
                           tare_format_quantity(finding->value, unit).text);
    if (!isnan(finding->ratio))
        tare_buffer_printf(text, ", %s", tare_say_ratio(finding->ratio).text);
    if (*tare_say_bounds(finding->lower, finding->upper).text)
        tare_buffer_printf(text, " (%s)", tare_say_bounds(finding->lower, finding->upper).text);
    if (finding->gate != TARE_GATE_NONE && !isnan(finding->threshold))
        tare_buffer_printf(text, "; gate %s at %g%%", tare_gate_name(finding->gate),
                           100 * finding->threshold);
    tare_add_finding_note(&note, run, finding);
    if (note.text)
        tare_buffer_printf(text, "; %s", note.text);
    text->failed |= note.failed;
    tare_buffer_clear(&note);
}

static void write_case(tare_buffer *out, const tare_run *run, const tare_comparison *finding)
{
    const char *element = element_for(finding);
    tare_buffer text = {0};

    tare_buffer_add(out, "    <testcase classname=\"");
    tare_add_label_of(&text, finding->name, finding->scenario, finding->tags);
    take_text(out, &text);
    tare_buffer_add(out, "\" name=\"");
    tare_buffer_add(&text, finding->metric);
    take_text(out, &text);
    if (element)
        tare_buffer_printf(out, "\"><%s message=\"", element);
    else
        tare_buffer_add(out, "\"><system-out>");
    describe(&text, run, finding);
    take_text(out, &text);
    tare_buffer_add(out, element ? "\"/></testcase>\n" : "</system-out></testcase>\n");
}

static size_t count_elements(const tare_run *run, const char *element)
{
    const tare_comparison *finding;
    size_t count = 0;

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++)
        count += !element || (element_for(finding) && strcmp(element_for(finding), element) == 0);
    return count;
}

tare_status tare_report_junit(char **out, const tare_run *run)
{
    tare_buffer xml = {0};
    const tare_comparison *finding;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);

    /* A suite without a failing test would show as a pass. */
    bool is_empty = tare_run_gate(run) == TARE_GATE_NONE;
    tare_buffer_printf(&xml,
                       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                       "  <testsuite name=\"tare check\" tests=\"%zu\" failures=\"%zu\" "
                       "errors=\"%zu\" skipped=\"%zu\">\n",
                       count_elements(run, NULL) + is_empty, count_elements(run, "failure"),
                       count_elements(run, "error") + is_empty, count_elements(run, "skipped"));
    if (is_empty)
        tare_buffer_add(&xml, "    <testcase classname=\"tare\" name=\"gate\">"
                              "<error message=\"nothing was compared\"/></testcase>\n");
    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++)
        write_case(&xml, run, finding);
    tare_buffer_add(&xml, "  </testsuite>\n</testsuites>\n");
    return tare_buffer_finish(out, &xml);
}
