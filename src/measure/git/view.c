/* What a bisection found, and each tested commit against the good end. */
#include <string.h>

#include "measure/git/bisection.h"
#include "render/finding.h"
#include "render/view.h"

enum {
    CHANGE_WIDTH = 28,
    MOST_NAMED = 3 /* in a page's headline; its table has them all */
};

static void add_change(tare_buffer *out, const tare_comparison *finding)
{
    tare_evidence evidence = tare_comparison_evidence(finding);

    tare_buffer_add(out, tare_say_ratio(evidence.ratio).text);
    if (evidence.lower < evidence.upper)
        tare_buffer_printf(out, " (%s to %s)", tare_say_ratio(evidence.lower).text,
                           tare_say_ratio(evidence.upper).text);
}

void tare_add_bisect_step(tare_buffer *out, const tare_bisect_step *step)
{
    const tare_commit *commit = step->commit;
    tare_buffer line = {0}, change = {0};

    if (step->finding)
        add_change(&change, step->finding);
    tare_buffer_printf(&line, "%.10s  %-7s  ", commit->id, tare_step_state_name(step));
    tare_add_fitted(&line, change.text ? change.text : "", CHANGE_WIDTH);
    tare_buffer_printf(&line, "  %.72s", commit->subject);
    if (step->reason)
        tare_buffer_printf(&line, " (%.*s)", (int)strcspn(step->reason, ":\n"), step->reason);
    tare_add_escaped(out, line.text ? line.text : "");
    out->failed |= line.failed;
    tare_buffer_clear(&line);
    tare_buffer_clear(&change);
}

static void write_effect(tare_doc *doc, const tare_bisection *bisection)
{
    const tare_comparison *total = bisection->info.total;
    tare_buffer *text = &doc->text;

    tare_doc_add(doc, TARE_PLAIN, "%s the %s of ",
                 bisection->high - bisection->low > 1 ? "Together they change" : "It changes",
                 total->metric);
    tare_buffer_add(text, "`");
    tare_add_label_of(text, total->name, total->scenario, total->tags);
    tare_doc_add(doc, TARE_PROSE, "` by ");
    add_change(text, bisection->info.effect);
    tare_doc_line(doc, TARE_PLAIN, ".");
    tare_buffer_printf(text, "The whole range of %zu commit%s changes it by ", bisection->count - 1,
                       tare_plural(bisection->count - 1));
    add_change(text, total);
    tare_doc_line(doc, TARE_PLAIN, ".");
    if (bisection->other_losses > 0)
        tare_doc_line(doc, TARE_PLAIN,
                      "%zu more got worse, by less. Follow one of those with a filter.",
                      bisection->other_losses);
}

static bool write_outcome(tare_doc *doc, const tare_content *content)
{
    static const char *const words[][2] = {
        [TARE_BISECT_NO_LOSS] = {"no loss", "the later end is no worse, so no commit is named"},
        [TARE_BISECT_FOUND] = {"found", "the first bad commit is"},
        [TARE_BISECT_GRADUAL] = {"gradual",
                                 "no commit explains half of the loss. The halfway point is at"},
        [TARE_BISECT_AMBIGUOUS] = {"ambiguous",
                                   "commits were skipped, so the first bad one is any of"},
        [TARE_BISECT_UNSURE] = {"not sure",
                                "noise hides the first bad commit, which is likely among"}};
    static const char *const unsure_of_ends[] = {
        "not sure", "noise hides whether the later end is worse, so no commit is named"};

    const tare_bisection *bisection = content->bisection;
    if (!bisection)
        return false;

    tare_bisect_outcome outcome = bisection->info.outcome;
    const tare_commit *suspects = bisection->commits + bisection->low + 1;
    size_t count = bisection->info.first_bad ? bisection->high - bisection->low : 0;
    const char *const *said =
        outcome == TARE_BISECT_UNSURE && count == 0 ? unsure_of_ends : words[outcome];
    bool is_page = doc->medium == TARE_PAGE;
    doc->role = TARE_HEADLINE;
    tare_doc_gap(doc);
    tare_buffer_add(&doc->text, said[is_page]);
    if (is_page && doc->text.text)
        *doc->text.text -= 'a' - 'A';
    tare_doc_add(doc, outcome == TARE_BISECT_FOUND ? TARE_WORSE : TARE_UNSURE, "");
    if (!is_page)
        tare_buffer_printf(&doc->text, ": %s%s", said[1], count ? "" : ".");
    for (size_t i = 0; is_page && i < count && i < MOST_NAMED; i++)
        tare_buffer_printf(&doc->text, "%s %.10s", i ? "," : "", suspects[i].id);
    if (is_page && count > MOST_NAMED)
        tare_buffer_printf(&doc->text, " and %zu more", count - MOST_NAMED);
    if (is_page && count == 1)
        tare_buffer_printf(&doc->text, ": %s", suspects->subject);
    tare_doc_line(doc, TARE_PLAIN, "");
    for (size_t i = 0; !is_page && i < count; i++)
        tare_doc_line(doc, TARE_STRONG, "  %s %s", suspects[i].id, suspects[i].subject);
    if (bisection->info.effect)
        write_effect(doc, bisection);
    if (outcome == TARE_BISECT_UNSURE && count > 0)
        tare_doc_line(doc, TARE_MUTED,
                      "Bisect these again with more time, or for a command with --together.");
    return true;
}

/* A terminal has had these as they were tested. */
static void write_commits(tare_doc *doc, const tare_content *content)
{
    static const tare_style styles[] = {[TARE_COMMIT_GOOD] = TARE_PLAIN,
                                        [TARE_COMMIT_BAD] = TARE_WORSE,
                                        [TARE_COMMIT_SKIPPED] = TARE_MUTED};
    const tare_bisection *bisection = content->bisection;
    if (!bisection || !bisection->info.first_bad)
        return;

    TARE_COLUMNS(doc, {"Subject"}, {"Commit", TARE_WORDS}, {"Place", TARE_NUMBERS},
                 {"State", TARE_WORDS}, {"Since the good end", TARE_NUMBERS}, {"", TARE_RATIOS},
                 {"Interval", TARE_WORDS}, {"Note"});
    for (size_t i = 0; i < bisection->count; i++) {
        const tare_commit *commit = &bisection->commits[i];
        const tare_bisect_step *step = commit->latest;
        tare_evidence none = {i == 0 && bisection->info.total ? 1 : NAN, NAN, NAN};
        if (!step)
            continue;
        tare_doc_cell(doc, TARE_PLAIN, "%s", commit->subject);
        tare_doc_cell(doc, TARE_PLAIN, "%.10s", commit->id);
        tare_doc_quantity(doc, TARE_PLAIN, (double)i, "");
        tare_doc_cell(doc, styles[step->state], "%s", tare_step_state_name(step));
        tare_doc_change(doc, styles[step->state],
                        step->finding ? tare_comparison_evidence(step->finding) : none);
        tare_doc_cell(doc, TARE_MUTED, "%s", step->reason ? step->reason : "");
    }
    tare_doc_end_table(doc);
}

const tare_view tare_bisection_view = {.title = "Commits tested",
                                       .media = TARE_PAGE,
                                       .write = write_commits,
                                       .headline = write_outcome,
                                       .has_text_headline = true};
