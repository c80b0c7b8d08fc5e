/* Usage: planner LAYERS BUDGET. The planner in turns with a plain loop over the recurrence, on a
 * random chain of real sizes. Prints both times, and the recomputation that each plans. */
#include <stdio.h>
#include <stdlib.h>
#include <tare/tare.h>

enum {
    SLOTS = 500,
    ROUNDS = 10
};

typedef struct problem {
    tare_chain *chain;
    size_t layers;
    uint64_t budget_bytes;
    double *forward_s;
    long *output, *tape; /* in slots, rounded up so that the plan fits */
    double planned_s, plain_s;
} problem;

static int run_planner(void *context)
{
    problem *self = context;
    tare_schedule_options options = {sizeof options, SLOTS};
    tare_schedule *schedule;

    if (tare_schedule_optimal(&schedule, self->chain, self->budget_bytes, &options) != TARE_OK)
        return 1;
    self->planned_s = tare_schedule_get_info(schedule)->recompute_s;
    tare_schedule_free(schedule);
    return 0;
}

/* Spans are in a triangle, and memory is the inner loop: the better order for a cache. */
static double *row(double *table, size_t first, size_t last)
{
    return table + (last * (last - 1) / 2 + first - 1) * (SLOTS + 1);
}

static void fill_row(double *table, const problem *self, size_t s, size_t t)
{
    const long *a = self->output, *w = self->tape;
    long need = a[s - 1] + 2 * a[s] + w[s];
    double *best = row(table, s, t), forward_s = 0;

    for (long m = 0; m <= SLOTS; m++)
        best[m] = m < need ? INFINITY : s == t ? 0 : row(table, s + 1, t)[m - a[s] - w[s]];
    for (size_t k = s; k < t; k++) {
        const double *later = row(table, k + 1, t), *earlier = row(table, s, k);
        forward_s += self->forward_s[k];
        for (long m = need > a[k] ? need : a[k]; m <= SLOTS; m++) {
            double cost = forward_s + later[m - a[k]] + earlier[m];
            best[m] = cost < best[m] ? cost : best[m];
        }
    }
}

static int run_plain_loop(void *context)
{
    problem *self = context;
    size_t n = self->layers;
    double *table = malloc(n * (n + 1) / 2 * (SLOTS + 1) * sizeof *table);
    if (!table)
        return 1;

    for (size_t t = 1; t <= n; t++) {
        for (size_t s = t; s >= 1; s--)
            fill_row(table, self, s, t);
    }
    self->plain_s = row(table, 1, n)[SLOTS];
    free(table);
    return 0;
}

static bool make_chain(problem *self, const char *budget)
{
    const uint64_t input_bytes = 100000000;
    unsigned short seed[3] = {1, 2, 3};
    tare_chain_layer layer = TARE_CHAIN_LAYER_INIT;
    bool made = tare_chain_new(&self->chain, input_bytes, 0) == TARE_OK;

    for (size_t i = 1; made && i <= self->layers; i++) {
        layer.forward_s = self->forward_s[i] = 0.001 + 0.009 * erand48(seed);
        layer.backward_s = 2 * layer.forward_s;
        layer.output_bytes = (uint64_t)(1e7 + 9e7 * erand48(seed));
        layer.saved_bytes = (uint64_t)(1e9 * erand48(seed));
        made = tare_chain_add_layer(self->chain, &layer) == TARE_OK;
    }
    if (!made || tare_chain_parse_budget(&self->budget_bytes, self->chain, budget) != TARE_OK)
        return false;

    uint64_t slot = (self->budget_bytes - input_bytes) / SLOTS;
    self->output[0] = (long)((input_bytes + slot - 1) / slot);
    for (size_t i = 1; i <= self->layers; i++) {
        tare_chain_get_layer(&layer, self->chain, i);
        self->output[i] = (long)((layer.output_bytes + slot - 1) / slot);
        self->tape[i] = (long)((layer.saved_bytes + slot - 1) / slot);
    }
    return true;
}

int main(int argc, char **argv)
{
    static double forward_s[1001];
    static long output[1001], tape[1001];
    problem self = {.layers = argc == 3 ? strtoul(argv[1], NULL, 10) : 0,
                    .forward_s = forward_s,
                    .output = output,
                    .tape = tape};
    if (self.layers < 1 || self.layers > 1000 || !make_chain(&self, argv[2]))
        return 2;

    tare_function plain = TARE_FUNCTION_INIT("plain", run_plain_loop, &self),
                  planner = TARE_FUNCTION_INIT("planner", run_planner, &self);
    tare_measure_options options = {
        .size = sizeof options, .warmup = 1, .min_samples = ROUNDS, .max_samples = ROUNDS};
    tare_run *run;
    if (tare_run_new(&run) != TARE_OK ||
        tare_compare_functions(run, (tare_function[]){plain, planner}, 2, &options) != TARE_OK) {
        fprintf(stderr, "%s\n", tare_last_error());
        return 1;
    }
    printf("%g %g %g %g\n", tare_point_metric(tare_run_point_at(run, 0), "time")->value,
           tare_point_metric(tare_run_point_at(run, 1), "time")->value, self.plain_s,
           self.planned_s);
    tare_run_free(run);
    tare_chain_free(self.chain);
    return 0;
}
