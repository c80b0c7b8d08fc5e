/* Scaling fits. */
#include "analyze/rank/view.h"

enum {
    MOST_DOTS = 3000
};

static void add_row(tare_doc *doc, const tare_curve *curve)
{
    const tare_scaling_law *law = &curve->law;

    tare_add_benchmark_label(&doc->text, curve->benchmark);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_cell(doc, TARE_PLAIN, "%s", curve->label ? curve->label : "");
    tare_doc_cell(doc, TARE_PLAIN, "%s", curve->metric);
    tare_doc_cell(doc, TARE_PLAIN, "%s%s%.10g to %.10g", curve->size_tag ? curve->size_tag : "",
                  curve->size_tag ? " " : "", curve->least_size, curve->greatest_size);
    tare_doc_cell(doc, *law->complexity == 'O' ? TARE_STRONG : TARE_UNSURE, "%s", law->complexity);
    tare_doc_number(doc, TARE_PLAIN, law->exponent, "%.2f ± %.2f", law->exponent,
                    law->upper - law->exponent);
    tare_doc_number(doc, TARE_PLAIN, law->r_squared, "%.3f", law->r_squared);
    tare_doc_quantity(doc, TARE_PLAIN, (double)law->used, "");
    tare_doc_quantity(doc, TARE_UNSURE, law->dropped ? (double)law->dropped : NAN, "");
}

static void draw_curve(tare_doc *doc, const tare_curve *curve)
{
    const tare_scaling_law *law = &curve->law;
    tare_phrase title = tare_metric_title(curve->metric);
    double ends[] = {curve->least_size, curve->greatest_size};
    double fitted[] = {law->coefficient * pow(ends[0], law->exponent),
                       law->coefficient * pow(ends[1], law->exponent)};

    tare_add_benchmark_label(&doc->text, curve->benchmark);
    if (!tare_doc_chart(doc,
                        (tare_scale){curve->size_tag ? curve->size_tag : "n", "", TARE_SCALE_LOG},
                        (tare_scale){title.text, curve->unit, TARE_SCALE_LOG}, "%s%s: %s",
                        curve->label ? " in " : "", curve->label ? curve->label : "",
                        *law->complexity == 'O' ? law->complexity : "a poor fit"))
        return;
    tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_BACKGROUND, .line = {ends, fitted, 2}}, "");
    for (size_t i = 0; i < curve->count && i < MOST_DOTS; i++)
        tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, curve->sizes[i], curve->values[i]},
                      "");
    tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_BACKGROUND, .in_legend = true},
                  "exponent %.2f (%.2f to %.2f)", law->exponent, law->lower, law->upper);
    tare_doc_end_chart(doc);
}

void tare_write_scaling(tare_doc *doc, const tare_content *content)
{
    const tare_point *first = tare_run_point_at(content->run, 0);
    bool has_sizes =
        first && !tare_point_is_in(first, "checkpoint") && !*tare_point_tag(first, "ranks");
    tare_standings *own =
        has_sizes ? tare_rank_content(doc, content, (tare_rank_options){.scaling = true}) : NULL;
    const tare_curve *curve;

    TARE_COLUMNS(doc, {"Benchmark"}, {"Run"}, {"Metric"}, {"Sizes"}, {"Growth"},
                 {"Exponent", TARE_NUMBERS}, {"R²", TARE_NUMBERS}, {"Points", TARE_NUMBERS},
                 {"Dropped", TARE_NUMBERS});
    for (size_t i = 0; (curve = tare_standings_curve_at(content->standings, i)); i++)
        add_row(doc, curve);
    tare_doc_end_table(doc);
    for (size_t i = 0; (curve = tare_standings_curve_at(own ? own : content->standings, i)); i++) {
        /* A number in a name may be just an index, so without a size tag require a good fit. */
        bool is_sweep = curve->greatest_size >= TARE_LEAST_SWEEP_SPAN * curve->least_size &&
                        (curve->size_tag || curve->law.r_squared > 0.9);
        if (!own || is_sweep)
            draw_curve(doc, curve);
    }
    tare_standings_free(own);
}

const tare_view tare_scaling_view = {
    .title = "Scaling", .media = TARE_PAGE, .write = tare_write_scaling};
