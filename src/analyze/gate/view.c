/* A gate's findings, and the table of any Run's comparisons. */
#include "analyze/gate/view.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/stats/sample.h"
#include "render/finding.h"
#include "render/view.h"

enum {
    ALWAYS_LISTED = 20,
    /* GitHub refuses a comment of over 65,536 characters. */
    MOST_MARKDOWN_ROWS = 100,
    MOST_MARKDOWN_LOGS = 3
};

static const tare_verdict worst_first[] = {
    TARE_VERDICT_WORSE,  TARE_VERDICT_FAILED,       TARE_VERDICT_MISSING, TARE_VERDICT_INCOMPARABLE,
    TARE_VERDICT_BETTER, TARE_VERDICT_INCONCLUSIVE, TARE_VERDICT_NEW,     TARE_VERDICT_SAME};

typedef struct sort_key {
    const tare_comparison *finding;
    size_t rank, position;
} sort_key;

typedef struct finding_counts {
    size_t total, by_verdict[TARE_COUNT_OF(worst_first)], by_basis[TARE_BASIS_HISTORY + 1];
    size_t most_runs, most_pairs;
} finding_counts;

bool tare_is_check(const tare_run *run)
{
    return tare_run_is(run, "check") || tare_run_is(run, "suite_comparison");
}

static finding_counts count_findings(const tare_run *run)
{
    const tare_comparison *finding;
    finding_counts counts = {0};

    for (; (finding = tare_run_comparison_at(run, counts.total)); counts.total++) {
        counts.by_verdict[finding->verdict]++;
        counts.by_basis[finding->basis]++;
        counts.most_runs = finding->runs > counts.most_runs ? finding->runs : counts.most_runs;
        counts.most_pairs = finding->pairs > counts.most_pairs ? finding->pairs : counts.most_pairs;
    }
    return counts;
}

static double size_of_change(const tare_comparison *finding)
{
    return isnan(finding->ratio) ? INFINITY : fabs(log(finding->ratio));
}

static int by_severity(const void *a, const void *b)
{
    const sort_key *left = a, *right = b;
    double left_size = size_of_change(left->finding), right_size = size_of_change(right->finding);

    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    if (left_size != right_size && left->finding->verdict != TARE_VERDICT_SAME)
        return left_size > right_size ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

const tare_comparison **tare_findings_worst_first(size_t *count, const tare_run *run)
{
    size_t total = count_findings(run).total;
    sort_key *keys = calloc(total + 1, sizeof *keys);
    const tare_comparison **findings = keys ? calloc(total + 1, sizeof(tare_comparison *)) : NULL;

    *count = findings ? total : 0;
    for (size_t i = 0; i < *count; i++) {
        keys[i] = (sort_key){tare_run_comparison_at(run, i), 0, i};
        while (worst_first[keys[i].rank] != keys[i].finding->verdict)
            keys[i].rank++;
    }
    if (*count > 0)
        qsort(keys, total, sizeof *keys, by_severity);
    for (size_t i = 0; i < *count; i++)
        findings[i] = keys[i].finding;
    free(keys);
    return findings;
}

static void write_sides(tare_doc *doc, const tare_run *run)
{
    const char *commit = tare_run_get_info(run)->commit;
    const tare_map *facts = tare_run_metadata(run);
    size_t most_runs = count_findings(run).most_runs;
    tare_buffer *text = &doc->text;

    if (tare_run_is(run, "suite_comparison")) {
        if (!tare_map_get(facts, "suite"))
            return; /* it failed before there were sides */
        tare_buffer_printf(text, "%s against %s", tare_map_text(facts, "suite"),
                           tare_map_text(facts, "baseline_suite"));
    } else {
        tare_buffer_printf(text, "Run %s", tare_map_text(facts, "current_id"));
        if (commit)
            tare_buffer_printf(text, " (commit %.8s)", commit);
        tare_buffer_add(text, " against ");
        if (most_runs > 1)
            tare_buffer_printf(text, "the level of up to %zu runs until ", most_runs);
        tare_buffer_add(text, tare_map_text(facts, "baseline_id"));
    }
    if (*tare_map_text(facts, "baseline_commit"))
        tare_buffer_printf(text, " (commit %.8s)", tare_map_text(facts, "baseline_commit"));
    if (*tare_map_text(facts, "threshold"))
        tare_buffer_printf(text, ", threshold %g%%",
                           100 * tare_read_double(tare_map_text(facts, "threshold"), NULL));
    tare_doc_line(doc, TARE_PLAIN, ".");
}

/* The one that looks worst, if any looks far worse. */
static const tare_comparison *find_suspect(const tare_run *run)
{
    const tare_comparison *finding, *suspect = NULL;
    double worst = 1;

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        tare_comparison costs = tare_as_costs(run, finding);
        if (tare_looks_far_worse(&costs) && costs.ratio > worst) {
            suspect = finding;
            worst = costs.ratio;
        }
    }
    return suspect;
}

/* Only `worse` fails the gate, so a pass may have shown little. Returns whether it said so. */
static bool add_caveat(tare_buffer *out, const tare_run *run, const finding_counts *counts)
{
    const tare_comparison *suspect = find_suspect(run);
    size_t undecided = counts->by_verdict[TARE_VERDICT_INCONCLUSIVE];
    size_t decided =
        counts->by_verdict[TARE_VERDICT_SAME] + counts->by_verdict[TARE_VERDICT_BETTER];

    if (suspect) {
        tare_buffer_add(out, ", but ");
        tare_add_label_of(out, suspect->name, suspect->scenario, suspect->tags);
        tare_buffer_printf(out, " looks far worse (%s %s)", suspect->metric,
                           tare_say_ratio(suspect->ratio).text);
    } else if (undecided > decided) {
        tare_buffer_add(out, ", but most results are undecided");
    }
    return suspect || undecided > decided;
}

static bool write_outcome(tare_doc *doc, const tare_content *content)
{
    static const struct {
        tare_style style;
        const char *text;
    } outcomes[] = {[TARE_GATE_NONE] = {TARE_UNSURE, "undecided, as nothing was compared"},
                    [TARE_GATE_PASSED] = {TARE_BETTER, "passed"},
                    [TARE_GATE_UNDECIDED] = {TARE_UNSURE, "undecided"},
                    [TARE_GATE_FAILED] = {TARE_WORSE, "failed"}};
    if (!tare_is_check(content->findings))
        return false;

    finding_counts counts = count_findings(content->findings);
    tare_gate gate = tare_run_gate(content->findings);
    doc->role = TARE_HEADLINE;
    tare_buffer_printf(&doc->text, "%s %s",
                       doc->medium == TARE_MARKDOWN ? "Performance gate"
                       : doc->medium == TARE_PAGE   ? "Gate"
                                                    : "gate",
                       outcomes[gate].text);
    bool has_caveat =
        gate == TARE_GATE_PASSED && add_caveat(&doc->text, content->findings, &counts);
    tare_doc_add(doc, has_caveat ? TARE_UNSURE : outcomes[gate].style, "");
    for (size_t i = 0; i < TARE_COUNT_OF(worst_first); i++) {
        if (counts.by_verdict[worst_first[i]] > 0)
            tare_buffer_printf(&doc->text, "%s %zu %s", doc->text.length ? "," : ":",
                               counts.by_verdict[worst_first[i]],
                               tare_verdict_name(worst_first[i]));
    }
    tare_doc_line(doc, TARE_PLAIN, "");
    if (doc->medium != TARE_TERMINAL)
        write_sides(doc, content->findings);
    return true;
}

static void add_row(tare_doc *doc, const tare_run *run, const tare_comparison *finding)
{
    static const char *const severities[] = {"", " (minor)", " (major)", " (critical)"};
    tare_style style = tare_verdict_style(finding->verdict);
    tare_unit unit = tare_unit_of(tare_unit_in(run, finding->metric));

    tare_doc_cell(doc, style, "%s%s", tare_verdict_name(finding->verdict),
                  severities[finding->severity]);
    tare_add_label_of(&doc->text, finding->name, finding->scenario, finding->tags);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_cell(doc, TARE_PLAIN, "%s", finding->metric);
    tare_doc_quantity(doc, TARE_PLAIN, finding->baseline_value * unit.factor, unit.base);
    tare_doc_quantity(doc, TARE_PLAIN, finding->value * unit.factor, unit.base);
    tare_doc_change(doc, style, (tare_evidence){finding->ratio, finding->lower, finding->upper});
    tare_add_finding_note(&doc->text, run, finding);
    tare_doc_cell(doc, TARE_PLAIN, "");
}

static void write_table(tare_doc *doc, const tare_run *run)
{
    size_t total;
    const tare_comparison **findings = tare_findings_worst_first(&total, run);

    doc->out.failed |= !findings;
    doc->grid.most_rows = doc->medium == TARE_MARKDOWN ? MOST_MARKDOWN_ROWS : 0;
    TARE_COLUMNS(doc, {"verdict", TARE_WORDS, .page_order = 2}, {"benchmark", .page_order = 1},
                 {"metric", TARE_WORDS}, {"baseline", TARE_NUMBERS}, {"current", TARE_NUMBERS},
                 {"change", TARE_NUMBERS, .page_order = 3}, {"", TARE_RATIOS, .page_order = 4},
                 {"interval", TARE_WORDS, .page_order = 5}, {"note"});
    for (size_t i = 0; findings && i < total; i++) {
        bool is_quiet = findings[i]->verdict == TARE_VERDICT_SAME && !findings[i]->reason &&
                        isnan(findings[i]->first_value);
        if (doc->options.everything || total <= ALWAYS_LISTED || !is_quiet)
            add_row(doc, run, findings[i]);
    }
    tare_doc_gap(doc);
    tare_doc_end_table(doc);
    tare_doc_gap(doc);
    free(findings);
}

/* Such as a crash's last output, of which a row has only the first line. */
static void write_long_reasons(tare_doc *doc, const tare_run *run)
{
    const tare_comparison *finding;

    for (size_t i = 0, written = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        const char *rest = finding->reason ? strchr(finding->reason, '\n') : NULL;
        if (!rest || (doc->medium == TARE_MARKDOWN && ++written > MOST_MARKDOWN_LOGS) ||
            !tare_doc_has_room(doc, ALWAYS_LISTED))
            continue;
        doc->role = TARE_LOG;
        tare_add_label_of(&doc->text, finding->name, finding->scenario, finding->tags);
        tare_doc_add(doc, TARE_FAILED, ":");
        tare_doc_lines(doc, TARE_PLAIN, 4, "%s", rest);
        tare_doc_gap(doc);
    }
}

/* A round takes all undecided rows, so the median row's time is that for half of them. */
static void write_outlook(tare_doc *doc, const tare_run *run)
{
    tare_doubles needed_s[2] = {{0}};
    const tare_comparison *finding;

    for (size_t i = 0; (finding = tare_run_comparison_at(run, i)); i++) {
        for (size_t k = 0; k < 2; k++) {
            double seconds = tare_time_needed_s(run, finding, k);
            if (!(seconds > 0))
                break;
            doc->out.failed |= tare_doubles_push(&needed_s[k], seconds) != TARE_OK;
        }
    }
    if (needed_s[1].count > 0) {
        tare_buffer_printf(&doc->text, "To decide %s would take",
                           needed_s[0].count > 1 ? "half of the inconclusive results"
                                                 : "the inconclusive result");
        tare_add_time_needed(&doc->text,
                             tare_select_quantile(needed_s[0].values, needed_s[0].count, 0.5),
                             tare_select_quantile(needed_s[1].values, needed_s[1].count, 0.5));
        tare_doc_line(doc, TARE_MUTED, ".");
    }
    free(needed_s[0].values);
    free(needed_s[1].values);
}

/* What the verdicts rest on, and what they leave out. */
static void write_method(tare_doc *doc, const tare_run *run)
{
    static const char *const sources[] = {
        [TARE_BASIS_HISTORY] = "how results varied over earlier runs",
        [TARE_BASIS_SUITE] = "the scatter of the whole suite between the two runs",
        [TARE_BASIS_SAMPLES] = "samples within each run, which cannot show drift between runs",
        [TARE_BASIS_THRESHOLD] = "the threshold alone, for lack of a noise estimate"};
    finding_counts counts = count_findings(run);
    const tare_metric_def *def;

    if (counts.most_pairs > 0) {
        tare_doc_line(doc, TARE_MUTED, "Measured in turns, in up to %zu pairs of fresh processes.",
                      counts.most_pairs);
        write_outlook(doc, run);
        return;
    }
    for (size_t basis = TARE_BASIS_HISTORY; basis >= TARE_BASIS_THRESHOLD; basis--) {
        if (counts.by_basis[basis] > 0)
            tare_doc_line(doc, TARE_MUTED, "%zu judged by %s.", counts.by_basis[basis],
                          sources[basis]);
    }
    for (size_t i = 0; doc->text.length < 500 && (def = tare_run_metric_def_at(run, i)); i++) {
        if (def->direction == TARE_DIRECTION_INFO)
            tare_buffer_printf(&doc->text, "%s%s",
                               doc->text.length
                                   ? ", "
                                   : "Not compared, since neither higher nor lower is better: ",
                               def->name);
    }
    if (doc->text.length > 0)
        tare_doc_line(doc, TARE_MUTED, "%s", doc->text.length < 500 ? "." : ", …");
}

/* In text, the comparisons of any other Run are sentences, which need no table. */
static void write_findings(tare_doc *doc, const tare_content *content)
{
    bool is_check = tare_is_check(content->findings);

    if (content->findings_title)
        tare_doc_section(doc, content->findings_title);
    if (is_check && doc->medium == TARE_TERMINAL)
        write_sides(doc, content->findings);
    if (is_check || doc->medium == TARE_PAGE)
        write_table(doc, content->findings);
    if (is_check) {
        write_long_reasons(doc, content->findings);
        write_method(doc, content->findings);
    }
}

const tare_view tare_gate_view = {.title = "Verdicts",
                                  .write = write_findings,
                                  .headline = write_outcome,
                                  .has_text_headline = true};
