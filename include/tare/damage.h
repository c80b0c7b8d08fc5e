/* What quantizing does to a whole model's outputs, and choosing a scheme for each layer. A
 * framework runs the model. See docs/ml/quantized-models.md. */
#ifndef TARE_DAMAGE_H
#define TARE_DAMAGE_H

#include <tare/run.h>
#include <tare/stats.h>

TARE_BEGIN_DECLS

/* How the outputs of a model's variant differ from the original's, over some inputs. */
typedef struct tare_damage tare_damage;

TARE_API tare_status tare_damage_new(tare_damage **out);
TARE_API void tare_damage_free(tare_damage *damage);

/* Each call adds one input, such as a text, with a row of `width` floats for each of its tokens.
 * `targets` is optional: the right class of each row, or a negative number where there is none. */
TARE_API tare_status tare_damage_add_logits(tare_damage *damage, const float *original,
                                            const float *variant, size_t rows, size_t width,
                                            const int64_t *targets);
TARE_API tare_status tare_damage_add_embeddings(tare_damage *damage, const float *original,
                                                const float *variant, size_t rows, size_t width);

/* The mean KL divergence, or without logits 1 less the mean cosine similarity, with a 95% interval
 * over the inputs. It is infinite if the variant's outputs are not finite. */
TARE_API tare_status tare_damage_estimate(tare_interval *out, const tare_damage *damage);

typedef struct tare_variant {
    size_t size;
    const char *model, *scheme; /* the Point's name, and its tag */
    const tare_damage *damage;
    double weight_bytes;
    /* Of each round, in which it took turns with the original. For the original itself, which is
     * added first, `original_times_s` is NULL. */
    const double *times_s, *original_times_s;
    size_t rounds;
    /* Optional: an estimate of the damage that each layer does by itself. */
    const char *const *layers; /* ending in NULL */
    const double *layer_damages;
} tare_variant;
#define TARE_VARIANT_INIT                                                    \
    {                                                                        \
        sizeof(tare_variant), NULL, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL \
    }

TARE_API tare_status tare_run_add_variant(tare_run *run, const tare_variant *variant);

/* Each array has a row for each layer, with a value for each of its options. */
typedef struct tare_mix_problem {
    size_t size;
    size_t layers, options;
    const double *bytes, *damages; /* which add up over the layers */
    double max_bytes, max_damage;  /* INFINITY and 0 are no limit */
} tare_mix_problem;
#define TARE_MIX_PROBLEM_INIT                                   \
    {                                                           \
        sizeof(tare_mix_problem), 0, 0, NULL, NULL, INFINITY, 0 \
    }

/* Gives each layer an option. From the smallest, it takes the steps that remove the most damage for
 * a byte, until the damage is within its limit or no step fits. */
TARE_API tare_status tare_choose_mix(size_t *chosen, const tare_mix_problem *problem);

TARE_END_DECLS

#endif
