/* How often the ratio's 95% interval holds the truth, for simulated pairs. It is looked at after
 * every pair, and one miss at any look counts against the trial: the worst that stopping early
 * can do. Usage: coverage TRIALS. Prints the noise, then the share of trials that the typical and
 * the mean interval always covered. */
#include <stdio.h>
#include <stdlib.h>
#include <tare/tare.h>

enum {
    PAIRS = 500
};

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Each gives the factor by which noise stretches one sample. */
static double steady(int pair)
{
    (void)pair;
    return exp(0.03 * normal());
}

static double spiky(int pair)
{
    return steady(pair) * (drand48() < 0.1 ? 1 + 5 * drand48() : 1);
}

static double bursty(int pair)
{
    return pair / 40 % 2 ? 1.5 * exp(0.3 * fabs(normal())) : exp(0.003 * normal());
}

static double drifting(int pair)
{
    return steady(pair) * (1 + 0.3 * sin(pair / 50.0));
}

typedef struct outcome {
    bool typical_held, mean_held;
} outcome;

static outcome run_trial(double (*noise)(int), double ratio)
{
    outcome held = {true, true};
    tare_judge *judge;

    if (tare_judge_new(&judge, NULL) != TARE_OK)
        abort();
    for (int pair = 0; pair < PAIRS; pair++) {
        /* Whichever side goes first pays 2%. */
        double order = drand48() < 0.5 ? 1.02 : 1 / 1.02;
        tare_judge_add(judge, noise(pair) * sqrt(order), ratio * noise(pair) / sqrt(order));
        const tare_comparison *finding = tare_judge_finding(judge);
        if (finding->lower > ratio || finding->upper < ratio)
            held.typical_held = false;
        if (finding->pairs >= 8 && (finding->mean_lower > ratio || finding->mean_upper < ratio))
            held.mean_held = false;
    }
    tare_judge_free(judge);
    return held;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*noise)(int);
    } kinds[] = {{"steady", steady}, {"spiky", spiky}, {"bursty", bursty}, {"drifting", drifting}};
    if (argc != 2)
        return 2;

    long trials = strtol(argv[1], NULL, 10);
    srand48(1);
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        double typical = 0, mean = 0;
        for (long trial = 0; trial < trials; trial++) {
            outcome held = run_trial(kinds[kind].noise, 0.9 + 0.2 * drand48());
            typical += held.typical_held;
            mean += held.mean_held;
        }
        printf("%s %f %f\n", kinds[kind].name, typical / (double)trials, mean / (double)trials);
    }
    return 0;
}
