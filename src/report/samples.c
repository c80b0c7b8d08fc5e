/* How samples are spread, and how they went in order. */
#include <stdlib.h>
#include <string.h>

#include "analyze/gate/check_text.h"
#include "core/base/table.h"
#include "core/base/unit.h"
#include "core/model/identity.h"
#include "core/model/point.h"
#include "core/stats/sample.h"
#include "render/label.h"
#include "report/page.h"

enum {
    MOST_BINS = 60,
    MOST_SHOWN = 6, /* more are folded away */
    MOST_DRAWN = 100
};
/* A few stalls would otherwise take most of a histogram's width. */
static const double kept_share = 0.99;

typedef struct subject {
    const tare_point *point;
    const tare_metric *metric;
    double factor;
    const char *name; /* for the legend */
} subject;

typedef struct overlay {
    subject subjects[TARE_LINE_STYLES];
    size_t count;
    const char *unit;
    const tare_point *named_after; /* or NULL */
} overlay;

static void add_caption(tare_buffer *text, const overlay *drawn, const char *what)
{
    if (drawn->named_after)
        tare_add_label(text, drawn->named_after);
    tare_buffer_printf(text, "%s%s", drawn->named_after ? ": " : "", what);
}

static void include_bulk(tare_plot *plot, const subject *each)
{
    size_t count = each->metric->sample_count;
    double *sorted;
    if (tare_sorted_copy(&sorted, each->metric->samples, count) != TARE_OK)
        return;

    tare_scale_include(&plot->x, sorted[0] * each->factor);
    tare_scale_include(&plot->x,
                       sorted[(size_t)ceil(kept_share * (double)(count - 1))] * each->factor);
    free(sorted);
}

/* An outline of two corners for each bin. Returns how many corners. */
static size_t outline(double *x, double *y, const tare_scale *scale, const subject *each,
                      size_t bins)
{
    double shares[MOST_BINS] = {0};
    size_t corners = 0;

    for (size_t i = 0; i < each->metric->sample_count; i++) {
        double place = tare_scale_percent(scale, each->metric->samples[i] * each->factor);
        if (place < 100)
            shares[(size_t)(place / 100 * (double)bins)] +=
                100 / (double)each->metric->sample_count;
    }
    for (size_t edge = 0; edge <= bins; edge++, corners += 2) {
        x[corners] = x[corners + 1] = tare_scale_value_at(scale, 100 * (double)edge / (double)bins);
        y[corners] = edge > 0 ? shares[edge - 1] : 0;
        y[corners + 1] = edge < bins ? shares[edge] : 0;
    }
    return corners;
}

static void draw_distribution(tare_buffer *out, const overlay *drawn)
{
    static const char *const styles[] = {"area s0", "area s1", "area s2",
                                         "area s3", "area s4", "area s5"};
    const tare_metric *first = drawn->subjects[0].metric;
    tare_plot plot = {
        out, {first->name, drawn->unit}, {"share of samples", "%", TARE_SCALE_FROM_ZERO}};
    size_t bins = (size_t)fmin(MOST_BINS, (double)drawn->count *
                                              (6 + 1.5 * sqrt((double)first->sample_count)));
    double x[2 * MOST_BINS + 2], y[TARE_LINE_STYLES][2 * MOST_BINS + 2];
    tare_buffer caption = {0};
    size_t corners = 0;

    for (size_t i = 0; i < drawn->count; i++)
        include_bulk(&plot, &drawn->subjects[i]);
    tare_scale settled = plot.x;
    tare_scale_settle(&settled);
    for (size_t i = 0; i < drawn->count; i++) {
        corners = outline(x, y[i], &settled, &drawn->subjects[i], bins);
        tare_scale_include_all(&plot.y, y[i], corners, 1);
    }
    add_caption(&caption, drawn,
                first->sample_count > 100 ? "distribution, to the 99th percentile"
                                          : "distribution");
    tare_plot_open(&plot, &caption);
    for (size_t i = 0; i < drawn->count; i++) {
        tare_plot_line(&plot, (tare_line){x, y[i], corners}, styles[i]);
        if (drawn->count > 1)
            tare_plot_legend(&plot, tare_line_style(i), false, drawn->subjects[i].name);
    }
    tare_plot_close(&plot);
}

/* What came before the samples: a pipeline's leading batches, or a function's first call. */
typedef struct warmup {
    double length, first_s;
    tare_line timed;
} warmup;

static warmup warmup_of(const subject *each)
{
    const tare_metric *timed = tare_point_metric(each->point, "warmup_time");
    double batches = tare_point_value(each->point, "warmup_batches"),
           first_call_s = tare_point_value(each->point, "first_call_time");

    if (strcmp(each->metric->name, "time") != 0 || !(batches > 0 || first_call_s > 0))
        return (warmup){0, NAN};
    if (!(batches > 0))
        return (warmup){1, first_call_s};
    return (warmup){batches,
                    tare_point_value(each->point, "first_batch_time"),
                    {NULL, timed ? timed->samples : NULL, timed ? timed->sample_count : 0,
                     timed ? 1 + batches - (double)timed->sample_count : 0}};
}

static tare_line line_of(const subject *each)
{
    return (tare_line){NULL, each->metric->samples, each->metric->sample_count,
                       1 + warmup_of(each).length, each->factor};
}

static void draw_sequence(tare_buffer *out, const overlay *drawn)
{
    tare_plot plot = {
        out, {"sample", "", TARE_SCALE_COUNT}, {drawn->subjects[0].metric->name, drawn->unit}};
    tare_buffer caption = {0};
    double longest = 0;

    for (size_t i = 0; i < drawn->count; i++) {
        warmup before = warmup_of(&drawn->subjects[i]);
        tare_plot_include(&plot, line_of(&drawn->subjects[i]));
        tare_plot_include(&plot, before.timed);
        tare_plot_include(&plot, (tare_line){NULL, &before.first_s, 1, 1});
        longest = fmax(longest, before.length);
    }
    add_caption(&caption, drawn, "samples in order");
    tare_plot_open(&plot, &caption);
    if (longest > 0)
        tare_plot_band(&plot, -INFINITY, longest + 0.5, "← warm-up, left out");
    for (size_t i = 0; i < drawn->count; i++) {
        warmup before = warmup_of(&drawn->subjects[i]);
        tare_plot_line(&plot, line_of(&drawn->subjects[i]), tare_line_style(i));
        tare_plot_line(&plot, before.timed, "same");
        tare_plot_dot(&plot, 1, before.first_s, tare_line_style(i), "the first");
    }
    tare_plot_close(&plot);
}

static void draw(tare_page *page, const overlay *drawn, size_t *count)
{
    if (drawn->count == 0 || ++*count > MOST_DRAWN)
        return;

    tare_buffer *out = tare_page_begin(page);
    if (*count == MOST_SHOWN + 1)
        tare_buffer_add(out, "<details><summary>The other benchmarks</summary>");
    tare_buffer_add(out, "<div class=\"figures\">");
    draw_distribution(out, drawn);
    draw_sequence(out, drawn);
    tare_buffer_add(out, "</div>");
}

static void add_subject(overlay *drawn, const tare_run *run, const tare_point *point,
                        const char *name)
{
    const tare_metric *metric = drawn->count > 0
                                    ? tare_point_metric(point, drawn->subjects[0].metric->name)
                                    : tare_main_metric(run, point);
    if (!metric || metric->sample_count < 2)
        return;

    const char *unit = tare_unit_in(run, metric->name);
    drawn->unit = drawn->count > 0 ? drawn->unit : unit;
    double factor = tare_unit_ratio(unit, drawn->unit);
    if (!isnan(factor))
        drawn->subjects[drawn->count++] = (subject){point, metric, factor, name};
}

static bool index_points(tare_table *points, const tare_run *run)
{
    tare_buffer key = {0};
    tare_point *point;
    bool indexed = true;

    for (size_t i = 0; indexed && (point = tare_run_point_at(run, i)); i++) {
        key.length = 0;
        tare_add_point_identity(&key, point);
        indexed = !key.failed && tare_table_put(points, key.text, point, tare_keep) == TARE_OK;
    }
    tare_buffer_clear(&key);
    return indexed;
}

/* With the baseline's beside it. Its entry is then replaced, so that it is drawn once. */
static void draw_by_key(tare_page *page, tare_table *points, const tare_table *earlier,
                        const char *key, size_t *count)
{
    static char done;
    const void *point = key ? tare_table_get(points, key) : NULL;
    overlay drawn = {.named_after = point};
    if (!point || point == &done)
        return;

    add_subject(&drawn, page->run, point, "current");
    if (drawn.count > 0 && tare_table_get(earlier, key))
        add_subject(&drawn, page->baseline, tare_table_get(earlier, key), "baseline");
    draw(page, &drawn, count);
    page->out->failed |= tare_table_put(points, key, &done, tare_keep) != TARE_OK;
}

static void draw_each(tare_page *page, size_t *count)
{
    tare_table points = {0}, earlier = {0};
    size_t total;
    const tare_comparison **findings = tare_findings_by_claim(&total, page->findings);

    page->out->failed |=
        !findings || !index_points(&points, page->run) || !index_points(&earlier, page->baseline);
    for (size_t i = 0; findings && i < total; i++) {
        tare_buffer key = {0};
        tare_add_identity(&key, findings[i]->name, findings[i]->scenario, findings[i]->tags);
        draw_by_key(page, &points, &earlier, key.text, count);
        tare_buffer_clear(&key);
    }
    for (size_t i = 0; i < points.count; i++)
        draw_by_key(page, &points, &earlier, points.entries[i].key, count);
    tare_table_clear(&points, tare_keep);
    tare_table_clear(&earlier, tare_keep);
    free(findings);
}

void tare_html_samples(tare_page *page)
{
    size_t points = tare_run_point_count(page->run), count = 0;
    overlay together = {0};

    if (page->findings == page->run && tare_run_comparison_at(page->run, 0) &&
        !tare_is_check(page->run) && points <= TARE_LINE_STYLES) {
        for (size_t i = 0; i < points; i++) {
            const tare_point *point = tare_run_point_at(page->run, i);
            add_subject(&together, page->run, point, tare_point_get_info(point)->name);
        }
        draw(page, &together, &count);
    } else {
        draw_each(page, &count);
    }
    tare_html_left_out(page->out, count, MOST_DRAWN);
    tare_buffer_add(page->out, count > MOST_SHOWN ? "</details>" : "");
}
