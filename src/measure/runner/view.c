/* The verdicts of a paired comparison, as sentences. */
#include <string.h>

#include "render/finding.h"
#include "render/sentence.h"
#include "render/view.h"

enum {
    MOST_ON_A_PAGE = 5 /* its table has them all */
};

static void write_gate(tare_doc *doc, const tare_comparison *comparison)
{
    static const struct {
        tare_style style;
        const char *heading, *meaning;
    } gates[] = {
        [TARE_GATE_PASSED] = {TARE_BETTER, "gate passed", "any slowdown is within"},
        [TARE_GATE_UNDECIDED] = {TARE_UNSURE, "gate undecided",
                                 "this does not settle whether a slowdown is above"},
        [TARE_GATE_FAILED] = {TARE_WORSE, "gate failed", "the slowdown is above"},
    };
    if (comparison->gate == TARE_GATE_NONE)
        return;

    tare_doc_add(doc, gates[comparison->gate].style, "%s", gates[comparison->gate].heading);
    if (!isnan(comparison->threshold))
        tare_buffer_printf(&doc->text, ": %s %g%%.", gates[comparison->gate].meaning,
                           100 * comparison->threshold);
    tare_doc_line(doc, TARE_PLAIN, "");
}

static bool is_side_note(const tare_comparison *headline, const tare_comparison *next)
{
    return next && strcmp(next->metric, "cpu_time") == 0 && strcmp(headline->metric, "time") == 0 &&
           strcmp(next->name, headline->name) == 0 && tare_map_equal(next->tags, headline->tags);
}

static bool write_verdicts(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->findings;
    const tare_comparison *comparison;
    size_t count = 0;

    for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++) {
        tare_verdict verdict = comparison->verdict;
        bool has_note = is_side_note(comparison, tare_run_comparison_at(run, i + 1));
        if (count == MOST_ON_A_PAGE && doc->medium == TARE_PAGE)
            break;
        tare_doc_gap(doc);
        doc->role = count++ == 0 ? TARE_HEADLINE : TARE_PARAGRAPH;
        tare_doc_add(doc, verdict == TARE_VERDICT_SAME ? TARE_STRONG : tare_verdict_style(verdict),
                     "%s", tare_verdict_name(verdict));
        tare_buffer_add(&doc->text, ": ");
        tare_add_verdict(&doc->text, run, comparison);
        i += has_note;
        if (has_note && comparison->basis != TARE_BASIS_CPU_TIME)
            tare_add_side_note(&doc->text, tare_run_comparison_at(run, i));
        tare_doc_lines(doc, TARE_PROSE, 2, "");
        write_gate(doc, comparison);
    }
    return count > 0;
}

const tare_view tare_comparison_view = {.headline = write_verdicts, .has_text_headline = true};
