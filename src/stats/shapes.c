/* Every shape is fitted under every kind of noise by generalised least squares, and pays for its
 * freedom. A change counts only by how far it beats the best account that has none, so a slope, a
 * curve or a random walk is not mistaken for one. */
#include "stats/shapes.h"

#include <string.h>

#include "base/error.h"
#include "stats/knobs.h"

/* The columns of the regression, and last what they explain. */
typedef enum term {
    LEVEL,
    SLOPE,
    STEP,
    BEND,
    SQUARE,
    CUBE,
    VALUE,
    TERMS
} term;

/* A first-order autoregression, seen through white noise. */
typedef struct noise_kind {
    double memory, wander, white; /* the coefficient and the two variances */
    double price;
} noise_kind;

static const noise_kind noise_kinds[] = {
    {0, 0, 1, 0},       {0.3, 1, 0, 1},     {0.6, 1, 0, 1},    {0.85, 1, 0, 1},   {0.99, 1, 0, 1},
    {0.99, 0.01, 1, 1}, {0.97, 0.06, 1, 1}, {0.95, 0.3, 1, 1}, {0.98, 1.5, 1, 1},
};

enum {
    FEWEST_FOR_CURVES = 14,
    BORROWED_MOVES = 10
};

/* Sums of products of the whitened terms; the upper triangle only. */
typedef struct products {
    double of[TERMS][TERMS];
} products;

typedef struct fit {
    const tare_stretch *stretch;
    double scale[2]; /* the relative variance before and after the cut */
    double prior_error, prior_count;
    double noise_cost;
} fit;

/* Each side gets its own variance, or a noisy patch beside a calm one would pass for a level. */
static void compare_sides(fit *f)
{
    const tare_stretch *s = f->stretch;
    double energy[2] = {0, 0}, moves[2] = {0, 0};

    for (size_t i = 1; i < s->count; i++) {
        double move = s->values[i] - s->values[i - 1];
        if (i + s->ramp / 2 >= s->cut && i <= s->cut + s->ramp / 2)
            continue;
        energy[i > s->cut] += move * move;
        moves[i > s->cut]++;
    }
    double pooled = (energy[0] + energy[1]) / (moves[0] + moves[1]);
    for (size_t side = 0; side < 2; side++) {
        double relative = pooled > 0 ? energy[side] / pooled : moves[side];
        f->scale[side] = (relative + BORROWED_MOVES) / (moves[side] + BORROWED_MOVES);
    }
}

static void fill_terms(double *row, const tare_stretch *s, size_t index)
{
    double past_cut = (double)index - (double)s->cut + 0.5;
    double place = 2 * (double)index / (double)s->count - 1;
    double climbed = 0.5 + past_cut / (double)(s->ramp + 1);

    row[LEVEL] = 1;
    row[SLOPE] = place;
    row[STEP] = climbed < 0 ? 0 : climbed > 1 ? 1 : climbed;
    row[BEND] = past_cut > 0 ? past_cut / (double)s->count : 0;
    row[SQUARE] = place * place;
    row[CUBE] = place * place * place;
    row[VALUE] = s->values[index] - s->values[s->cut];
}

/* Runs one Kalman filter over all terms, whose surprises are then independent. */
static products whiten(fit *f, const noise_kind *kind)
{
    products sums = {0};
    double expected[TERMS] = {0}, determinant = 1;
    double doubt = f->scale[0] * kind->wander / (1 - kind->memory * kind->memory);

    f->noise_cost = K[0] * kind->price;
    for (size_t i = 0; i < f->stretch->count; i++) {
        double scale = f->scale[i >= f->stretch->cut], surprise[TERMS];
        double variance = doubt + scale * kind->white, weight = 1 / variance, gain = doubt * weight;
        fill_terms(surprise, f->stretch, i);
        for (size_t a = 0; a < TERMS; a++) {
            surprise[a] -= expected[a];
            expected[a] = kind->memory * (expected[a] + gain * surprise[a]);
        }
        for (size_t a = 0; a < TERMS; a++) {
            for (size_t b = a; b < TERMS; b++)
                sums.of[a][b] += weight * surprise[a] * surprise[b];
        }
        doubt = kind->memory * kind->memory * doubt * (1 - gain) + scale * kind->wander;
        determinant *= variance;
        if (i % 32 == 31) {
            f->noise_cost += log(determinant);
            determinant = 1;
        }
    }
    f->noise_cost += log(determinant);
    return sums;
}

/* What is left of the later terms once `used` has explained what it can. */
static products explain(products sums, term used)
{
    if (sums.of[used][used] < 1e-12)
        return sums;
    for (size_t a = used + 1; a < TERMS; a++) {
        double share = sums.of[used][a] / sums.of[used][used];
        for (size_t b = a; b < TERMS; b++)
            sums.of[a][b] -= share * sums.of[used][b];
    }
    return sums;
}

/* Minus twice the log-likelihood, with the variance drawn a little toward the series' own. */
static double cost(const fit *f, const products *left)
{
    double error = fmax(left->of[VALUE][VALUE], 0) + f->prior_error;

    return ((double)f->stretch->count - K[1] + f->prior_count) * log(error) + f->noise_cost;
}

tare_shape_evidence tare_weigh_shapes(const tare_stretch *stretch)
{
    fit f = {.stretch = stretch, .prior_count = K[2]};
    tare_shape_evidence best = {0};
    double none = INFINITY, step = INFINITY, bend = INFINITY, term_price = K[3];
    bool curves = stretch->count >= FEWEST_FOR_CURVES;

    compare_sides(&f);
    for (size_t k = 0; k < TARE_COUNT_OF(noise_kinds); k++) {
        const noise_kind *kind = &noise_kinds[k];
        products flat = explain(whiten(&f, kind), LEVEL), line = explain(flat, SLOPE);
        double move_variance = kind->white + kind->wander / (1 + kind->memory);
        if (k == 0)
            f.prior_error = 0;
        f.prior_error =
            f.prior_count * stretch->noise / move_variance + 1e-11 * flat.of[VALUE][VALUE] + 1e-24;
        f.noise_cost += f.prior_count * log(move_variance);

        none = fmin(none, fmin(cost(&f, &flat), cost(&f, &line) + term_price));
        for (size_t sloped = 0; sloped < 2; sloped++) {
            const products *ground = sloped ? &line : &flat;
            products stepped = explain(*ground, STEP);
            double here = cost(&f, &stepped) + (sloped ? K[4] : 0);
            if (here < step) {
                step = here;
                best.step_size = ground->of[STEP][VALUE] / ground->of[STEP][STEP];
                best.drifts = sloped || kind->memory > 0.5;
            }
        }
        if (curves) {
            products arc = explain(line, SQUARE), wave = explain(arc, CUBE);
            products bent = explain(line, BEND), broken = explain(explain(line, STEP), BEND);
            none =
                fmin(none, fmin(cost(&f, &arc) + 2 * term_price, cost(&f, &wave) + 3 * term_price));
            bend =
                fmin(bend, fmin(cost(&f, &bent) + term_price, cost(&f, &broken) + 3 * term_price));
        }
    }
    best.step = none - step;
    best.bend = none - bend;
    return best;
}
