/* A history's latest Runs, its trends, and the commits at which they changed. */
#include <stdlib.h>
#include <string.h>

#include "analyze/history/history_selection.h"
#include "core/base/number.h"
#include "render/finding.h"
#include "render/sparkline.h"
#include "render/view.h"

enum {
    MOST_IN_LEGEND = 4
};

/* The rows of a table without dates all have the file's time, which says nothing about them. */
static bool is_dated(const tare_history_selection *selection)
{
    return selection->run_count < 2 ||
           strcmp(tare_history_run_at(selection->history, 0)->timestamp,
                  tare_history_run_at(selection->history, selection->run_count - 1)->timestamp) !=
               0;
}

/* To the minute, in the zone that the Run gave. */
static void add_time(tare_doc *doc, const tare_history_selection *history, const tare_run_info *run)
{
    if (is_dated(history))
        tare_buffer_printf(&doc->text, "%.10s %.5s", run->timestamp,
                           run->timestamp + strlen("YYYY-MM-DDT"));
    tare_doc_cell(doc, TARE_PLAIN, "");
}

static void write_runs(tare_doc *doc, const tare_history_selection *history)
{
    size_t count = history->run_count - history->first_run, listed = history->view.listed_runs;
    const char *name;

    listed = listed < count ? listed : count;
    if (listed < count)
        tare_buffer_printf(&doc->text, "The latest %zu of ", listed);
    tare_doc_heading(doc, "%zu run%s", count, tare_plural(count));
    TARE_COLUMNS(doc, {"Run"}, {"Time"}, {"Commit"}, {"Branch"}, {"Baseline"});
    for (size_t i = history->run_count - listed; i < history->run_count; i++) {
        const tare_run_info *run = tare_history_run_at(history->history, i);
        tare_doc_cell(doc, TARE_PLAIN, "%s", run->id);
        add_time(doc, history, run);
        tare_add_commit(&doc->text, run->commit);
        tare_doc_cell(doc, TARE_PLAIN, "");
        tare_doc_cell(doc, TARE_PLAIN, "%s", run->branch ? run->branch : "");
        for (size_t at = 0; (name = tare_selection_next_baseline(history, run, &at));)
            tare_buffer_printf(&doc->text, "%s%s", doc->text.length ? ", " : "", name);
        tare_doc_cell(doc, TARE_ACCENT, "");
    }
    tare_doc_end_table(doc);
}

static void add_identity(tare_doc *doc, const tare_trend *trend)
{
    tare_add_label_of(&doc->text, trend->name, trend->scenario, trend->tags);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_cell(doc, TARE_PLAIN, "%s", strcmp(trend->metric, trend->name) ? trend->metric : "");
}

/* The text, ready for another item of a list. */
static tare_buffer *next_item(tare_doc *doc)
{
    tare_buffer_add(&doc->text, doc->text.length ? ", " : "");
    return &doc->text;
}

static void add_trend(tare_doc *doc, const tare_history_selection *history,
                      const tare_selected_trend *selected)
{
    const tare_trend *trend = &selected->trend;
    const tare_changes *changes = selected->changes;
    size_t last = trend->count - 1, outliers = changes->outlier_count;
    bool ends_oddly = outliers && changes->outliers[outliers - 1] == last;

    add_identity(doc, trend);
    tare_doc_quantity(doc, TARE_PLAIN, (double)trend->count, "");
    tare_doc_quantity(doc, TARE_PLAIN, trend->values[0], trend->unit);
    tare_add_sparkline(&doc->text, trend->values, trend->count, changes);
    tare_doc_sparkline(doc, trend->values, trend->count);
    tare_doc_quantity(doc, TARE_PLAIN, trend->values[last], trend->unit);
    if (changes->count > 0)
        tare_buffer_printf(&doc->text, "%zu change%s", changes->count, tare_plural(changes->count));
    if (outliers > 0)
        tare_buffer_printf(next_item(doc), "%zu outlier%s", outliers, tare_plural(outliers));
    if (ends_oddly)
        tare_buffer_add(&doc->text, outliers == 1 ? " (the latest)" : " (the latest too)");
    if (changes->period > 1)
        tare_buffer_printf(next_item(doc), "repeats every %zu", changes->period);
    if (trend->runs[last] + 1 < history->run_count)
        tare_buffer_add(next_item(doc), "not in the latest run");
    tare_doc_cell(doc, ends_oddly ? TARE_UNSURE : TARE_PLAIN, "");
}

static void write_trends(tare_doc *doc, const tare_history_selection *history)
{
    tare_doc_heading(doc, "%s", history->trends.count ? "Trends" : "No trends");
    TARE_COLUMNS(doc, {"Benchmark"}, {"Metric", TARE_WORDS}, {"Values", TARE_NUMBERS},
                 {"First", TARE_NUMBERS}, {"Trend", TARE_SPARKLINES}, {"Latest", TARE_NUMBERS},
                 {"Notes"});
    for (size_t i = 0; i < history->trends.count; i++)
        add_trend(doc, history, history->trends.items[i]);
    tare_doc_end_table(doc);
}

static tare_style style_of(const tare_trend *trend, const tare_change *change)
{
    const char *verdict = change ? tare_change_verdict(trend, change) : NULL;

    return !verdict ? TARE_PLAIN : strcmp(verdict, "worse") == 0 ? TARE_WORSE : TARE_BETTER;
}

/* A percentage only where it means something: from a level that is not 0, without crossing it. */
static void add_size(tare_buffer *out, const tare_trend *trend, const tare_change *change)
{
    double percent = 100 * tare_relative_shift(change->before, change->after);

    if (change->before > 0 && change->after >= 0 && fabs(percent) >= 0.05 && percent < 1e5)
        tare_buffer_printf(out, "%+.1f%%", percent);
    else
        tare_buffer_printf(out, "%s%s", change->shift > 0 ? "+" : "",
                           tare_format_quantity(change->shift, trend->unit).text);
}

static void add_commits(tare_buffer *out, const tare_history_selection *history,
                        const tare_trend *trend, size_t index)
{
    const char *commit = tare_selection_run(history, trend, index)->commit,
               *previous = tare_selection_run(history, trend, index - 1)->commit;

    if (commit && previous && strcmp(commit, previous) != 0) {
        tare_add_commit(out, previous);
        tare_buffer_add(out, "..");
    }
    tare_add_commit(out, commit);
}

static void add_change(tare_doc *doc, const tare_history_selection *history,
                       const tare_trend *trend, const tare_change *change)
{
    const tare_run_info *run = tare_selection_run(history, trend, change->index);
    const char *verdict = tare_change_verdict(trend, change);
    tare_quantity index = tare_format_quantity((double)change->index, "");
    double shift = tare_relative_shift(change->before, change->after);

    add_identity(doc, trend);
    tare_doc_quantity(doc, TARE_PLAIN, (double)change->index, "");
    tare_doc_quantity(doc, TARE_PLAIN, change->before, trend->unit);
    tare_doc_quantity(doc, TARE_PLAIN, change->after, trend->unit);
    add_size(&doc->text, trend, change);
    tare_doc_number(doc, style_of(trend, change), shift, "");
    tare_doc_cell(doc, style_of(trend, change), "%s%s%s", verdict ? verdict : "",
                  verdict && change->bend ? ", " : "", change->bend ? "new trend" : "");
    tare_doc_cell(doc, TARE_PLAIN, "%s", strcmp(run->id, index.text) == 0 ? "" : run->id);
    add_time(doc, history, run);
    add_commits(&doc->text, history, trend, change->index);
    tare_doc_cell(doc, TARE_PLAIN, "");
}

static void write_changes(tare_doc *doc, const tare_history_selection *history)
{
    const tare_selected_trend *each;
    size_t total = 0;
    bool searched = false;

    TARE_COLUMNS(doc, {"Benchmark"}, {"Metric", TARE_WORDS}, {"Index", TARE_NUMBERS},
                 {"Before", TARE_NUMBERS}, {"After", TARE_NUMBERS}, {"Change", TARE_NUMBERS},
                 {"", TARE_WORDS}, {"Run"}, {"Time", TARE_WORDS}, {"Commits", TARE_WORDS});
    for (size_t i = 0; (each = tare_list_at(&history->trends, i)); i++) {
        for (size_t k = 0; k < each->changes->count; k++)
            add_change(doc, history, &each->trend, each->changes->items[k]);
        searched |= each->changes->searched;
        total += each->changes->count;
    }
    if (total > 0)
        tare_doc_heading(doc, "%zu change%s", total, tare_plural(total));
    else if (history->trends.count > 0)
        tare_doc_heading(doc, "%s",
                         searched ? "No changes found" : "Too few values to look for changes");
    tare_doc_end_table(doc);
}

static void draw_trend(tare_doc *doc, const tare_history_selection *history,
                       const tare_selected_trend *selected)
{
    const tare_trend *trend = &selected->trend;
    tare_phrase title = tare_metric_title(trend->metric);
    size_t count = trend->count;

    tare_add_label_of(&doc->text, trend->name, trend->scenario, trend->tags);
    if (!tare_doc_chart(doc, (tare_scale){"Index of the run, oldest first", "", TARE_SCALE_COUNT},
                        (tare_scale){title.text, trend->unit}, ""))
        return;
    tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_ACCENT, .line = {NULL, trend->values, count, 0}},
                  "");
    tare_doc_mark(doc,
                  (tare_mark){TARE_DOT, TARE_ACCENT, (double)count - 1, trend->values[count - 1]},
                  "the latest");
    for (size_t i = 0; i < selected->changes->count; i++) {
        const tare_change *change = selected->changes->items[i];
        tare_mark rule = {TARE_RULE, style_of(trend, change), (double)change->index - 0.5};
        for (int copy = 0; copy < 1 + (i + MOST_IN_LEGEND >= selected->changes->count); copy++) {
            rule.in_legend = copy;
            add_size(&doc->text, trend, change);
            tare_buffer_printf(&doc->text, " at index %zu%s", change->index,
                               tare_selection_run(history, trend, change->index)->commit ? ", "
                                                                                         : "");
            add_commits(&doc->text, history, trend, change->index);
            tare_doc_mark(doc, rule, "");
        }
    }
    tare_doc_end_chart(doc);
}

static const tare_change *latest_change(const tare_selected_trend *selected)
{
    size_t count = selected->changes->count;

    return count > 0 ? selected->changes->items[count - 1] : NULL;
}

/* Losses, gains and other changes, each by size; then the steady trends that have a direction. */
static double interest_of(const tare_selected_trend *selected)
{
    const tare_change *change = latest_change(selected);
    tare_style style = style_of(&selected->trend, change);

    if (!change)
        return selected->trend.direction != TARE_DIRECTION_INFO;
    return (style == TARE_WORSE    ? 4
            : style == TARE_BETTER ? 3
                                   : 2) +
           fmin(0.99, fabs(tare_relative_shift(change->before, change->after)) / 1000);
}

static int by_interest(const void *a, const void *b)
{
    const tare_selected_trend *left = *(void *const *)a, *right = *(void *const *)b;
    double gap = interest_of(right) - interest_of(left);

    return gap != 0 ? (gap < 0 ? -1 : 1) : left->position < right->position ? -1 : 1;
}

/* A page is read from the top, so what changed comes first. */
static void write_page(tare_doc *doc, const tare_content *content)
{
    tare_history_selection *history = content->history;
    if (!history || history->trends.count == 0)
        return;

    qsort(history->trends.items, history->trends.count, sizeof(void *), by_interest);
    write_changes(doc, history);
    write_trends(doc, history);
    for (size_t i = 0; i < history->trends.count; i++)
        draw_trend(doc, history, history->trends.items[i]);
}

static bool write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_selected_trend *each;
    size_t changed = 0, worse = 0, total = 0;
    if (!content->history)
        return false;

    for (; (each = tare_list_at(&content->history->trends, total)); total++) {
        changed += latest_change(each) != NULL;
        worse += style_of(&each->trend, latest_change(each)) == TARE_WORSE;
    }

    size_t runs = content->history->run_count - content->history->first_run;
    if (changed == 0 || total == 1)
        tare_buffer_add(&doc->text, changed ? "The trend changed" : "No change was found");
    else
        tare_buffer_printf(&doc->text, "%zu of %zu trends changed", changed, total);
    tare_buffer_printf(&doc->text, " in %zu run%s", runs, tare_plural(runs));
    if (worse > 0 && total == 1)
        tare_buffer_add(&doc->text, ", last for the worse");
    else if (worse > 0)
        tare_buffer_printf(&doc->text, ", and %zu last changed for the worse", worse);
    tare_doc_headline(doc, worse ? TARE_WORSE : TARE_PLAIN, "");
    return true;
}

const tare_view tare_trends_view = {
    .title = "History", .media = TARE_PAGE, .write = write_page, .headline = write_headline};

tare_status tare_history_to_text(char **out, const tare_history *history,
                                 const tare_history_view *view)
{
    tare_report_options options = TARE_REPORT_OPTIONS_INIT;
    tare_history_selection selection;
    tare_doc doc;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(history);
    TARE_TRY(tare_select_history(&selection, history, view));

    options.color = selection.view.color;
    options.markdown = selection.view.markdown;
    tare_doc_open(&doc, out, &options); /* which cannot fail for these */
    if (selection.view.listed_runs &&
        (is_dated(&selection) || selection.view.listed_runs == SIZE_MAX))
        write_runs(&doc, &selection);
    write_trends(&doc, &selection);
    write_changes(&doc, &selection);
    tare_selection_clear(&selection);
    return tare_doc_finish(out, &doc);
}
