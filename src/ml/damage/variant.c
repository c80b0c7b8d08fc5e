/* A variant of a model as a Point. */
#include "ml/damage/variant.h"

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "ml/damage/damage.h"
#include "ml/quant/paired_times.h"

enum {
    WORST_LAYERS = 5
};

static tare_interval exponential_of(tare_interval of)
{
    return (tare_interval){exp(of.estimate), exp(of.lower), exp(of.upper), of.confidence};
}

static tare_status record(tare_run *run, tare_point *point, const char *name, tare_interval value,
                          const tare_grouped *sample)
{
    return sample->values.count == 0
               ? TARE_OK
               : tare_record_interval(run, point, name, value, sample->values.count,
                                      "the outputs are not finite");
}

static tare_status add_damage(tare_run *run, tare_point *point, const tare_variant *variant)
{
    const tare_grouped *rows = variant->damage->rows,
                       *headline = tare_damage_headline(variant->damage);
    tare_interval distance = tare_grouped_positive_mean(&rows[TARE_COSINE_DISTANCE]);
    tare_interval cosine = {1 - distance.estimate, distance.upper > 2 ? -1 : 1 - distance.upper,
                            1 - distance.lower, distance.confidence};
    tare_interval agreement = tare_grouped_proportion(&rows[TARE_AGREEMENT]);

    if (!variant->original_times_s && !isnan(agreement.lower))
        agreement.lower = agreement.estimate; /* the original agrees with itself on any input */
    TARE_TRY(record(run, point, "kl_divergence", tare_grouped_positive_mean(&rows[TARE_DIVERGENCE]),
                    &rows[TARE_DIVERGENCE]));
    TARE_TRY(record(run, point, "top1_agreement", agreement, &rows[TARE_AGREEMENT]));
    TARE_TRY(record(run, point, "perplexity", exponential_of(tare_grouped_mean(&rows[TARE_LOSS])),
                    &rows[TARE_LOSS]));
    TARE_TRY(record(run, point, "perplexity_ratio",
                    exponential_of(tare_grouped_mean(&rows[TARE_ADDED_LOSS])),
                    &rows[TARE_ADDED_LOSS]));
    TARE_TRY(record(run, point, "cosine_similarity", cosine, &rows[TARE_COSINE_DISTANCE]));
    if (rows[TARE_DIVERGENCE].values.count > 0 && rows[TARE_LOSS].values.count == 0)
        TARE_TRY(tare_record_value(run, point, "perplexity", NAN, "the inputs have no targets"));
    TARE_TRY(
        tare_map_set_number(tare_point_conditions(point), "inputs", (double)headline->ends.count));
    return tare_map_set_number(tare_point_conditions(point), "outputs",
                               (double)headline->values.count);
}

static tare_status add_speed(tare_run *run, tare_point *point, const tare_variant *variant,
                             const tare_paired_times *pairs)
{
    tare_interval time_s, speedup;

    TARE_TRY(tare_paired_speedup(&time_s, &speedup, pairs, 1));
    TARE_TRY(tare_record_interval(run, point, "time", time_s, pairs->rounds, NULL));
    TARE_TRY(tare_record_interval(run, point, "speedup", speedup, pairs->rounds, NULL));
    return tare_record_value(run, point, "weight_bytes", variant->weight_bytes, NULL);
}

/* The worst first. */
static tare_status add_layers(tare_run *run, tare_point *point, const tare_variant *variant)
{
    const double *damages = variant->layer_damages;
    size_t count = 0, worst[WORST_LAYERS + 1], known = 0;
    double total = 0;
    char name[1024];

    for (; variant->layers[count]; count++) {
        size_t at = known;
        for (; at > 0 && damages[count] > damages[worst[at - 1]]; at--)
            worst[at] = worst[at - 1];
        worst[at] = count;
        known += known < WORST_LAYERS;
        total += damages[count];
    }
    for (size_t i = 0; total > 0 && isfinite(total) && i < known; i++) {
        tare_format(name, sizeof name, TARE_SHARE_PREFIX "%s", variant->layers[worst[i]]);
        TARE_TRY(tare_run_define_metric(
            run,
            &(tare_metric_def){sizeof(tare_metric_def), name, "",
                               .description = "An estimate of the layer's share of the damage"}));
        TARE_TRY(tare_point_set_value(point, name, damages[worst[i]] / total));
    }
    return TARE_OK;
}

tare_status tare_run_add_variant(tare_run *run, const tare_variant *variant)
{
    tare_variant given = TARE_VARIANT_INIT;
    tare_point *point;
    TARE_REQUIRE(run);
    TARE_TRY(tare_options_copy(&given, sizeof given, variant));
    if (!given.model || !given.scheme || !given.damage || !given.times_s || given.rounds == 0 ||
        !given.layers != !given.layer_damages)
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "a variant needs its names, its damage and its times, and a damage for each layer");

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_run_set_kind(run, "model_variants"));
    TARE_TRY(tare_run_add_point(&point, run, given.model, "variant"));
    TARE_TRY(tare_map_set(tare_point_tags(point), "scheme", given.scheme));
    TARE_TRY(add_speed(
        run, point, &given,
        &(tare_paired_times){given.times_s,
                             given.original_times_s ? given.original_times_s : given.times_s,
                             given.rounds}));
    TARE_TRY(add_damage(run, point, &given));
    return given.layers ? add_layers(run, point, &given) : TARE_OK;
}
