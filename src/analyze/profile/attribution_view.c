/* The functions that a difference is in, as sentences and as a differential flame graph. */
#include "analyze/profile/attribution_view.h"

#include "core/base/number.h"
#include "core/model/explanation.h"
#include "render/renderer.h"
#include "render/view.h"

enum {
    MOST_LINES = 8 /* for one subject */
};

static void add_function(tare_doc *doc, const char *before, const char *name)
{
    const char *quote = doc->medium == TARE_TERMINAL ? "`" : "";

    tare_doc_add(doc, TARE_PLAIN, "%s%s", before, quote);
    tare_doc_add(doc, TARE_CODE, "%s", name);
    tare_doc_add(doc, TARE_PLAIN, "%s", quote);
}

static void write_move(tare_doc *doc, const tare_attribution *found)
{
    const char *other = found->counterpart ? found->counterpart : "another function";

    tare_doc_add(doc, TARE_PLAIN, "  %.1f%% ", 100 * fabs(found->share));
    tare_doc_add(doc, TARE_UNSURE, "moved");
    add_function(doc, " from ", found->share < 0 ? found->name : other);
    add_function(doc, " to ", found->share < 0 ? other : found->name);
    tare_doc_line(doc, TARE_PLAIN, ".");
}

static void write_change(tare_doc *doc, const tare_attribution *found)
{
    bool is_worse = found->verdict == TARE_ATTRIBUTION_WORSE;

    tare_doc_add(doc, TARE_PLAIN, "  ");
    tare_doc_add(doc, is_worse ? TARE_WORSE : TARE_BETTER, "%.1f%%", 100 * fabs(found->share));
    tare_doc_add(doc, TARE_PLAIN, " (%.1f to %.1f) is %s time",
                 100 * fabs(is_worse ? found->lower : found->upper),
                 100 * fabs(is_worse ? found->upper : found->lower), is_worse ? "more" : "less");
    if (found->callee)
        add_function(doc, " in ", found->callee);
    add_function(doc, found->callee ? ", called from " : " in ", found->name);
    if (found->file)
        tare_doc_add(doc, TARE_PLAIN, " (%s:%zu)", basename(found->file), found->line);
    if (found->counterpart)
        add_function(doc, " than in ", found->counterpart);
    if (found->caller && !found->callee && !found->counterpart)
        add_function(doc, ", called from ", found->caller);
    tare_doc_line(doc, TARE_PLAIN, ".");
}

/* The other end of a move has said it already. */
static bool is_said(const tare_run *run, size_t index)
{
    const tare_attribution *own = tare_run_attribution_at(run, index);

    for (size_t i = 0; own->verdict == TARE_ATTRIBUTION_MOVED && own->counterpart && i < index;
         i++) {
        const tare_attribution *other = tare_run_attribution_at(run, i);
        if (other->counterpart && strcmp(other->subject, own->subject) == 0 &&
            strcmp(other->name, own->counterpart) == 0 &&
            strcmp(other->counterpart, own->name) == 0)
            return true;
    }
    return false;
}

static void write_explanation(tare_doc *doc, const tare_run *run,
                              const tare_explanation *explanation)
{
    const tare_attribution *found;
    size_t lines = 0;

    for (size_t i = 0; (found = tare_run_attribution_at(run, i)); i++) {
        if (strcmp(found->subject, explanation->subject) != 0 || is_said(run, i) ||
            (++lines > MOST_LINES && !doc->options.everything))
            continue;
        (found->verdict == TARE_ATTRIBUTION_MOVED ? write_move : write_change)(doc, found);
    }
    if (lines > MOST_LINES && !doc->options.everything)
        tare_doc_line(doc, TARE_PLAIN, "  %zu more changed by less, which --all lists.",
                      lines - MOST_LINES);
    if (lines > 0 && !isnan(explanation->unexplained))
        tare_doc_add(doc, TARE_PLAIN, "  %+.1f%% is unexplained.", 100 * explanation->unexplained);
    else if (lines == 0 && explanation->functions > 0)
        tare_doc_add(doc, TARE_PLAIN, "  No function is shown to have changed.");
    if (explanation->functions > 0)
        tare_doc_line(doc, TARE_MUTED, " %zu profiled pair%s tested %zu function%s.",
                      explanation->pairs, tare_plural(explanation->pairs), explanation->functions,
                      tare_plural(explanation->functions));
    if (explanation->note)
        tare_doc_line(doc, TARE_MUTED, "  %s", explanation->note);
}

static bool needs_subjects(const tare_run *run)
{
    return tare_run_explanation_at(run, 1) || tare_run_is(run, "suite_comparison");
}

void tare_write_explanations(tare_doc *doc, const tare_run *run)
{
    const tare_explanation *each;

    for (size_t i = 0; (each = tare_run_explanation_at(run, i)); i++) {
        if (needs_subjects(run) && *each->subject) {
            tare_doc_gap(doc);
            add_function(doc, "In ", each->subject);
            tare_doc_line(doc, TARE_PLAIN, ":");
        }
        write_explanation(doc, run, each);
    }
}

/* A line is "DEPTH WIDTH BEFORE AFTER MARK NAME". One that is not is left out. */
static void draw_line(tare_doc *doc, char *line)
{
    static const tare_style styles[] = {TARE_WORSE, TARE_BETTER, TARE_UNSURE, TARE_PLAIN};
    static const char marks[] = "wbm-", *const words[] = {": more time", ": less time", ": moved",
                                                          ""};
    double numbers[4];

    for (size_t i = 0; i < TARE_COUNT_OF(numbers); i++)
        numbers[i] = tare_read_double(line, &line);

    const char *mark = strlen(line) > 3 ? strchr(marks, line[1]) : NULL;
    if (mark && numbers[0] >= 0 && numbers[0] < TARE_MOST_FLAME_ROWS)
        tare_doc_flame_box(
            doc, (tare_flame_box){line + 3, (size_t)numbers[0], numbers[1], styles[mark - marks]},
            "%s%s\n%.1f%% before, %.1f%% after", line + 3, words[mark - marks], 100 * numbers[2],
            100 * numbers[3]);
}

static void draw_differences(tare_doc *doc, const tare_content *content)
{
    const tare_explanation *each;

    for (size_t i = 0; (each = tare_run_explanation_at(content->explained, i)); i++) {
        tare_buffer_add(&doc->text, each->stacks ? each->stacks : "");
        char *text = tare_doc_take_text(doc), *rest = text;
        if (text && *text) {
            if (needs_subjects(content->explained))
                tare_doc_heading(doc, "%s", each->subject);
            tare_doc_line(doc, TARE_MUTED,
                          "Only what is shown to differ has a colour: red for more time, blue for "
                          "less and amber for moved. Each call is as wide as on its larger side.");
            tare_doc_flame_graph(doc);
            while (rest)
                draw_line(doc, strsep(&rest, "\n"));
            tare_doc_end_flame_graph(doc);
        }
        tare_free(text);
    }
}

const tare_view tare_attribution_view = {
    .title = "Where the difference is", .media = TARE_PAGE, .write = draw_differences};
