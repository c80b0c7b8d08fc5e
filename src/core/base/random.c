#include "core/base/random.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

uint64_t tare_random_seed(void)
{
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) == sizeof seed)
        return seed;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    tare_random mixer = {(uint64_t)getpid() << 44 ^ (uint64_t)now.tv_sec << 30 ^
                         (uint64_t)now.tv_nsec};
    return tare_random_next(&mixer);
}

double tare_random_uniform(tare_random *random)
{
    return ((double)(tare_random_next(random) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
double tare_random_normal(tare_random *random)
{
    for (;;) {
        double x = 2 * tare_random_uniform(random) - 1;
        double y = 2 * tare_random_uniform(random) - 1;
        double radius_squared = x * x + y * y;
        if (radius_squared < 1)
            return x * sqrt(-2 * log(radius_squared) / radius_squared);
    }
}

/* Marsaglia and Tsang's method. */
static double random_gamma(tare_random *random, double shape)
{
    double d = shape - 1.0 / 3;
    double c = 1 / sqrt(9 * d);

    for (;;) {
        double x = tare_random_normal(random);
        double root = 1 + c * x;
        if (root <= 0)
            continue;
        double v = root * root * root;
        double u = tare_random_uniform(random);
        if (u < 1 - 0.0331 * x * x * x * x || log(u) < x * x / 2 + d * (1 - v + log(v)))
            return d * v;
    }
}

double tare_random_beta(tare_random *random, double a, double b)
{
    double x = random_gamma(random, a);

    return x / (x + random_gamma(random, b));
}

void tare_random_shuffle(tare_random *random, size_t *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        uint64_t bits = tare_random_next(random);
        size_t chosen = tare_take_below(&bits, left);
        size_t item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}
