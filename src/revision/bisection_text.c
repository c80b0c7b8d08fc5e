#include <string.h>

#include "base/options.h"
#include "report/finding.h"
#include "report/label.h"
#include "report/terminal.h"
#include "revision/bisection.h"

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

static void write_effect(tare_screen *screen, const tare_bisection *bisection)
{
    const tare_comparison *total = bisection->info.total;
    tare_buffer line = {0};

    tare_buffer_printf(&line, "%s the %s of `",
                       bisection->high - bisection->low > 1 ? "Together they change" : "It changes",
                       total->metric);
    tare_add_label_of(&line, total->name, total->scenario, total->tags);
    tare_buffer_add(&line, "` by ");
    add_change(&line, bisection->info.effect);
    tare_buffer_add(&line, ".");
    tare_screen_take_line(screen, TARE_PLAIN, &line);
    tare_buffer_printf(&line, "The whole range of %zu commit%s changes it by ",
                       bisection->count - 1, bisection->count == 2 ? "" : "s");
    add_change(&line, total);
    tare_buffer_add(&line, ".");
    tare_screen_take_line(screen, TARE_PLAIN, &line);
    if (bisection->other_losses > 0)
        tare_buffer_printf(&line, "%zu more got worse, by less. Follow one of those with a filter.",
                           bisection->other_losses);
    tare_screen_take_line(screen, TARE_DIM, &line);
}

static void write_no_loss(tare_screen *screen, const tare_bisection *bisection)
{
    const tare_run *ends = bisection->commits[bisection->count - 1].run;
    tare_report_options view = {.size = sizeof view, .color = screen->color};
    char *text = NULL;

    if (ends) {
        screen->out.failed |= tare_report_text(&text, ends, &view) != TARE_OK;
        tare_buffer_printf(&screen->out, "%s\n", text ? text : "");
    }
    tare_free(text);
    tare_screen_add(screen, TARE_YELLOW, "no loss");
    tare_buffer_add(&screen->out,
                    ": the later end was not shown to be worse, so no commit is named.\n");
}

tare_status tare_report_bisection(char **out, const tare_bisection *bisection,
                                  const tare_report_options *options)
{
    static const char *const findings[][2] = {
        [TARE_BISECT_FOUND] = {"found", "the first bad commit is"},
        [TARE_BISECT_GRADUAL] = {"gradual",
                                 "no commit explains half of the loss. The halfway point is at"},
        [TARE_BISECT_AMBIGUOUS] = {"ambiguous",
                                   "commits were skipped, so the first bad one is any of"}};
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(bisection);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color};
    tare_bisect_outcome outcome = bisection->info.outcome;
    if (outcome == TARE_BISECT_NO_LOSS) {
        write_no_loss(&screen, bisection);
        return tare_buffer_finish(out, &screen.out);
    }
    tare_screen_add(&screen, outcome == TARE_BISECT_FOUND ? TARE_RED : TARE_YELLOW,
                    findings[outcome][0]);
    tare_buffer_printf(&screen.out, ": %s\n", findings[outcome][1]);
    for (size_t i = bisection->low + 1; i <= bisection->high; i++)
        write_commit(&screen, &bisection->commits[i]);
    if (bisection->info.effect)
        write_effect(&screen, bisection);
    return tare_buffer_finish(out, &screen.out);
}
