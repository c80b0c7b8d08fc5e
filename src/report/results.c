/* The Points as tables, and the parts of their time. */
#include <string.h>

#include "core/base/number.h"
#include "core/model/point.h"
#include "core/model/schema.h"
#include "report/page.h"

enum {
    MOST_COLUMNS = 6,
    MOST_BREAKDOWNS = 40
};
/* Past this span, the smallest bars would vanish. */
static const double widest_for_bars = 200;

static bool is_listed(const tare_point *point)
{
    return !tare_is_of_scenario(point, "scaling");
}

static bool has(const char *const *names, size_t count, const char *name)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

/* The main metric, and then those that have a direction or are primary. */
static size_t choose_columns(const char **names, const tare_run *run)
{
    const tare_point *point;
    const tare_metric *metric;
    size_t count = 0;

    for (size_t i = 0; count < MOST_COLUMNS && (point = tare_run_point_at(run, i)); i++) {
        if (count == 0 && is_listed(point) && (metric = tare_main_metric(run, point)))
            names[count++] = metric->name;
        for (size_t k = 0;
             is_listed(point) && count < MOST_COLUMNS && (metric = tare_point_metric_at(point, k));
             k++) {
            const tare_metric_def *def = tare_run_metric_def(run, metric->name);
            if ((!def || def->direction != TARE_DIRECTION_INFO ||
                 def->priority == TARE_PRIORITY_PRIMARY) &&
                !has(names, count, metric->name))
                names[count++] = metric->name;
        }
    }
    return count;
}

static void write_spread(tare_buffer *out, const tare_metric *metric)
{
    double share = metric ? (metric->upper - metric->lower) / 2 / fabs(metric->value) : NAN;

    if (isfinite(share))
        tare_buffer_printf(out, "<td class=\"number soft\" data-key=\"%.4g\">± %.1f%%</td>", share,
                           100 * share);
    else
        tare_html_number(out, NAN, "");
}

static void write_outcome(tare_buffer *out, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);

    if (info->status == TARE_OUTCOME_OK)
        tare_html_element(out, "td", "", "");
    else
        tare_html_printf(out, "td", "", "%s: %.2000s", tare_outcome_name(info->status),
                         info->reason ? info->reason : "no reason given");
}

static void write_overview(tare_buffer *out, const tare_run *run)
{
    const char *names[MOST_COLUMNS] = {"time"};
    size_t columns = choose_columns(names, run), rows = 0, total = 0;
    tare_scale scale = {names[0], tare_unit_in(run, names[0]), TARE_SCALE_FROM_ZERO};
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++)
        tare_scale_include(&scale, tare_point_value(point, names[0]));
    if (scale.low > 0 && scale.high > widest_for_bars * scale.low)
        scale.kind = TARE_SCALE_AUTO;
    tare_html_table_open(out);
    TARE_HEADINGS(out, "Benchmark");
    tare_html_element(out, "th", "number", names[0]);
    TARE_HEADINGS(out, "#Within");
    tare_strip_axis(out, &scale);
    for (size_t k = 1; k < columns; k++)
        tare_html_element(out, "th", "number", names[k]);
    TARE_HEADINGS(out, "Note");
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_metric *main = tare_point_metric(point, names[0]);
        if (!is_listed(point) || total++ >= TARE_MOST_ROWS)
            continue;
        tare_html_row(out, rows++);
        tare_html_label(out, "td", point);
        tare_html_quantity(out, main ? main->value : NAN, scale.unit);
        write_spread(out, main);
        tare_strip_value(out, &scale, main ? main->value : NAN, main ? main->lower : NAN,
                         main ? main->upper : NAN, "s0");
        for (size_t k = 1; k < columns; k++)
            tare_html_quantity(out, tare_point_value(point, names[k]), tare_unit_in(run, names[k]));
        write_outcome(out, point);
    }
    tare_html_table_close(out, total);
}

/* `metric` is NULL for one that is unavailable. */
static void write_metric(tare_buffer *out, size_t *rows, const tare_run *run,
                         const tare_point *point, const char *name, const tare_metric *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, name);
    if ((*rows)++ >= TARE_MOST_ROWS)
        return;

    tare_html_row(out, *rows - 1);
    if (tare_run_point_count(run) > 1)
        tare_html_label(out, "td", point);
    tare_html_element(out, "td", "word", name);
    tare_html_quantity(out, metric ? metric->value : NAN, tare_unit_in(run, name));
    write_spread(out, metric);
    tare_html_quantity(out, metric && metric->n ? (double)metric->n : NAN, "");
    if (metric)
        tare_html_element(out, "td", "soft", def ? def->description : "");
    else
        tare_html_printf(out, "td", "soft", "unavailable: %s",
                         tare_map_get(tare_point_unavailable(point), name));
}

static bool has_any_metric(const tare_run *run)
{
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_metric_at(point, 0) || tare_map_key_at(tare_point_unavailable(point), 0))
            return true;
    }
    return false;
}

static void write_every_metric(tare_buffer *out, const tare_run *run)
{
    const tare_point *point;
    const tare_metric *metric;
    const char *name;
    size_t rows = 0;

    tare_html_table_open(out);
    if (tare_run_point_count(run) > 1)
        TARE_HEADINGS(out, "Benchmark");
    TARE_HEADINGS(out, "Metric", "#Value", "#Within", "#Samples", "Meaning");
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++)
            write_metric(out, &rows, run, point, metric->name, metric);
        for (size_t k = 0; (name = tare_map_key_at(tare_point_unavailable(point), k)); k++)
            write_metric(out, &rows, run, point, name, NULL);
    }
    tare_html_table_close(out, rows);
}

void tare_html_results(tare_page *page)
{
    size_t count = tare_run_point_count(page->run);

    if (count > 1)
        write_overview(tare_page_begin(page), page->run);
    if (!has_any_metric(page->run))
        return;

    tare_buffer *out = tare_page_begin(page);
    tare_buffer_add(out, count > 1 ? "<details><summary>Every metric</summary>" : "");
    write_every_metric(out, page->run);
    tare_buffer_add(out, count > 1 ? "</details>" : "");
}

/* A timer's interval or a pipeline's step, by the name to show; or NULL. */
static const char *part_of(const tare_metric *metric)
{
    static const char *const steps[][2] = {{"fetch_time", "waiting for data"},
                                           {"process_time", "processing"},
                                           {"wait_time", "waiting for other ranks"}};

    for (size_t i = 0; i < TARE_COUNT_OF(steps); i++) {
        if (strcmp(metric->name, steps[i][0]) == 0)
            return steps[i][1];
    }
    return strncmp(metric->name, "time/", 5) == 0 ? metric->name + 5 : NULL;
}

static void write_breakdown(tare_buffer *out, const tare_run *run, const tare_point *point,
                            tare_scale scale)
{
    const tare_metric *metric;
    size_t rows = 0;

    tare_html_label(out, "p", point);
    tare_html_table_open(out);
    TARE_HEADINGS(out, "Part", "#Time", "#Share");
    tare_strip_axis(out, &scale);
    TARE_HEADINGS(out, "#Count");
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        if (!part_of(metric) || rows++ >= TARE_MOST_ROWS)
            continue;
        tare_html_row(out, rows - 1);
        tare_html_element(out, "td", "", part_of(metric));
        tare_html_quantity(out, metric->value, tare_unit_in(run, metric->name));
        double share = metric->value / tare_point_value(point, "time");
        char percent[32];
        tare_format(percent, sizeof percent, "%.1f%%", 100 * share);
        tare_html_number(out, share, percent);
        tare_strip_value(out, &scale, metric->value, metric->lower, metric->upper, "s0");
        tare_html_quantity(out, metric->n ? (double)metric->n : NAN, "");
    }
    tare_html_table_close(out, rows);
}

void tare_html_breakdowns(tare_page *page)
{
    const tare_point *point;
    const tare_metric *metric;
    size_t count = 0;

    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        tare_scale scale = {"time", "s", TARE_SCALE_FROM_ZERO};
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++)
            tare_scale_include(&scale, part_of(metric) ? metric->value : NAN);
        if (scale.has_values && count++ < MOST_BREAKDOWNS)
            write_breakdown(tare_page_begin(page), page->run, point, scale);
    }
    tare_html_left_out(page->out, count, MOST_BREAKDOWNS);
}
