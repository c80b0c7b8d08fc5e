/* A bisection: what it found, and each tested commit against the good end. */
#include "measure/git/bisection.h"

#include <ctype.h>
#include <string.h>

#include "core/stats/judge.h"
#include "render/finding.h"
#include "report/page.h"

enum {
    MOST_NAMED = 3 /* in the headline; the table has them all */
};

bool tare_html_bisection_answer(const tare_page *page)
{
    const tare_bisection *bisection = page->bisection;
    tare_buffer text = {0};
    if (!bisection)
        return false;

    const tare_bisection_info *info = &bisection->info;
    const char *finding = tare_bisect_outcome_words(info->outcome).finding;
    size_t suspects = info->first_bad ? bisection->high - bisection->low : 0;
    tare_buffer_printf(&text, "%c%s", toupper((unsigned char)*finding), finding + 1);
    for (size_t i = 0; i < suspects && i < MOST_NAMED; i++)
        tare_buffer_printf(&text, "%s %.10s", i ? "," : "",
                           bisection->commits[bisection->low + 1 + i].id);
    if (suspects > MOST_NAMED)
        tare_buffer_printf(&text, " and %zu more", suspects - MOST_NAMED);
    if (suspects == 1)
        tare_buffer_printf(&text, ": %s", bisection->commits[bisection->high].subject);
    tare_html_take(page->out, "h1", info->outcome == TARE_BISECT_FOUND ? "worse" : "inconclusive",
                   &text);

    if (info->effect)
        tare_add_bisect_effect(&text, bisection);
    for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));)
        tare_html_sentence(page->out, "p", "", line);
    page->out->failed |= text.failed;
    tare_buffer_clear(&text);
    return true;
}

/* The good end is what the others are held against. */
static tare_evidence change_at(const tare_bisection *bisection, size_t index)
{
    const tare_comparison *finding = bisection->commits[index].finding;

    if (finding)
        return tare_comparison_evidence(finding);
    return (tare_evidence){
        .ratio = index == 0 && bisection->info.total ? 1 : NAN, .lower = NAN, .upper = NAN};
}

static void write_row(tare_buffer *out, const tare_bisection *bisection, size_t index,
                      const tare_scale *scale)
{
    static const char *const styles[] = {
        [TARE_COMMIT_SKIPPED] = "soft", [TARE_COMMIT_GOOD] = "same", [TARE_COMMIT_BAD] = "worse"};
    const tare_commit *commit = &bisection->commits[index];
    const char *style = styles[commit->state];
    tare_evidence change = change_at(bisection, index);
    tare_comparison bounds = {.lower = change.lower, .upper = change.upper};

    tare_html_element(out, "td", "", commit->subject);
    tare_html_printf(out, "td", "number", "%.10s", commit->id);
    tare_html_quantity(out, (double)index, "");
    tare_buffer_printf(out, "<td class=\"word %s\">%s</td>", style,
                       tare_commit_state_name(commit->state));
    if (bisection->info.total) {
        tare_html_number(out, change.ratio, tare_say_ratio(change.ratio).text);
        tare_strip_value(out, scale, change.ratio, change.lower, change.upper, style);
        tare_html_number(out, change.upper - change.lower, tare_say_bounds(&bounds).text);
    }
    tare_html_element(out, "td", "soft", commit->reason ? commit->reason : "");
}

void tare_html_bisection(tare_page *page)
{
    const tare_bisection *bisection = page->bisection;
    tare_scale scale = {"change", "", TARE_SCALE_RATIO};
    if (!bisection || !bisection->info.first_bad)
        return;

    tare_buffer *out = tare_page_begin(page);
    for (size_t i = 0; i < bisection->count; i++) {
        tare_evidence change = change_at(bisection, i);
        tare_scale_include_ratio(&scale, change.ratio, change.lower, change.upper);
    }
    tare_html_table_open(out);
    TARE_HEADINGS(out, "Subject", "#Commit", "#Place", "State");
    if (bisection->info.total) {
        TARE_HEADINGS(out, "#Since the good end");
        tare_strip_axis(out, &scale);
        TARE_HEADINGS(out, "#Interval");
    }
    TARE_HEADINGS(out, "Note");
    for (size_t i = 0, row = 0; i < bisection->count && row < TARE_MOST_ROWS; i++) {
        if (!bisection->commits[i].tested)
            continue;
        tare_html_row(out, row++);
        write_row(out, bisection, i, &scale);
    }
    tare_html_table_close(out, bisection->steps.count);
}
