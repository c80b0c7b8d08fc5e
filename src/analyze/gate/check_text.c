#include "analyze/gate/check_text.h"

#include <stdlib.h>
#include <string.h>
#include <tare/units.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "render/finding.h"
#include "render/grid.h"
#include "render/label.h"

enum {
    ALWAYS_LISTED = 20,
    /* GitHub refuses a comment of over 65,536 characters. */
    MOST_MARKDOWN_ROWS = 100
};

/* In the order of their claim on the reader. */
static const struct {
    tare_verdict verdict;
    const char *style;
} kinds[] = {
    {TARE_VERDICT_WORSE, TARE_RED},      {TARE_VERDICT_FAILED, TARE_RED},
    {TARE_VERDICT_MISSING, TARE_YELLOW}, {TARE_VERDICT_INCOMPARABLE, TARE_YELLOW},
    {TARE_VERDICT_BETTER, TARE_GREEN},   {TARE_VERDICT_INCONCLUSIVE, TARE_YELLOW},
    {TARE_VERDICT_NEW, TARE_CYAN},       {TARE_VERDICT_SAME, TARE_PLAIN},
};

typedef struct sort_key {
    const tare_comparison *finding;
    size_t kind, position;
} sort_key;

typedef struct finding_counts {
    size_t total, by_kind[TARE_COUNT_OF(kinds)], by_basis[TARE_BASIS_HISTORY + 1], most_runs,
        most_pairs;
} finding_counts;

bool tare_is_check(const tare_run *run)
{
    return tare_run_is(run, "check") || tare_run_is(run, "suite_comparison");
}

static size_t kind_of(const tare_comparison *finding)
{
    size_t kind = 0;

    while (kinds[kind].verdict != finding->verdict)
        kind++;
    return kind;
}

static finding_counts count_findings(const tare_run *run)
{
    const tare_comparison *finding;
    finding_counts counts = {0};

    for (; (finding = tare_run_comparison_at(run, counts.total)); counts.total++) {
        counts.by_kind[kind_of(finding)]++;
        counts.by_basis[finding->basis]++;
        counts.most_runs = finding->runs > counts.most_runs ? finding->runs : counts.most_runs;
        counts.most_pairs = finding->pairs > counts.most_pairs ? finding->pairs : counts.most_pairs;
    }
    return counts;
}

static void end_paragraph(tare_screen *screen, const char *style, tare_buffer *text)
{
    tare_screen_take(screen, style, text);
    tare_buffer_add(&screen->out, screen->markdown ? "\n\n" : "\n");
}

static const struct {
    const char *style, *text;
} outcomes[] = {[TARE_GATE_NONE] = {TARE_YELLOW, "gate undecided, as nothing was compared"},
                [TARE_GATE_PASSED] = {TARE_GREEN, "gate passed"},
                [TARE_GATE_UNDECIDED] = {TARE_YELLOW, "gate undecided"},
                [TARE_GATE_FAILED] = {TARE_RED, "gate failed"}};

static void add_counts(tare_buffer *text, const finding_counts *counts)
{
    const char *gap = ":";

    for (size_t i = 0; i < TARE_COUNT_OF(kinds); i++) {
        if (counts->by_kind[i] == 0)
            continue;
        tare_buffer_printf(text, "%s %zu %s", gap, counts->by_kind[i],
                           tare_verdict_name(kinds[i].verdict));
        gap = ",";
    }
}

void tare_add_check_outcome(tare_buffer *text, const tare_run *run)
{
    finding_counts counts = count_findings(run);

    tare_buffer_add(text, outcomes[tare_run_gate(run)].text);
    add_counts(text, &counts);
}

static void write_outcome(tare_screen *screen, const tare_run *run, const finding_counts *counts)
{
    tare_gate gate = tare_run_gate(run);
    tare_buffer text = {0};

    if (screen->markdown)
        tare_buffer_printf(&screen->out, "### Performance %s", outcomes[gate].text);
    else
        tare_screen_add(screen, outcomes[gate].style, outcomes[gate].text);
    add_counts(&text, counts);
    end_paragraph(screen, TARE_PLAIN, &text);
}

static void add_saved_sides(tare_buffer *text, const tare_run *run, const finding_counts *counts)
{
    const tare_map *facts = tare_run_metadata(run);
    const tare_run_info *info = tare_run_get_info(run);

    tare_buffer_printf(text, "Run %s", tare_map_get(facts, "current_id"));
    if (info->commit)
        tare_buffer_printf(text, " (commit %.8s)", info->commit);
    tare_buffer_add(text, " against ");
    if (counts->most_runs > 1)
        tare_buffer_printf(text, "the level of up to %zu runs until ", counts->most_runs);
    tare_buffer_add(text, tare_map_get(facts, "baseline_id"));
}

void tare_add_check_sides(tare_buffer *text, const tare_run *run)
{
    const tare_map *facts = tare_run_metadata(run);
    const char *suite = tare_map_get(facts, "suite"),
               *baseline = tare_map_get(facts, "baseline_suite");
    const char *commit = tare_map_get(facts, "baseline_commit");
    const char *threshold = tare_map_get(facts, "threshold");
    finding_counts counts = count_findings(run);

    if (suite && baseline)
        tare_buffer_printf(text, "%s against %s", suite, baseline);
    else
        add_saved_sides(text, run, &counts);
    if (commit)
        tare_buffer_printf(text, " (commit %.8s)", commit);
    if (threshold)
        tare_buffer_printf(text, ", threshold %g%%", 100 * tare_read_double(threshold, NULL));
    tare_buffer_add(text, ".");
}

static double size_of_change(const tare_comparison *finding)
{
    return isnan(finding->ratio) ? INFINITY : fabs(log(finding->ratio));
}

static int by_claim(const void *a, const void *b)
{
    const sort_key *left = a, *right = b;
    double left_size = size_of_change(left->finding), right_size = size_of_change(right->finding);

    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    if (left_size != right_size && left->finding->verdict != TARE_VERDICT_SAME)
        return left_size > right_size ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

static void add_value(tare_grid *grid, double value, const char *unit)
{
    tare_grid_add(grid, TARE_PLAIN, isnan(value) ? "" : tare_format_in_base(value, unit).text);
}

static void add_row(tare_grid *grid, const tare_run *run, const tare_comparison *finding)
{
    static const char *const severities[] = {"", " (minor)", " (major)", " (critical)"};
    const char *style = kinds[kind_of(finding)].style;
    tare_buffer text = {0};

    tare_grid_printf(grid, style, "%s%s", tare_verdict_name(finding->verdict),
                     severities[finding->severity]);
    tare_add_label_of(&text, finding->name, finding->scenario, finding->tags);
    tare_grid_take(grid, TARE_PLAIN, &text);
    tare_grid_add(grid, TARE_PLAIN, finding->metric);
    add_value(grid, finding->baseline_value, tare_unit_in(run, finding->metric));
    add_value(grid, finding->value, tare_unit_in(run, finding->metric));
    tare_grid_add(grid, style, tare_say_ratio(finding->ratio).text);
    tare_grid_add(grid, TARE_DIM, tare_say_bounds(finding).text);
    tare_add_finding_note(&text, run, finding);
    tare_grid_take(grid, TARE_PLAIN, &text);
}

static void write_table(tare_screen *screen, const tare_run *run,
                        const tare_comparison *const *findings, size_t count)
{
    static const char *const headings[] = {"verdict", "benchmark", "metric",   "baseline",
                                           "current", "change",    "interval", "note"};
    size_t shown = screen->markdown && count > MOST_MARKDOWN_ROWS ? MOST_MARKDOWN_ROWS : count;
    tare_grid grid = {0};
    if (count == 0)
        return;

    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, i >= 3 && i <= 5 ? TARE_ALIGN_RIGHT : TARE_ALIGN_LEFT, headings[i]);
    for (size_t i = 0; i < shown; i++)
        add_row(&grid, run, findings[i]);
    tare_grid_write(screen, &grid);
    if (shown < count)
        tare_buffer_printf(&screen->out, "\nAnd %zu more.\n", count - shown);
    tare_buffer_add(&screen->out, "\n");
}

const tare_comparison **tare_findings_by_claim(size_t *count, const tare_run *run)
{
    size_t total = count_findings(run).total;
    sort_key *rows = calloc(total + 1, sizeof *rows);
    const tare_comparison **findings = rows ? calloc(total + 1, sizeof(tare_comparison *)) : NULL;

    *count = findings ? total : 0;
    for (size_t i = 0; i < *count; i++)
        rows[i] =
            (sort_key){tare_run_comparison_at(run, i), kind_of(tare_run_comparison_at(run, i)), i};
    if (*count > 0)
        qsort(rows, total, sizeof *rows, by_claim);
    for (size_t i = 0; i < *count; i++)
        findings[i] = rows[i].finding;
    free(rows);
    return findings;
}

static void write_findings(tare_screen *screen, const tare_run *run, bool everything)
{
    size_t total, count = 0;
    const tare_comparison **findings = tare_findings_by_claim(&total, run);

    screen->out.failed |= !findings;
    for (size_t i = 0; findings && i < total; i++) {
        const tare_comparison *finding = findings[i];
        bool is_quiet = finding->verdict == TARE_VERDICT_SAME && !finding->reason &&
                        isnan(finding->first_value);
        if (everything || total <= ALWAYS_LISTED || !is_quiet)
            findings[count++] = finding;
    }
    write_table(screen, run, findings, count);
    free(findings);
}

/* Such as a crash's last output, of which a row has only the first line. */
static void write_long_reasons(tare_screen *screen, const tare_run *run)
{
    const tare_comparison *finding;

    for (size_t i = 0; !screen->markdown && (finding = tare_run_comparison_at(run, i)); i++) {
        const char *rest = finding->reason ? strchr(finding->reason, '\n') : NULL;
        tare_buffer label = {0};
        if (!rest)
            continue;
        tare_add_label_of(&label, finding->name, finding->scenario, finding->tags);
        tare_buffer_add(&label, ":");
        tare_screen_take(screen, TARE_RED, &label);
        tare_screen_add_lines(screen, rest, 4);
        tare_buffer_add(&screen->out, "\n");
    }
}

/* What the verdicts rest on, and what they leave out. */
static void write_small_print(tare_screen *screen, const tare_run *run,
                              const finding_counts *counts)
{
    static const char *const sources[] = {
        [TARE_BASIS_HISTORY] = "how results varied over earlier runs",
        [TARE_BASIS_SUITE] = "the scatter of the whole suite between the two runs",
        [TARE_BASIS_SAMPLES] = "samples within each run, which cannot show drift between runs",
        [TARE_BASIS_THRESHOLD] = "the threshold alone, as nothing shows the noise"};
    const tare_metric_def *def;
    tare_buffer text = {0};

    if (counts->most_pairs > 0) {
        tare_buffer_printf(&text, "Measured in turns, in up to %zu pairs of fresh processes.",
                           counts->most_pairs);
        end_paragraph(screen, TARE_DIM, &text);
        return;
    }
    for (size_t basis = TARE_BASIS_HISTORY; basis >= TARE_BASIS_THRESHOLD; basis--) {
        if (counts->by_basis[basis] == 0)
            continue;
        tare_buffer_printf(&text, "%zu judged by %s.", counts->by_basis[basis], sources[basis]);
        end_paragraph(screen, TARE_DIM, &text);
    }
    for (size_t i = 0; (def = tare_run_metric_def_at(run, i)); i++) {
        if (def->direction == TARE_DIRECTION_INFO && text.length < 500)
            tare_buffer_printf(&text, "%s%s",
                               text.text ? ", " : "Left out, having no direction: ", def->name);
    }
    if (text.text) {
        tare_buffer_add(&text, text.length < 500 ? "." : ", …");
        end_paragraph(screen, TARE_DIM, &text);
    }
}

void tare_write_check(tare_screen *screen, const tare_run *run, const tare_report_options *options)
{
    finding_counts counts = count_findings(run);
    tare_buffer sides = {0};
    const char *warning;

    /* A page is read from the top, and a terminal from the bottom. */
    if (screen->markdown)
        write_outcome(screen, run, &counts);
    tare_add_check_sides(&sides, run);
    end_paragraph(screen, TARE_PLAIN, &sides);
    for (size_t i = 0; !options->omit_warnings && (warning = tare_run_warning_at(run, i)); i++) {
        tare_buffer text = {0};
        tare_buffer_add(&screen->out, screen->markdown ? "> " : "warning: ");
        tare_buffer_add(&text, warning);
        end_paragraph(screen, TARE_YELLOW, &text);
    }
    tare_buffer_add(&screen->out, screen->markdown ? "" : "\n");
    write_findings(screen, run, options->everything);
    write_long_reasons(screen, run);
    write_small_print(screen, run, &counts);
    if (!screen->markdown)
        write_outcome(screen, run, &counts);
}
