/* A comparison of quantization schemes: their speed against their error. */
#include <string.h>

#include "core/base/number.h"
#include "ml/quant/interleaved_run.h"
#include "render/view.h"

enum {
    MOST_TABLES = 40,
    MOST_DOTS = 64
};
/* Beyond this, a scheme is seldom what someone is looking for. */
static const double usable_error = 0.02;
/* So that fp32 has a place on a logarithmic axis. */
static const double least_error = 0.0001;

static bool is_scheme(const tare_point *point)
{
    return tare_point_is_in(point, "quant") && tare_point_metric(point, "speedup");
}

/* Of all layers together. */
static bool is_whole_scheme(const tare_point *point)
{
    return *tare_point_tag(point, "scheme") && !*tare_point_tag(point, "layer") &&
           tare_point_value(point, "speedup") > 0 && tare_point_value(point, "relative_error") >= 0;
}

static bool is_recommended(const tare_point *point)
{
    return strcmp(tare_point_tag(point, "scheme"), "recommended") == 0;
}

/* Of the layers that a file stores in one type. */
static bool is_part(const tare_point *point)
{
    return *tare_point_tag(point, "part");
}

static bool is_ranking_clear(const tare_run *run)
{
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        const tare_metric *speedup = tare_point_metric(point, "speedup");
        if (is_whole_scheme(point) && !tare_speedup_is_clear(speedup->lower, speedup->upper))
            return false;
    }
    return true;
}

static const char *condition_of(const tare_point *point, const char *key)
{
    return tare_map_text(tare_point_conditions(point), key);
}

static void add_error(tare_doc *doc, tare_style style, double error)
{
    if (error < 5e-6)
        tare_doc_number(doc, style, error, "<0.001%%");
    else
        tare_doc_number(doc, style, error, "%.*f%%", 1 + (error < 0.1) + (error < 0.001),
                        100 * error);
}

static void add_row(tare_doc *doc, const tare_point *point)
{
    const tare_metric *speedup = tare_point_metric(point, "speedup");
    bool on_front = tare_point_value(point, "on_pareto_front") == 1, chosen = is_recommended(point);
    double bandwidth = tare_point_value(point, "bandwidth_share");
    const char *layer = tare_point_tag(point, "layer");
    tare_style style = on_front ? TARE_STRONG : TARE_PLAIN;

    tare_doc_cell(doc, style, "%s", !chosen ? "" : *layer ? layer : "total");
    tare_doc_cell(doc, style, "%s", chosen && *layer ? condition_of(point, "shape") : "");
    tare_doc_cell(doc, style, "%s%s%s", chosen ? "" : tare_point_tag(point, "scheme"),
                  !chosen && *condition_of(point, "chosen") ? " as " : "",
                  condition_of(point, "chosen"));
    tare_doc_cell(doc, style, "%s", condition_of(point, "matrices"));
    tare_doc_quantity(doc, style, tare_point_value(point, "time"), "s");
    tare_doc_number(doc, style, speedup->value, "%.2f×", speedup->value);
    tare_doc_number(doc, TARE_MUTED, speedup->lower < speedup->upper ? speedup->lower : NAN,
                    "%.2f to %.2f", speedup->lower, speedup->upper);
    tare_doc_number(doc, style, bandwidth, "%.0f%%", 100 * bandwidth);
    tare_doc_quantity(doc, style, tare_point_value(point, "weight_bytes"), "B");
    add_error(doc, style, tare_point_value(point, "relative_error"));
    add_error(doc, style, tare_point_value(point, "worst_relative_error"));
    tare_doc_quantity(doc, style, tare_point_value(point, "projected_time"), "s");
    tare_doc_quantity(doc, style, tare_point_value(point, "projected_throughput"), "items/s");
    tare_doc_cell(doc, TARE_BETTER, "%s", on_front ? "*" : "");
}

static void write_table(tare_doc *doc, const tare_run *run, size_t first, size_t end)
{
    const tare_point *point = tare_run_point_at(run, first);
    const char *layer = tare_point_tag(point, "layer"), *threads = condition_of(point, "threads");

    if (is_recommended(point))
        tare_doc_heading(doc, "%s within an error of %g%%",
                         is_ranking_clear(run) ? "The fastest"
                                               : "Too noisy to recommend: a guess at the fastest",
                         100 * tare_read_double(condition_of(point, "max_error"), NULL));
    else if (is_part(point))
        tare_doc_heading(doc, "By stored type");
    else if (*layer)
        tare_doc_heading(doc, "%s, %s", layer, condition_of(point, "shape"));
    else
        tare_doc_heading(doc, "%s: batch %s, %s thread%s, %s cache, %s kernels",
                         tare_point_get_info(point)->name, condition_of(point, "batch"), threads,
                         strcmp(threads, "1") == 0 ? "" : "s", condition_of(point, "cache"),
                         condition_of(point, "kernels"));
    TARE_COLUMNS(doc, {"Layer"}, {"Shape"}, {"Scheme"}, {"Matrices", TARE_NUMBERS},
                 {"Time", TARE_NUMBERS}, {"Speed-up", TARE_NUMBERS}, {"95% interval", TARE_NUMBERS},
                 {"Bandwidth", TARE_NUMBERS}, {"Size", TARE_NUMBERS}, {"Error", TARE_NUMBERS},
                 {"Worst", TARE_NUMBERS}, {"Projected", TARE_NUMBERS}, {"Throughput", TARE_NUMBERS},
                 {"", TARE_NUMBERS});
    for (size_t i = first; i < end; i++)
        add_row(doc, tare_run_point_at(run, i));
    tare_doc_end_table(doc);
}

static bool share_a_table(const tare_point *first, const tare_point *point)
{
    return point && is_scheme(point) &&
           strcmp(tare_point_get_info(first)->name, tare_point_get_info(point)->name) == 0 &&
           is_recommended(first) == is_recommended(point) && is_part(first) == is_part(point) &&
           (is_recommended(first) ||
            strcmp(tare_point_tag(first, "layer"), tare_point_tag(point, "layer")) == 0);
}

static void draw_schemes(tare_doc *doc, const tare_run *run)
{
    const tare_point *point;
    size_t count = 0;

    for (size_t i = 0; count < MOST_DOTS && (point = tare_run_point_at(run, i)); i++) {
        if (!is_whole_scheme(point))
            continue;
        if (count++ == 0 &&
            !tare_doc_chart(doc, (tare_scale){"Error, at least 0.01%", "%", TARE_SCALE_LOG},
                            (tare_scale){"Speed over fp32", "×", TARE_SCALE_LOG}, "%s",
                            tare_point_get_info(point)->name))
            return;
        tare_doc_pareto_dot(doc, 100 * fmax(least_error, tare_point_value(point, "relative_error")),
                            tare_point_value(point, "speedup"),
                            tare_point_value(point, "on_pareto_front") == 1,
                            tare_point_tag(point, "scheme"), true);
    }
    if (count == 0)
        return;
    doc->chart.is_tall = true;
    tare_doc_pareto_legend(doc, "another is as fast and more accurate");
    tare_doc_end_chart(doc);
}

static void write_schemes(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    const tare_point *first;
    bool has_front = false;

    draw_schemes(doc, run);
    for (size_t i = 0, end; (first = tare_run_point_at(run, i)); i = end) {
        for (end = i + 1; is_scheme(first) && share_a_table(first, tare_run_point_at(run, end));)
            end++;
        has_front |= tare_point_metric(first, "on_pareto_front") != NULL;
        if (is_scheme(first) && tare_doc_has_room(doc, MOST_TABLES))
            write_table(doc, run, i, end);
    }
    tare_doc_gap(doc);
    if (has_front)
        tare_doc_line(
            doc, TARE_MUTED,
            "* The Pareto front: no other scheme is as fast, within noise, and more accurate.");
    tare_doc_line(doc, TARE_MUTED,
                  "Bandwidth is the share of the limit that only reading the weights reaches.");
    tare_doc_notes(doc, run);
}

static bool write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_point *point, *best = NULL;

    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        if (is_whole_scheme(point) && tare_point_value(point, "relative_error") <= usable_error &&
            tare_point_value(point, "on_pareto_front") == 1 &&
            tare_point_value(point, "speedup") > (best ? tare_point_value(best, "speedup") : 0))
            best = point;
    }
    if (best && !is_ranking_clear(content->run))
        tare_doc_headline(doc, TARE_UNSURE,
                          "The times are too noisy to say which scheme is the fastest");
    else if (best)
        tare_doc_headline(
            doc, TARE_PLAIN,
            "Within %g%% error, %s is the fastest: %.2f× the speed of fp32, with %.2f%% error",
            100 * usable_error, tare_point_tag(best, "scheme"), tare_point_value(best, "speedup"),
            100 * tare_point_value(best, "relative_error"));
    return best;
}

const tare_view tare_quantization_view = {.title = "Speed against error",
                                          .kind = "quantization",
                                          .write = write_schemes,
                                          .headline = write_headline,
                                          .covers = is_scheme};
