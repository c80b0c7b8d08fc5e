#include <string.h>

#include "core/base/options.h"
#include "measure/git/bisection.h"
#include "render/finding.h"
#include "render/label.h"
#include "render/terminal.h"

enum {
    CHANGE_WIDTH = 28
};

static void add_change(tare_buffer *out, const tare_comparison *finding)
{
    tare_evidence evidence = tare_comparison_evidence(finding);

    tare_buffer_add(out, tare_say_ratio(evidence.ratio).text);
    if (evidence.lower < evidence.upper)
        tare_buffer_printf(out, " (%s to %s)", tare_say_ratio(evidence.lower).text,
                           tare_say_ratio(evidence.upper).text);
}

void tare_add_bisect_step(tare_buffer *out, const tare_commit *commit)
{
    tare_buffer line = {0}, change = {0};

    if (commit->finding)
        add_change(&change, commit->finding);
    tare_buffer_printf(&line, "%.10s  %-7s  ", commit->id, tare_commit_state_name(commit->state));
    tare_add_fitted(&line, change.text ? change.text : "", CHANGE_WIDTH);
    tare_buffer_printf(&line, "  %.72s", commit->subject);
    if (commit->reason)
        tare_buffer_printf(&line, " (%.*s)", (int)strcspn(commit->reason, ":\n"), commit->reason);
    tare_add_escaped(out, line.text ? line.text : "");
    out->failed |= line.failed;
    tare_buffer_clear(&line);
    tare_buffer_clear(&change);
}

static void write_commit(tare_screen *screen, const tare_commit *commit)
{
    tare_buffer line = {0};

    tare_buffer_printf(&line, "  %s %s", commit->id, commit->subject);
    tare_screen_take_line(screen, TARE_BOLD, &line);
}

tare_bisect_words tare_bisect_outcome_words(tare_bisect_outcome outcome)
{
    static const tare_bisect_words words[] = {
        [TARE_BISECT_NO_LOSS] = {"no loss",
                                 "the later end was not shown to be worse, so no commit is named"},
        [TARE_BISECT_FOUND] = {"found", "the first bad commit is"},
        [TARE_BISECT_GRADUAL] = {"gradual",
                                 "no commit explains half of the loss. The halfway point is at"},
        [TARE_BISECT_AMBIGUOUS] = {"ambiguous",
                                   "commits were skipped, so the first bad one is any of"}};

    return words[outcome];
}

void tare_add_bisect_effect(tare_buffer *out, const tare_bisection *bisection)
{
    const tare_comparison *total = bisection->info.total;
    tare_buffer subject = {0};

    tare_buffer_printf(&subject, "the %s of `", total->metric);
    tare_add_label_of(&subject, total->name, total->scenario, total->tags);
    tare_buffer_add(out,
                    bisection->high - bisection->low > 1 ? "Together they change " : "It changes ");
    tare_add_escaped(out, subject.text ? subject.text : "");
    tare_buffer_add(out, "` by ");
    add_change(out, bisection->info.effect);
    tare_buffer_printf(out, ".\nThe whole range of %zu commit%s changes it by ",
                       bisection->count - 1, bisection->count == 2 ? "" : "s");
    add_change(out, total);
    tare_buffer_add(out, ".");
    if (bisection->other_losses > 0)
        tare_buffer_printf(out, "\n%zu more got worse, by less. Follow one of those with a filter.",
                           bisection->other_losses);
    out->failed |= subject.failed;
    tare_buffer_clear(&subject);
}

/* Without a loss, what there is to show is the comparison of the ends. */
static void write_ends(tare_screen *screen, const tare_bisection *bisection)
{
    const tare_run *ends = tare_bisection_ends(bisection);
    tare_report_options view = {.size = sizeof view, .color = screen->color};
    char *text = NULL;

    if (ends) {
        screen->out.failed |= tare_report_text(&text, ends, &view) != TARE_OK;
        tare_buffer_printf(&screen->out, "%s\n", text ? text : "");
    }
    tare_free(text);
}

tare_status tare_report_bisection(char **out, const tare_bisection *bisection,
                                  const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(bisection);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color};
    const tare_bisection_info *info = &bisection->info;
    tare_bisect_words words = tare_bisect_outcome_words(info->outcome);
    if (!info->first_bad)
        write_ends(&screen, bisection);
    tare_screen_add(&screen, info->outcome == TARE_BISECT_FOUND ? TARE_RED : TARE_YELLOW,
                    words.name);
    tare_buffer_printf(&screen.out, ": %s%s\n", words.finding, info->first_bad ? "" : ".");
    for (size_t i = bisection->low + 1; info->first_bad && i <= bisection->high; i++)
        write_commit(&screen, &bisection->commits[i]);
    if (info->effect) {
        tare_add_bisect_effect(&screen.out, bisection);
        tare_buffer_add(&screen.out, "\n");
    }
    return tare_buffer_finish(out, &screen.out);
}
