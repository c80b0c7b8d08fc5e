/* Variants of a model: their size and speed against their damage. */
#include <string.h>

#include "core/base/number.h"
#include "ml/damage/grouped_mean.h"
#include "ml/damage/variant.h"
#include "render/view.h"

enum {
    MOST_DOTS = 64,
    SHOWN_LAYERS = 3
};
/* So that the original has a place on a logarithmic axis. */
static const double least_damage = 1e-5;

static bool is_variant(const tare_point *point)
{
    return tare_point_is_in(point, "variant") && tare_point_metric(point, "speedup");
}

static const char *condition_of(const tare_point *point, const char *key)
{
    return tare_map_text(tare_point_conditions(point), key);
}

static double damage_of(const tare_point *point)
{
    double divergence = tare_point_value(point, "kl_divergence");

    return isnan(divergence) ? 1 - tare_point_value(point, "cosine_similarity") : divergence;
}

/* Enough for two significant digits of `size`. */
static int decimals_for(double size)
{
    return size > 0 ? (int)fmax(1, fmin(7, 1 - floor(log10(size)))) : 0;
}

/* A value, and its interval in a cell of its own. */
static void add_estimate(tare_doc *doc, const tare_metric *metric, double factor, int decimals,
                         const char *suffix)
{
    const tare_metric absent = TARE_METRIC_INIT, *shown = metric ? metric : &absent;

    tare_doc_number(doc, TARE_PLAIN, shown->value, "%.*f%s", decimals, factor * shown->value,
                    suffix);
    tare_doc_number(doc, TARE_MUTED, shown->lower < shown->upper ? shown->lower : NAN, "%.*f–%.*f",
                    decimals, factor * shown->lower, decimals, factor * shown->upper);
}

static void add_row(tare_doc *doc, const tare_point *point)
{
    double perplexity = tare_point_value(point, "perplexity");

    tare_doc_cell(doc, TARE_PLAIN, "%s", tare_point_tag(point, "scheme"));
    tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "weight_bytes"), "B");
    tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "time"), "s");
    add_estimate(doc, tare_point_metric(point, "speedup"), 1, 2, "×");
    add_estimate(doc, tare_point_metric(point, "kl_divergence"), 1,
                 decimals_for(tare_point_value(point, "kl_divergence")), "");
    add_estimate(doc, tare_point_metric(point, "top1_agreement"), 100, 1, "%");
    tare_doc_number(doc, TARE_PLAIN, perplexity, perplexity < 1e5 ? "%.2f" : "%.2g", perplexity);
    add_estimate(doc, tare_point_metric(point, "perplexity_ratio"), 1,
                 tare_point_value(point, "perplexity_ratio") < 10 ? 3 : 0, "×");
    add_estimate(doc, tare_point_metric(point, "cosine_similarity"), 1,
                 decimals_for(1 - tare_point_value(point, "cosine_similarity")), "");
    tare_doc_cell(doc, TARE_FAILED, "%s", isnan(damage_of(point)) ? "outputs not finite" : "");
}

static void write_table(tare_doc *doc, const tare_run *run, const tare_point *first)
{
    const tare_point *point;

    tare_doc_heading(doc, "%s: %s outputs for %s input%s", tare_point_get_info(first)->name,
                     condition_of(first, "outputs"), condition_of(first, "inputs"),
                     strcmp(condition_of(first, "inputs"), "1") == 0 ? "" : "s");
    TARE_COLUMNS(doc, {"Scheme"}, {"Size", TARE_NUMBERS}, {"Time", TARE_NUMBERS},
                 {"Speed-up", TARE_NUMBERS}, {"95%", TARE_NUMBERS}, {"KL", TARE_NUMBERS},
                 {"95%", TARE_NUMBERS}, {"Same top", TARE_NUMBERS}, {"95%", TARE_NUMBERS},
                 {"Perplexity", TARE_NUMBERS}, {"Ratio", TARE_NUMBERS}, {"95%", TARE_NUMBERS},
                 {"Cosine", TARE_NUMBERS}, {"95%", TARE_NUMBERS}, {""});
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (is_variant(point))
            add_row(doc, point);
    }
    tare_doc_end_table(doc);
}

/* The `rank`th worst, or NULL. */
static const tare_metric *layer_at(const tare_point *point, size_t rank)
{
    const tare_metric *metric, *other;

    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++) {
        size_t worse = 0;
        if (strncmp(metric->name, TARE_SHARE_PREFIX, strlen(TARE_SHARE_PREFIX)) != 0)
            continue;
        for (size_t k = 0; k < MOST_DOTS && (other = tare_point_metric_at(point, k)); k++)
            worse += strncmp(other->name, TARE_SHARE_PREFIX, strlen(TARE_SHARE_PREFIX)) == 0 &&
                     (other->value > metric->value || (other->value == metric->value && k < i));
        if (worse == rank)
            return metric;
    }
    return NULL;
}

static void write_layers(tare_doc *doc, const tare_run *run)
{
    const tare_point *point;
    const tare_metric *layer;
    bool has_table = false;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (!is_variant(point) || !layer_at(point, 0))
            continue;
        if (!has_table) {
            tare_doc_heading(doc, "The layers that hurt most, with an estimate of their share");
            TARE_COLUMNS(doc, {"Scheme"}, {"First"}, {"", TARE_NUMBERS}, {"Second"},
                         {"", TARE_NUMBERS}, {"Third"}, {"", TARE_NUMBERS});
        }
        has_table = true;
        tare_doc_cell(doc, TARE_PLAIN, "%s", tare_point_tag(point, "scheme"));
        for (size_t rank = 0; rank < SHOWN_LAYERS; rank++) {
            layer = layer_at(point, rank);
            tare_doc_cell(doc, TARE_PLAIN, "%s",
                          layer ? layer->name + strlen(TARE_SHARE_PREFIX) : "");
            tare_doc_number(doc, TARE_PLAIN, layer ? layer->value : NAN, "%.0f%%",
                            layer ? 100 * layer->value : 0);
        }
    }
    if (has_table)
        tare_doc_end_table(doc);
}

static bool is_on_front(const tare_run *run, const tare_point *point)
{
    const tare_point *other;

    for (size_t i = 0; i < MOST_DOTS && (other = tare_run_point_at(run, i)); i++) {
        if (damage_of(other) < damage_of(point) &&
            tare_point_value(other, "weight_bytes") <= tare_point_value(point, "weight_bytes"))
            return false;
    }
    return true;
}

static void draw_variants(tare_doc *doc, const tare_run *run, const tare_point *first)
{
    const char *axis = tare_point_metric(first, "kl_divergence")
                           ? "KL divergence, at least 0.00001"
                           : "1 − cosine similarity, at least 0.00001";
    const tare_point *point;

    if (!tare_doc_chart(doc, (tare_scale){"Size", "B"}, (tare_scale){axis, "", TARE_SCALE_LOG},
                        "%s", tare_point_get_info(first)->name))
        return;
    for (size_t i = 0; i < MOST_DOTS && (point = tare_run_point_at(run, i)); i++) {
        if (is_variant(point) && !isnan(damage_of(point)))
            tare_doc_pareto_dot(doc, tare_point_value(point, "weight_bytes"),
                                fmax(least_damage, damage_of(point)), is_on_front(run, point),
                                tare_point_tag(point, "scheme"), true);
    }
    doc->chart.is_tall = true;
    tare_doc_pareto_legend(doc, "another is as small and does less damage");
    tare_doc_end_chart(doc);
}

static void write_variants(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    const tare_point *first;

    for (size_t i = 0; (first = tare_run_point_at(run, i)) && !is_variant(first);)
        i++;
    if (!first)
        return;
    draw_variants(doc, run, first);
    write_table(doc, run, first);
    write_layers(doc, run);
    tare_doc_gap(doc);
    tare_doc_notes(doc, run);
    if (tare_read_double(condition_of(first, "inputs"), NULL) < TARE_FEWEST_GROUPS)
        tare_doc_line(doc, TARE_MUTED,
                      "With under %d inputs, the intervals are over stretches of them. Other "
                      "inputs may differ more.",
                      TARE_FEWEST_GROUPS);
}

const tare_view tare_variants_view = {.title = "Size against damage",
                                      .kind = "model_variants",
                                      .write = write_variants,
                                      .covers = is_variant};
