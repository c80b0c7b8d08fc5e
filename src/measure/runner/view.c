/* The verdicts of a paired comparison as sentences, and its gate in one line. */
#include <string.h>

#include "analyze/profile/attribution_view.h"
#include "measure/runner/speed_rank_view.h"
#include "render/finding.h"
#include "render/sentence.h"
#include "render/view.h"

enum {
    MOST_ON_A_PAGE = 5, /* its table has them all */
    MOST_NAMED = 3      /* in the gate's line */
};

static bool is_of(const tare_comparison *comparison, const char *metric)
{
    return comparison && strcmp(comparison->metric, metric) == 0;
}

/* "the slowdown is above 2%" */
static void add_gate_clause(tare_buffer *out, const tare_comparison *comparison, bool is_named)
{
    static const char *const words[][2] = {
        [TARE_GATE_PASSED] = {"any", "is within"},
        [TARE_GATE_UNDECIDED] = {"this does not settle whether a", "is above"},
        [TARE_GATE_FAILED] = {"the", "is above"}};

    tare_buffer_printf(out, "%s ", words[comparison->gate][0]);
    if (is_of(comparison, "time"))
        tare_buffer_add(out, "slowdown");
    else
        tare_buffer_printf(out, "loss in %s", tare_metric_words(comparison->metric));
    if (is_named)
        tare_buffer_printf(out, " of `%s`", comparison->name);
    tare_buffer_printf(out, " %s %g%%", words[comparison->gate][1], 100 * comparison->threshold);
}

static void write_gate(tare_doc *doc, const tare_run *run)
{
    static const tare_style styles[] = {[TARE_GATE_PASSED] = TARE_BETTER,
                                        [TARE_GATE_UNDECIDED] = TARE_UNSURE,
                                        [TARE_GATE_FAILED] = TARE_WORSE};
    const tare_comparison *each, *first = NULL;
    tare_gate gate = tare_run_gate(run);
    bool has_several = tare_run_point_count(run) > 2 && gate != TARE_GATE_PASSED;
    size_t clauses = 0;
    if (gate == TARE_GATE_NONE)
        return;

    tare_doc_add(doc, styles[gate], "gate %s", tare_gate_name(gate));
    for (size_t i = 0; (each = tare_run_comparison_at(run, i)); i++) {
        if (each->gate != gate || isnan(each->threshold))
            continue;
        first = first ? first : each;
        /* Every candidate passed the same thresholds, so the first stands for all. */
        if ((gate == TARE_GATE_PASSED && strcmp(each->name, first->name) != 0) ||
            ++clauses > MOST_NAMED)
            continue;
        tare_buffer_add(&doc->text, clauses == 1 ? ": " : "; ");
        add_gate_clause(&doc->text, each, has_several);
    }
    if (clauses > MOST_NAMED)
        tare_buffer_printf(&doc->text, "; and %zu more", clauses - MOST_NAMED);
    tare_doc_line(doc, TARE_PROSE, "%s", clauses > 0 ? "." : "");
}

static bool is_about_same_sides(const tare_comparison *a, const tare_comparison *b)
{
    return b && strcmp(a->name, b->name) == 0 && tare_map_equal(a->tags, b->tags);
}

/* What tare measures unasked is a line under the verdict on time. */
static bool is_side_note(const tare_comparison *comparison)
{
    return comparison->gate == TARE_GATE_NONE &&
           (is_of(comparison, "cpu_time") || is_of(comparison, "peak_rss_bytes"));
}

/* Those of other metrics follow all those of times, with the candidates in the same order. Returns
 * where the next candidate's begin. */
static size_t add_side_notes(tare_buffer *out, const tare_run *run, size_t time_at,
                             size_t others_at)
{
    const tare_comparison *time = tare_run_comparison_at(run, time_at);
    const tare_comparison *next = tare_run_comparison_at(run, time_at + 1);

    if (time_at + 1 < others_at && is_about_same_sides(time, next) && is_side_note(next) &&
        time->basis != TARE_BASIS_CPU_TIME)
        tare_add_side_note(out, next);
    while (is_about_same_sides(time, next = tare_run_comparison_at(run, others_at))) {
        if (is_side_note(next))
            tare_add_side_note(out, next);
        others_at++;
    }
    return others_at;
}

static size_t count_times(const tare_run *run)
{
    const tare_comparison *each;
    size_t count = 0;

    while ((each = tare_run_comparison_at(run, count)) &&
           (is_of(each, "time") || (is_of(each, "cpu_time") && is_side_note(each))))
        count++;
    return count;
}

/* Says what the times mean if the commands ran together, and otherwise offers that. */
static void write_method(tare_doc *doc, const tare_run *run, bool is_undecided)
{
    const tare_point *last = tare_run_point_at(run, tare_run_point_count(run) - 1);
    const char *together = last ? tare_map_get(tare_point_conditions(last), "together") : NULL;

    if (together)
        tare_doc_line(
            doc, TARE_MUTED,
            "The commands ran together, %s. Their times are of shared running, not of each alone.",
            together);
    else if (is_undecided && last && tare_point_is_in(last, "command"))
        tare_doc_line(doc, TARE_MUTED,
                      "If the commands can run at the same time, --together cancels most of a busy "
                      "machine's noise.");
}

static bool write_verdicts(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->findings;
    const tare_comparison *comparison;
    size_t count = 0, times = count_times(run), others_at = times;
    bool is_undecided = false;

    for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++) {
        tare_verdict verdict = comparison->verdict;
        if (i > 0 && i < others_at && is_side_note(comparison))
            continue;
        if (count == MOST_ON_A_PAGE && doc->medium == TARE_PAGE)
            break;
        tare_doc_gap(doc);
        doc->role = count++ == 0 ? TARE_HEADLINE : TARE_PARAGRAPH;
        tare_doc_add(doc, verdict == TARE_VERDICT_SAME ? TARE_STRONG : tare_verdict_style(verdict),
                     "%s", tare_verdict_name(verdict));
        tare_buffer_add(&doc->text, ": ");
        tare_add_verdict(&doc->text, run, comparison);
        is_undecided |=
            i < times && tare_is_undecided(comparison) && verdict != TARE_VERDICT_INCOMPARABLE;
        if (i < times)
            others_at = add_side_notes(&doc->text, run, i, others_at);
        tare_doc_lines(doc, TARE_PROSE, 2, "");
    }
    if (count > 0)
        tare_write_explanations(doc, content->explained);
    if (count > 1) {
        tare_doc_gap(doc);
        tare_write_speed_ranks(doc, run);
    }
    if (count > 0)
        write_method(doc, run, is_undecided);
    write_gate(doc, run);
    return count > 0;
}

const tare_view tare_comparison_view = {
    .headline = write_verdicts, .has_text_headline = true, .headline_explains = true};
