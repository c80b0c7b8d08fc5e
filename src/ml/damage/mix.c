/* A multiple-choice knapsack, solved greedily along each layer's convex hull. That is optimal but
 * for the last step, which is a small part of a model with many layers. */
#include <stdlib.h>
#include <tare/damage.h>

#include "core/base/error.h"
#include "core/base/options.h"

/* From one option of a layer to a larger one. */
typedef struct upgrade {
    size_t layer, from, to;
    double bytes, gain; /* the damage that it removes */
} upgrade;

/* Larger than any real damage, and small enough to add up. */
static double damage_of(const tare_mix_problem *problem, size_t layer, size_t option)
{
    return fmin(problem->damages[layer * problem->options + option], 1e100);
}

static upgrade upgrade_of(const tare_mix_problem *problem, size_t layer, size_t from, size_t to)
{
    const double *bytes = problem->bytes + layer * problem->options;

    return (upgrade){layer, from, to, bytes[to] - bytes[from],
                     damage_of(problem, layer, from) - damage_of(problem, layer, to)};
}

/* A layer's own steps keep their order when they tie. */
static int by_gain_for_a_byte(const void *first, const void *second)
{
    const upgrade *a = *(upgrade *const *)first, *b = *(upgrade *const *)second;
    double own = a->gain / a->bytes, other = b->gain / b->bytes;

    return own != other ? (own < other) - (own > other) : (a > b) - (a < b);
}

static size_t smallest_of(const tare_mix_problem *problem, size_t layer)
{
    size_t smallest = 0;

    for (size_t option = 1; option < problem->options; option++) {
        upgrade step = upgrade_of(problem, layer, smallest, option);
        if (step.bytes < 0 || (step.bytes == 0 && step.gain > 0))
            smallest = option;
    }
    return smallest;
}

/* The step from an option that gains the most for a byte, within `room`. Its gain is 0 if none
 * does. */
static upgrade best_step(const tare_mix_problem *problem, size_t layer, size_t from, double room)
{
    upgrade best = {.bytes = 1};

    for (size_t option = 0; option < problem->options; option++) {
        upgrade step = upgrade_of(problem, layer, from, option);
        if (step.bytes > 0 && step.bytes <= room && step.gain / step.bytes > best.gain / best.bytes)
            best = step;
    }
    return best;
}

/* Taking a step back is free while the damage stays within its limit. */
static void step_back(size_t *chosen, upgrade *const *steps, size_t count, double slack)
{
    while (count-- > 0) {
        const upgrade *step = steps[count];
        if (chosen[step->layer] == step->to && step->gain <= slack) {
            chosen[step->layer] = step->from;
            slack -= step->gain;
        }
    }
}

static double total_damage(const tare_mix_problem *problem, const size_t *chosen)
{
    double total = 0;

    for (size_t layer = 0; layer < problem->layers; layer++)
        total += damage_of(problem, layer, chosen[layer]);
    return total;
}

static void take_steps(size_t *chosen, const tare_mix_problem *problem, upgrade *const *steps,
                       size_t count, double room)
{
    double damage = total_damage(problem, chosen);
    size_t taken = 0;

    for (; taken < count && (problem->max_damage == 0 || damage > problem->max_damage); taken++) {
        const upgrade *step = steps[taken];
        if (chosen[step->layer] != step->from || step->bytes > room)
            continue;
        chosen[step->layer] = step->to;
        room -= step->bytes;
        /* Subtracting most of a sum would leave mostly rounding. */
        damage = step->gain > damage / 2 ? total_damage(problem, chosen) : damage - step->gain;
    }
    if (damage <= problem->max_damage) {
        step_back(chosen, steps, taken, problem->max_damage - damage);
        return;
    }
    /* An option inside a hull may still fit. */
    for (size_t i = 0; i < count; i++) {
        upgrade step = best_step(problem, steps[i]->layer, chosen[steps[i]->layer], room);
        if (step.gain > 0) {
            chosen[step.layer] = step.to;
            room -= step.bytes;
        }
    }
}

static tare_status check_problem(const tare_mix_problem *problem)
{
    size_t count;

    if (!problem->bytes || !problem->damages ||
        __builtin_mul_overflow(problem->layers, problem->options, &count) || count == 0)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a mix needs layers and options, with their bytes and damages");
    if (isnan(problem->max_bytes) || !(problem->max_damage >= 0))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the limits of a mix must be numbers, and not negative");
    for (size_t i = 0; i < count; i++) {
        if (!(problem->bytes[i] >= 0 && isfinite(problem->bytes[i])) || problem->damages[i] < 0)
            return tare_fail(TARE_ERR_ARGUMENT,
                             "option %zu of layer %zu has a negative size or damage",
                             i % problem->options, i / problem->options);
    }
    return TARE_OK;
}

tare_status tare_choose_mix(size_t *chosen, const tare_mix_problem *problem)
{
    tare_mix_problem given = TARE_MIX_PROBLEM_INIT;
    size_t count = 0;
    double least = 0;
    TARE_REQUIRE(chosen);
    TARE_TRY(tare_options_copy(&given, sizeof given, problem));
    TARE_TRY(check_problem(&given));

    for (size_t layer = 0; layer < given.layers; layer++) {
        chosen[layer] = smallest_of(&given, layer);
        least += given.bytes[layer * given.options + chosen[layer]];
    }
    if (least > given.max_bytes)
        return tare_fail(TARE_ERR_ARGUMENT, "no mix fits in %.0f bytes: the smallest has %.0f",
                         given.max_bytes, least);

    upgrade *steps = calloc(given.layers * given.options, sizeof *steps);
    upgrade **sorted = (upgrade **)calloc(given.layers * given.options, sizeof(upgrade *));
    for (size_t layer = 0; steps && sorted && layer < given.layers; layer++) {
        for (size_t from = chosen[layer];
             (steps[count] = best_step(&given, layer, from, INFINITY)).gain > 0; count++) {
            sorted[count] = &steps[count];
            from = steps[count].to;
        }
    }
    tare_status status = steps && sorted ? TARE_OK : tare_fail_memory();
    if (status == TARE_OK) {
        qsort((void *)sorted, count, sizeof(upgrade *), by_gain_for_a_byte);
        take_steps(chosen, &given, sorted, count, given.max_bytes - least);
    }
    free(steps);
    free((void *)sorted);
    return status;
}
