/* Fits each model of the mean under each model of the noise by generalised least squares, with a
 * penalty per parameter. A change counts only by how far it beats the best model without one, so a
 * slope, a curve or a random walk is not mistaken for a change. */
#include "analyze/history/model_fit.h"

#include "core/base/error.h"

/* The columns of the regression, and last what they explain. */
typedef enum term {
    LEVEL,
    SLOPE,
    SQUARE,
    CUBE,
    STEP,
    VALUE,
    TERMS
} term;

/* A first-order autoregression, seen through white noise. */
typedef struct noise_kind {
    double phi, walk, white; /* the coefficient and the two variances */
} noise_kind;

/* White noise; autoregressions up to a random walk; and random walks under white noise. */
static const noise_kind noise_kinds[] = {{0, 0, 1},       {0.3, 1, 0},    {0.6, 1, 0},
                                         {0.85, 1, 0},    {0.99, 1, 0},   {0.99, 0.01, 1},
                                         {0.97, 0.06, 1}, {0.95, 0.3, 1}, {0.98, 1.5, 1}};

enum {
    FEWEST_FOR_CURVES = 14
};

/* Penalties, in units of evidence. */
static const double walk_penalty = 3;
static const double term_price = 4;
/* The weight of a wider estimate of the variance, for a stretch and for one side of it. */
static const double borrowed_values = 2;
static const double borrowed_moves = 10;

/* Sums of products of the whitened terms; the upper triangle only. */
typedef struct products {
    double of[TERMS][TERMS];
} products;

typedef struct fit {
    const tare_stretch *stretch;
    double scale[2]; /* the relative variance before and after the cut */
    double prior_error;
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
        f->scale[side] = (relative + borrowed_moves) / (moves[side] + borrowed_moves);
    }
}

static void fill_terms(double *row, const tare_stretch *s, size_t index)
{
    double place = 2 * (double)index / (double)s->count - 1;

    row[LEVEL] = 1;
    row[SLOPE] = place;
    row[STEP] = tare_step_at(s, index);
    row[SQUARE] = place * place;
    row[CUBE] = place * place * place;
    row[VALUE] = s->values[index] - s->values[s->cut];
}

/* Runs one Kalman filter over all terms. Its innovations are independent. */
static products whiten(fit *f, const noise_kind *kind)
{
    products sums = {0};
    double expected[TERMS] = {0}, determinant = 1;
    double state_variance = f->scale[0] * kind->walk / (1 - kind->phi * kind->phi);

    f->noise_cost = kind->walk > 0 ? walk_penalty : 0;
    for (size_t i = 0; i < f->stretch->count; i++) {
        double scale = f->scale[i >= f->stretch->cut], innovation[TERMS];
        double variance = state_variance + scale * kind->white, weight = 1 / variance,
               gain = state_variance * weight;
        fill_terms(innovation, f->stretch, i);
        for (size_t a = 0; a < TERMS; a++) {
            innovation[a] -= expected[a];
            expected[a] = kind->phi * (expected[a] + gain * innovation[a]);
        }
        for (size_t a = 0; a < TERMS; a++) {
            for (size_t b = a; b < TERMS; b++)
                sums.of[a][b] += weight * innovation[a] * innovation[b];
        }
        state_variance = kind->phi * kind->phi * state_variance * (1 - gain) + scale * kind->walk;
        determinant *= variance;
        if (i % 32 == 31) { /* before it overflows */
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

    return ((double)f->stretch->count - 2 + borrowed_values) * log(error) + f->noise_cost;
}

/* The least costs so far. */
typedef struct best_costs {
    double none, step;
    tare_model_evidence evidence;
} best_costs;

/* Fits the base model, which has `extra` terms beyond a level, with and without a step. */
static void try_null_model(best_costs *c, const fit *f, const products *ground, size_t extra,
                           bool is_walk)
{
    products stepped = explain(*ground, STEP);
    double price = term_price * (double)extra, step = cost(f, &stepped) + price;

    c->none = fmin(c->none, cost(f, ground) + price);
    if (step < c->step) {
        c->step = step;
        c->evidence.step_size = ground->of[STEP][VALUE] / ground->of[STEP][STEP];
        c->evidence.drifts = extra > 0 || is_walk;
        c->evidence.wanders = extra > 1 || is_walk;
    }
}

static void try_noise(best_costs *c, fit *f, const noise_kind *kind)
{
    products flat = explain(whiten(f, kind), LEVEL), line = explain(flat, SLOPE);
    double move_variance = kind->white + kind->walk / (1 + kind->phi);
    bool is_walk = kind->phi > 0.5;

    /* The last two terms keep an exact fit from being ranked by its rounding. */
    f->prior_error =
        borrowed_values * f->stretch->noise / move_variance + 1e-11 * flat.of[VALUE][VALUE] + 1e-24;
    f->noise_cost += borrowed_values * log(move_variance);
    try_null_model(c, f, &flat, 0, is_walk);
    try_null_model(c, f, &line, 1, is_walk);
    if (f->stretch->count < FEWEST_FOR_CURVES)
        return;

    products arc = explain(line, SQUARE), wave = explain(arc, CUBE);
    try_null_model(c, f, &arc, 2, is_walk);
    try_null_model(c, f, &wave, 3, is_walk);
}

tare_model_evidence tare_fit_models(const tare_stretch *stretch)
{
    fit f = {.stretch = stretch};
    best_costs c = {.none = INFINITY, .step = INFINITY};

    compare_sides(&f);
    for (size_t i = 0; i < TARE_COUNT_OF(noise_kinds); i++)
        try_noise(&c, &f, &noise_kinds[i]);
    c.evidence.step = c.none - c.step;
    return c.evidence;
}
