/* Any Run's Points, as tables. */
#include <string.h>
#include <tare/export.h>

#include "analyze/gate/view.h"
#include "core/base/unit.h"
#include "report/report.h"

enum {
    MOST_COLUMNS = 6
};

const tare_metric *tare_main_metric(const tare_run *run, const tare_point *point)
{
    const tare_metric *metric = tare_point_metric(point, "time"), *each;

    for (size_t i = 0; !metric && (each = tare_point_metric_at(point, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, each->name);
        metric = def && def->priority == TARE_PRIORITY_PRIMARY ? each : NULL;
    }
    return metric ? metric : tare_point_metric_at(point, 0);
}

static bool is_listed(const tare_point *point)
{
    return !tare_point_is_in(point, "scaling");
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

static void write_overview(tare_doc *doc, const tare_run *run)
{
    static const tare_metric absent = TARE_METRIC_INIT;
    const char *names[MOST_COLUMNS] = {"time"};
    size_t count = choose_columns(names, run);
    const char *unit = tare_unit_in(run, names[0]);
    tare_phrase titles[MOST_COLUMNS] = {tare_metric_title(names[0])};
    const tare_point *point;

    TARE_COLUMNS(doc, {"Benchmark"}, {titles[0].text, TARE_NUMBERS}, {"Within", TARE_NUMBERS},
                 {"", TARE_BARS, .unit = unit});
    for (size_t k = 1; k < count; k++) {
        titles[k] = tare_metric_title(names[k]);
        TARE_COLUMNS(doc, {titles[k].text, TARE_NUMBERS});
    }
    TARE_COLUMNS(doc, {"Note"});
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_point_info *info = tare_point_get_info(point);
        const tare_metric *main = tare_point_metric(point, names[0]);
        if (!is_listed(point))
            continue;
        main = main ? main : &absent;
        double spread = (main->upper - main->lower) / 2 / fabs(main->value);
        tare_doc_label(doc, point);
        tare_doc_quantity(doc, TARE_PLAIN, main->value, unit);
        tare_doc_number(doc, TARE_MUTED, isfinite(spread) ? spread : NAN, "± %.1f%%", 100 * spread);
        tare_doc_range(doc, TARE_ACCENT, main->value, main->lower, main->upper);
        for (size_t k = 1; k < count; k++)
            tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, names[k]),
                              tare_unit_in(run, names[k]));
        if (info->status != TARE_OUTCOME_OK)
            tare_buffer_printf(&doc->text, "%s: %.2000s", tare_outcome_name(info->status),
                               info->reason ? info->reason : "no reason given");
        tare_doc_cell(doc, TARE_PLAIN, "");
    }
    tare_doc_end_table(doc);
}

static void add_metric(tare_doc *doc, const tare_run *run, const tare_point *point,
                       const tare_metric *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, metric->name);
    tare_unit unit = tare_unit_of(def ? def->unit : "");
    size_t n = metric->n ? metric->n : metric->sample_count;

    tare_doc_label(doc, point);
    tare_doc_cell(doc, TARE_PLAIN, "%s", metric->name);
    tare_doc_quantity(doc, TARE_PLAIN, metric->value * unit.factor, unit.base);
    tare_doc_number(doc, TARE_PLAIN, metric->upper - metric->lower, "%s to %s",
                    tare_format_quantity(metric->lower * unit.factor, unit.base).text,
                    tare_format_quantity(metric->upper * unit.factor, unit.base).text);
    tare_doc_quantity(doc, TARE_PLAIN, n ? (double)n : NAN, "");
    tare_doc_cell(doc, TARE_MUTED, "%s", def && doc->medium == TARE_PAGE ? def->description : "");
}

static void add_absence(tare_doc *doc, const tare_point *point, const char *metric,
                        const char *word, const char *reason)
{
    const char *cells[] = {metric, word, "", "", reason ? reason : ""};

    tare_doc_label(doc, point);
    for (size_t i = 0; i < TARE_COUNT_OF(cells); i++)
        tare_doc_cell(doc, TARE_MUTED, "%s", cells[i]);
}

static void write_metrics(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    bool is_page = doc->medium == TARE_PAGE, is_single = tare_run_point_count(run) == 1;
    const tare_point *point;
    const tare_metric *metric;
    const char *name;

    doc->grid.fold = is_single ? NULL : "Every metric";
    TARE_COLUMNS(doc, {"Benchmark", .media = is_single ? TARE_NOT_PAGE : 0}, {"Metric", TARE_WORDS},
                 {"Value", TARE_NUMBERS}, {"Interval", TARE_NUMBERS}, {"Samples", TARE_NUMBERS},
                 {"Note"});
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_point_info *info = tare_point_get_info(point);
        const tare_map *unavailable = tare_point_unavailable(point);
        if (!is_page && tare_is_covered(content, point))
            continue;
        if (info->status != TARE_OUTCOME_OK) {
            add_absence(doc, point, "", tare_outcome_name(info->status), info->reason);
            continue;
        }
        if (!tare_point_metric_at(point, 0) && !tare_map_key_at(unavailable, 0))
            add_absence(doc, point, "", "no results", NULL);
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++)
            add_metric(doc, run, point, metric);
        for (size_t k = 0; (name = tare_map_key_at(unavailable, k)); k++)
            add_absence(doc, point, name, "unavailable", tare_map_get(unavailable, name));
    }
    tare_doc_end_table(doc);
}

static void write_source(tare_doc *doc, const tare_run *run)
{
    tare_add_run_label(&doc->text, tare_run_get_info(run));
    tare_doc_line(doc, TARE_PLAIN, "");
    if (tare_run_point_count(run) == 0)
        tare_doc_line(doc, TARE_PLAIN, "This run has no results.");
}

static void write_results(tare_doc *doc, const tare_content *content)
{
    if (doc->medium == TARE_MARKDOWN && !tare_is_check(content->run))
        write_source(doc, content->run);
    if (doc->medium == TARE_PAGE && tare_run_point_count(content->run) > 1)
        write_overview(doc, content->run);
    write_metrics(doc, content);
}

tare_status tare_run_to_markdown(char **out, const tare_run *run)
{
    tare_report_options options = {sizeof options, .markdown = true};
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, &options));
    TARE_REQUIRE(run);

    write_source(&doc, run);
    write_metrics(&doc, &(tare_content){.run = run});
    for (size_t i = 0; tare_run_warning_at(run, i); i++)
        tare_doc_line(&doc, TARE_PLAIN, "Warning: %s", tare_run_warning_at(run, i));
    return tare_doc_finish(out, &doc);
}

const tare_view tare_results_view = {.title = "Results",
                                     .media = TARE_MARKDOWN | TARE_PAGE,
                                     .write = write_results,
                                     .headline = tare_write_summary};
