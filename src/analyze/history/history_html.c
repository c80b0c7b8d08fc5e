/* Trends, with the commits at which they changed. */
#include <stdlib.h>
#include <string.h>

#include "render/finding.h"
#include "render/label.h"
#include "report/page.h"

enum {
    MOST_SHOWN = 6, /* more are folded away */
    MOST_DRAWN = 300,
    MOST_LABELS = 4
};

const tare_change *tare_latest_change(const tare_selected_trend *trend)
{
    return trend->changes->count > 0 ? trend->changes->items[trend->changes->count - 1] : NULL;
}

static void add_run_name(tare_buffer *text, const tare_run_info *run)
{
    if (run->commit)
        tare_add_commit(text, run->commit);
    else
        tare_buffer_printf(text, "%.12s", run->id);
}

static void add_place(tare_buffer *text, const tare_history_selection *selection,
                      const tare_trend *trend, size_t index)
{
    add_run_name(text, tare_selection_run(selection, trend, index - 1));
    tare_buffer_add(text, "..");
    add_run_name(text, tare_selection_run(selection, trend, index));
}

static const char *verdict_of(const tare_selected_trend *trend, const tare_change *change)
{
    const char *verdict = change ? tare_change_verdict(&trend->trend, change) : NULL;

    return verdict ? verdict : "same";
}

static double ratio_of(const tare_change *change)
{
    return change ? 1 + tare_relative_shift(change->before, change->after) : NAN;
}

/* Losses, gains and other changes, each by size; then the steady trends that have a direction. */
static double claim_of(const tare_selected_trend *trend)
{
    const tare_change *change = tare_latest_change(trend);
    const char *verdict = verdict_of(trend, change);
    int kind = strcmp(verdict, "worse") == 0    ? 4
               : strcmp(verdict, "better") == 0 ? 3
               : change                         ? 2
                                                : trend->trend.direction != TARE_DIRECTION_INFO;

    return kind + (change ? fmin(0.99, fabs(ratio_of(change) - 1) / 1000) : 0);
}

typedef struct entry {
    const tare_selected_trend *trend;
    double claim;
    size_t position;
} entry;

static int by_claim(const void *a, const void *b)
{
    const entry *left = a, *right = b;

    return left->claim != right->claim        ? (left->claim > right->claim ? -1 : 1)
           : left->position < right->position ? -1
                                              : 1;
}

static void write_row(tare_buffer *out, const tare_history_selection *selection,
                      const tare_selected_trend *selected)
{
    const tare_trend *trend = &selected->trend;
    const tare_change *change = tare_latest_change(selected);
    const char *verdict = verdict_of(selected, change);
    tare_buffer text = {0};

    tare_add_label_of(&text, trend->name, trend->scenario, trend->tags);
    tare_html_take(out, "td", "", &text);
    tare_html_element(out, "td", "word", trend->metric);
    tare_strip_line(out, (tare_line){NULL, trend->values, trend->count}, verdict);
    tare_html_quantity(out, trend->values[trend->count - 1], trend->unit);
    tare_html_number(out, ratio_of(change), tare_say_ratio(ratio_of(change)).text);
    tare_buffer_printf(out, "<td class=\"word %s\">%s</td>", verdict,
                       strcmp(verdict, "same") == 0 ? "" : verdict);
    if (change)
        add_place(&text, selection, trend, change->index);
    tare_html_take(out, "td", "number", &text);
    tare_html_printf(out, "td", "number", "%.10s",
                     change ? tare_selection_run(selection, trend, change->index)->timestamp : "");
    tare_html_quantity(out, (double)selected->changes->count, "");
}

static void draw_change(tare_plot *plot, const tare_history_selection *selection,
                        const tare_selected_trend *selected, size_t position)
{
    const tare_change *change = selected->changes->items[position];
    tare_buffer text = {0};

    tare_buffer_printf(&text, "%s at ", tare_say_ratio(ratio_of(change)).text);
    add_place(&text, selection, &selected->trend, change->index);
    tare_buffer_printf(&text, ", run %zu", change->index + 1);
    tare_plot_mark(plot, (double)change->index + 0.5, verdict_of(selected, change), text.text);
    if (position + MOST_LABELS >= selected->changes->count)
        tare_plot_legend(plot, strcmp(verdict_of(selected, change), "worse") == 0 ? "s1" : "s5",
                         false, text.text);
    plot->out->failed |= text.failed;
    tare_buffer_clear(&text);
}

static void draw_trend(tare_buffer *out, const tare_history_selection *selection,
                       const tare_selected_trend *selected)
{
    const tare_trend *trend = &selected->trend;
    tare_line line = {NULL, trend->values, trend->count, 1};
    tare_plot plot = {
        out, {"run, oldest first", "", TARE_SCALE_COUNT}, {trend->metric, trend->unit}};
    tare_buffer caption = {0};

    tare_plot_include(&plot, line);
    tare_add_label_of(&caption, trend->name, trend->scenario, trend->tags);
    tare_plot_open(&plot, &caption);
    tare_plot_line(&plot, line, "s0");
    tare_plot_dot(&plot, (double)trend->count, trend->values[trend->count - 1], "s0", "the latest");
    for (size_t i = 0; i < selected->changes->count; i++)
        draw_change(&plot, selection, selected, i);
    tare_plot_close(&plot);
}

static void write_trends(tare_buffer *out, const tare_history_selection *selection,
                         const entry *entries, size_t total)
{
    size_t rows = total < TARE_MOST_ROWS ? total : TARE_MOST_ROWS,
           drawn = total < MOST_DRAWN ? total : MOST_DRAWN;

    tare_html_table_open(out);
    TARE_HEADINGS(out, "Benchmark", "Metric");
    tare_html_element(out, "th", "strip", "Trend");
    TARE_HEADINGS(out, "#Latest", "#Last change", "Verdict", "#Between", "#On", "#Changes");
    for (size_t i = 0; i < rows; i++) {
        tare_html_row(out, i);
        write_row(out, selection, entries[i].trend);
    }
    tare_html_table_close(out, total);
    tare_buffer_add(out, "<div class=\"figures\">");
    for (size_t i = 0; i < drawn; i++) {
        if (i == MOST_SHOWN)
            tare_buffer_add(
                out, "</div><details><summary>The other trends</summary><div class=\"figures\">");
        draw_trend(out, selection, entries[i].trend);
    }
    tare_buffer_add(out, "</div>");
    tare_html_left_out(out, total, MOST_DRAWN);
    tare_buffer_add(out, drawn > MOST_SHOWN ? "</details>" : "");
}

void tare_html_history(tare_page *page)
{
    size_t total = page->selection ? page->selection->trends.count : 0;
    if (total == 0)
        return;

    entry *entries = calloc(total, sizeof *entries);
    page->out->failed |= !entries;
    if (!entries)
        return;
    for (size_t i = 0; i < total; i++)
        entries[i] = (entry){page->selection->trends.items[i],
                             claim_of(page->selection->trends.items[i]), i};
    qsort(entries, total, sizeof *entries, by_claim);
    write_trends(tare_page_begin(page), page->selection, entries, total);
    free(entries);
}
