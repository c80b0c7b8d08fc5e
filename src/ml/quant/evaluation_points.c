/* An evaluation as Points: the totals, then those as stored, then any recommendation, then any
 * layers. */
#include <stdlib.h>

#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/point.h"
#include "ml/quant/scheme_totals.h"

typedef struct recorder {
    tare_run *run;
    const tare_quant_evaluation *evaluation;
    const char *name;
    tare_scheme *schemes;     /* room for one for each layer */
    tare_layer **some_layers; /* likewise */
} recorder;

/* What a Point is of: one layer, or all of them. */
typedef struct layer_set {
    tare_layer *const *layers;
    size_t count;
    const char *layer_name;
} layer_set;

static layer_set whole_of(const recorder *self)
{
    return (layer_set){(tare_layer *const *)self->evaluation->layers.items,
                       self->evaluation->layers.count, NULL};
}

static layer_set layer_of(const recorder *self, size_t index)
{
    tare_layer *const *layer = whole_of(self).layers + index;

    return (layer_set){layer, 1, (*layer)->name};
}

static tare_status describe(tare_map *conditions, const tare_quant_bench *bench, layer_set of)
{
    if (of.count == 1)
        TARE_TRY(tare_map_set(conditions, "shape", of.layers[0]->shape));
    TARE_TRY(tare_map_set_number(conditions, "batch", (double)bench->options.batch));
    TARE_TRY(tare_map_set_number(conditions, "threads", (double)bench->multiplier->threads));
    TARE_TRY(tare_map_set(conditions, "cache",
                          bench->options.cache == TARE_CACHE_WARM ? "hot" : "cold"));
    if (bench->options.group_size)
        TARE_TRY(tare_map_set_number(conditions, "group_size", (double)bench->options.group_size));
    return tare_map_set(conditions, "kernels", bench->multiplier->kernels->name);
}

static tare_status add_projection(tare_run *run, tare_point *point,
                                  const tare_quant_options *options, tare_interval speedup)
{
    double baseline_s = options->baseline_s, rate = options->operations / baseline_s;

    TARE_TRY(tare_record_interval(run, point, "projected_time",
                                  (tare_interval){baseline_s / speedup.estimate,
                                                  baseline_s / speedup.upper,
                                                  baseline_s / speedup.lower, speedup.confidence},
                                  0, NULL));
    if (options->operations == 0)
        return TARE_OK;
    return tare_record_interval(run, point, "projected_throughput",
                                (tare_interval){rate * speedup.estimate, rate * speedup.lower,
                                                rate * speedup.upper, speedup.confidence},
                                0, NULL);
}

static tare_status add_point(tare_point **out, const recorder *self, layer_set of,
                             const char *scheme, const tare_scheme_totals *totals)
{
    const tare_quant_bench *bench = &self->evaluation->bench;
    const char *no_error =
        isnan(totals->error) ? "the file lacks the original weights" : "the outputs overflow";
    tare_run *run = self->run;

    TARE_TRY(tare_run_add_point(out, run, self->name, "quant"));
    TARE_TRY(tare_map_set(tare_point_tags(*out), "scheme", scheme));
    if (of.layer_name)
        TARE_TRY(tare_map_set(tare_point_tags(*out), "layer", of.layer_name));
    TARE_TRY(describe(tare_point_conditions(*out), bench, of));
    TARE_TRY(tare_record_interval(run, *out, "time", totals->time_s, totals->rounds, NULL));
    TARE_TRY(tare_record_interval(run, *out, "speedup", totals->speedup, totals->rounds, NULL));
    TARE_TRY(tare_record_value(run, *out, "relative_error", totals->error, no_error));
    if (of.count > 1)
        TARE_TRY(
            tare_record_value(run, *out, "worst_relative_error", totals->worst_error, no_error));
    TARE_TRY(tare_record_value(run, *out, "weight_bytes", totals->bytes, NULL));
    TARE_TRY(tare_record_value(run, *out, "bandwidth_share",
                               totals->read_s / totals->time_s.estimate, NULL));
    return bench->options.baseline_s > 0 && !of.layer_name
               ? add_projection(run, *out, &bench->options, totals->speedup)
               : TARE_OK;
}

static tare_status score_schemes(tare_scheme_totals *totals, const recorder *self, layer_set of)
{
    TARE_EACH_SCHEME (scheme, self->evaluation->bench.schemes) {
        for (size_t i = 0; i < of.count; i++)
            self->schemes[i] = scheme;
        TARE_TRY(tare_sum_layers(&totals[scheme], of.layers, self->schemes, of.count));
    }
    return TARE_OK;
}

static tare_status add_schemes(const recorder *self, layer_set of)
{
    tare_scheme_totals totals[TARE_SCHEME_COUNT] = {0};
    tare_point *point;

    TARE_TRY(score_schemes(totals, self, of));
    if (self->evaluation->only_times)
        totals->error = totals->worst_error = NAN;
    TARE_EACH_SCHEME (i, self->evaluation->bench.schemes) {
        TARE_TRY(add_point(&point, self, of, tare_schemes[i].name, &totals[i]));
        if (!self->evaluation->only_times)
            TARE_TRY(tare_record_value(self->run, point, "on_pareto_front",
                                       tare_scheme_is_on_front(totals, i), NULL));
    }
    return TARE_OK;
}

static tare_status add_stored(tare_point **out, const recorder *self, layer_set of,
                              const char *scheme)
{
    tare_scheme_totals totals;

    for (size_t i = 0; i < of.count; i++)
        self->schemes[i] = of.layers[i]->stored;
    TARE_TRY(tare_sum_layers(&totals, of.layers, self->schemes, of.count));
    totals.error = totals.worst_error = NAN;
    return add_point(out, self, of, scheme, &totals);
}

/* A Point for the layers of each stored type. */
static tare_status add_stored_types(const recorder *self)
{
    layer_set whole = whole_of(self);
    tare_point *point;

    for (int type = 0; type < TARE_SCHEME_COUNT; type++) {
        layer_set of = {self->some_layers};
        for (size_t i = 0; i < whole.count; i++) {
            if ((int)whole.layers[i]->stored == type)
                self->some_layers[of.count++] = whole.layers[i];
        }
        if (of.count == 0)
            continue;
        TARE_TRY(add_stored(&point, self, of, tare_schemes[type].name));
        TARE_TRY(tare_map_set(tare_point_tags(point), "part", "stored"));
        TARE_TRY(tare_map_set_number(tare_point_conditions(point), "matrices", (double)of.count));
    }
    return TARE_OK;
}

static tare_status add_table(const recorder *self, layer_set of)
{
    tare_point *point;

    TARE_TRY(add_schemes(self, of));
    if (!self->evaluation->is_quantized)
        return TARE_OK;
    TARE_TRY(add_stored(&point, self, of, "stored"));
    return of.layer_name ? tare_map_set(tare_point_conditions(point), "chosen",
                                        tare_schemes[of.layers[0]->stored].name)
                         : add_stored_types(self);
}

static tare_status add_choice(const recorder *self, layer_set of, const tare_scheme *choices)
{
    tare_scheme_totals totals;
    tare_point *point;

    TARE_TRY(tare_sum_layers(&totals, of.layers, choices, of.count));
    TARE_TRY(add_point(&point, self, of, "recommended", &totals));
    TARE_TRY(tare_map_set_number(tare_point_conditions(point), "max_error",
                                 self->evaluation->bench.options.max_error));
    return of.count == 1
               ? tare_map_set(tare_point_conditions(point), "chosen", tare_schemes[*choices].name)
               : TARE_OK;
}

static tare_status add_recommendation(const recorder *self, tare_scheme *choices)
{
    tare_scheme_totals totals[TARE_SCHEME_COUNT] = {0};
    layer_set whole = whole_of(self);

    for (size_t i = 0; i < whole.count; i++) {
        TARE_TRY(score_schemes(totals, self, layer_of(self, i)));
        choices[i] = tare_recommend_scheme(totals, self->evaluation->bench.options.max_error);
    }
    TARE_TRY(add_choice(self, whole, choices));
    for (size_t i = 0; i < whole.count && whole.layers[i]->name; i++)
        TARE_TRY(add_choice(self, layer_of(self, i), &choices[i]));
    return TARE_OK;
}

/* Of the Points from `first` on. */
static tare_status warn_if_unclear(tare_run *run, size_t first)
{
    const tare_point *point;

    for (size_t i = first; (point = tare_run_point_at(run, i)); i++) {
        const tare_metric *speedup = tare_point_metric(point, "speedup");
        if (speedup && !tare_speedup_is_clear(speedup->lower, speedup->upper))
            return tare_point_warn(
                tare_run_point_at(run, first),
                "The ranking is not clear, since the times are too noisy: the speed-up of %s is "
                "between %.2f and %.2f. Give it more time, or a machine that is less busy.",
                tare_point_tag(point, "scheme"), speedup->lower, speedup->upper);
    }
    return TARE_OK;
}

static tare_status add_caveats(tare_run *run, size_t first, const tare_quant_evaluation *evaluation)
{
    tare_map *metadata = tare_run_metadata(run);
    tare_point *point = tare_run_point_at(run, first);
    const tare_multiplier *multiplier = evaluation->bench.multiplier;
    double strength = tare_thread_pool_size(multiplier->pool);
    const tare_layer *layer;

    TARE_TRY(tare_run_set_kind(run, "quantization"));
    TARE_TRY(tare_map_set(
        metadata, "note/time",
        "Times cover only the matrix products, with the rounding of their inputs: not attention, "
        "normalisation or a framework's overhead."));
    TARE_TRY(tare_map_set(
        metadata, "note/machine",
        "They describe this CPU and tare's kernels, and predict nothing about a GPU."));
    TARE_TRY(tare_map_set(
        metadata, "note/error",
        evaluation->only_times
            ? "The error is unknown, since the file lacks the original weights."
            : "The error is a lower-quality estimate: of single layers, on Gaussian inputs, which "
              "lack real outliers. It is not task accuracy. For the damage on real inputs, use "
              "--text FILE, or tare.quantization.evaluate."));
    if (evaluation->is_quantized && !evaluation->only_times)
        TARE_TRY(
            tare_map_set(metadata, "note/stored",
                         "The error is against the stored weights, which are quantized already."));
    TARE_TRY(warn_if_unclear(run, first));
    if (strength < 0.7 * (double)multiplier->threads)
        TARE_TRY(tare_point_warn(point,
                                 "The %zu threads did the work of about %.1f: too few CPUs were "
                                 "free, or the matrices are too small to share.",
                                 multiplier->threads, strength));
    for (size_t i = 0; (layer = tare_list_at(&evaluation->layers, i)); i++) {
        size_t rows = tare_timed_rows(layer->rows, layer->columns);
        if (rows < layer->rows)
            return tare_point_warn(
                point,
                "To bound memory, the largest matrices were timed on their first rows and scaled "
                "up: %s on %zu.",
                layer->shape, rows);
    }
    return TARE_OK;
}

static tare_status add_all(const recorder *self)
{
    const tare_quant_options *options = &self->evaluation->bench.options;
    layer_set whole = whole_of(self);
    size_t first = tare_run_point_count(self->run);

    TARE_TRY(tare_run_record_environment(self->run));
    TARE_TRY(add_table(self, whole));
    TARE_TRY(add_caveats(self->run, first, self->evaluation));
    if (options->max_error > 0)
        TARE_TRY(add_recommendation(self, self->schemes + whole.count));
    for (size_t i = 0; options->per_layer && i < whole.count && whole.layers[i]->name; i++)
        TARE_TRY(add_table(self, layer_of(self, i)));
    return TARE_OK;
}

tare_status tare_evaluation_record(tare_run *run, const tare_quant_evaluation *evaluation,
                                   const char *name)
{
    const char *given = evaluation->bench.options.name;
    recorder self = {run, evaluation, given ? given : name,
                     calloc(evaluation->layers.count, 2 * sizeof(tare_scheme)),
                     (tare_layer **)calloc(evaluation->layers.count, sizeof(tare_layer *))};

    tare_status status = self.schemes && self.some_layers ? add_all(&self) : tare_fail_memory();
    free(self.schemes);
    free((void *)self.some_layers);
    return status;
}
