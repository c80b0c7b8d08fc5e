/* How samples are spread, and how they went in order. */
#include <stdlib.h>
#include <string.h>

#include "analyze/gate/view.h"
#include "core/base/unit.h"
#include "core/model/identity.h"
#include "core/stats/sample.h"
#include "report/report.h"

enum {
    MOST_BINS = 60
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
    subject subjects[TARE_SERIES_COUNT];
    size_t count;
    const char *unit;
    const tare_point *named_after; /* or NULL */
} overlay;

static bool begin_chart(tare_doc *doc, const overlay *drawn, tare_scale x, tare_scale y,
                        const char *what)
{
    if (drawn->named_after)
        tare_add_label(&doc->text, drawn->named_after);
    return tare_doc_chart(doc, x, y, "%s%s", drawn->named_after ? ": " : "", what);
}

static void include_bulk(tare_scale *scale, const subject *each)
{
    size_t count = each->metric->sample_count;
    double *sorted;
    if (tare_sorted_copy(&sorted, each->metric->samples, count) != TARE_OK)
        return;

    tare_scale_include(scale, sorted[0] * each->factor);
    tare_scale_include(scale,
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

static void draw_distribution(tare_doc *doc, const overlay *drawn, tare_scale values)
{
    size_t samples = drawn->subjects[0].metric->sample_count;
    size_t bins = (size_t)fmin(MOST_BINS, (double)drawn->count * (6 + 1.5 * sqrt((double)samples)));
    double x[2 * MOST_BINS + 2], y[TARE_SERIES_COUNT][2 * MOST_BINS + 2];
    if (!begin_chart(doc, drawn, values,
                     (tare_scale){"Share of samples", "%", TARE_SCALE_FROM_ZERO},
                     samples > 100 ? "Distribution, to the 99th percentile" : "Distribution"))
        return;

    for (size_t i = 0; i < drawn->count; i++)
        include_bulk(&values, &drawn->subjects[i]);
    tare_scale_settle(&values);
    for (size_t i = 0; i < drawn->count; i++) {
        tare_line line = {x, y[i], outline(x, y[i], &values, &drawn->subjects[i], bins)};
        tare_doc_mark(doc, (tare_mark){TARE_AREA, TARE_ACCENT + (tare_style)i, .line = line}, "");
        if (drawn->count > 1)
            tare_doc_mark(doc,
                          (tare_mark){TARE_LINE, TARE_ACCENT + (tare_style)i, .in_legend = true},
                          "%s", drawn->subjects[i].name);
    }
    tare_doc_end_chart(doc);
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

static void draw_sequence(tare_doc *doc, const overlay *drawn, tare_scale values)
{
    double longest = 0;
    if (!begin_chart(doc, drawn, (tare_scale){"Sample", "", TARE_SCALE_COUNT}, values,
                     "Samples in order"))
        return;

    for (size_t i = 0; i < drawn->count; i++)
        longest = fmax(longest, warmup_of(&drawn->subjects[i]).length);
    if (longest > 0)
        tare_doc_mark(doc, (tare_mark){TARE_BAND, .x = longest + 0.5}, "← warm-up, left out");
    for (size_t i = 0; i < drawn->count; i++) {
        const subject *each = &drawn->subjects[i];
        warmup before = warmup_of(each);
        tare_line line = {NULL, each->metric->samples, each->metric->sample_count,
                          1 + before.length, each->factor};
        tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_ACCENT + (tare_style)i, .line = line}, "");
        tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_PLAIN, .line = before.timed}, "");
        if (!isnan(before.first_s))
            tare_doc_mark(doc,
                          (tare_mark){TARE_DOT, TARE_ACCENT + (tare_style)i, 1, before.first_s},
                          "the first");
    }
    tare_doc_end_chart(doc);
}

static void draw(tare_doc *doc, const overlay *drawn)
{
    if (drawn->count == 0)
        return;

    tare_phrase title = tare_metric_title(drawn->subjects[0].metric->name);
    draw_distribution(doc, drawn, (tare_scale){title.text, drawn->unit});
    draw_sequence(doc, drawn, (tare_scale){title.text, drawn->unit});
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
static void draw_by_key(tare_doc *doc, const tare_content *content, tare_table *points,
                        const tare_table *earlier, const char *key)
{
    static char done;
    const void *point = key ? tare_table_get(points, key) : NULL;
    overlay drawn = {.named_after = point};
    if (!point || point == &done)
        return;

    add_subject(&drawn, content->run, point, "current");
    if (drawn.count > 0 && tare_table_get(earlier, key))
        add_subject(&drawn, content->baseline, tare_table_get(earlier, key), "baseline");
    draw(doc, &drawn);
    doc->out.failed |= tare_table_put(points, key, &done, tare_keep) != TARE_OK;
}

static void draw_each(tare_doc *doc, const tare_content *content)
{
    tare_table points = {0}, earlier = {0};
    size_t total;
    const tare_comparison **findings = tare_findings_worst_first(&total, content->findings);

    doc->out.failed |= !findings || !index_points(&points, content->run) ||
                       !index_points(&earlier, content->baseline);
    for (size_t i = 0; findings && i < total; i++) {
        tare_buffer key = {0};
        tare_add_identity(&key, findings[i]->name, findings[i]->scenario, findings[i]->tags);
        draw_by_key(doc, content, &points, &earlier, key.text);
        tare_buffer_clear(&key);
    }
    for (size_t i = 0; i < points.count; i++)
        draw_by_key(doc, content, &points, &earlier, points.entries[i].key);
    tare_table_clear(&points, tare_keep);
    tare_table_clear(&earlier, tare_keep);
    free(findings);
}

/* The sides of a paired comparison share their charts. */
static void draw_samples(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    const tare_point *point;
    overlay together = {0};

    if (content->findings != run || !tare_run_comparison_at(run, 0) || tare_is_check(run) ||
        tare_run_point_count(run) > TARE_SERIES_COUNT) {
        draw_each(doc, content);
        return;
    }
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++)
        add_subject(&together, run, point, tare_point_get_info(point)->name);
    draw(doc, &together);
}

const tare_view tare_samples_view = {.title = "Samples", .media = TARE_PAGE, .write = draw_samples};
