/* Usage: forty_functions ROUNDS [EXTRA]. Forty functions of four kinds, which a neighbour slows
 * unequally. The nth has about 1/n of the first's time, and `f04` does EXTRA times more work. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef MOVED
__asm__(".text\n.skip 1040");
#endif

enum {
    LINKS = 1 << 16,
    STEPS = 200000
};

static uint16_t links[LINKS];
static long extra_steps;
static volatile uint64_t outcome;

/* Each has its own constant, or the linker would fold them. */
__attribute__((always_inline)) static inline void work(unsigned index)
{
    long steps = STEPS / (index + 1) + (index == 4 ? extra_steps : 0);
    uint64_t state = outcome + index;
    double level = index;

    for (long i = 0; index % 4 == 0 && i < steps; i++)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + index;
    for (long i = 0; index % 4 == 1 && i < steps; i++)
        level = 0.5 * level + index;
    for (long i = 0; index % 4 == 2 && i < steps / 2; i++)
        state = links[state % LINKS];
    for (long i = 0; index % 4 == 3 && i < steps / 2; i++) {
        state = state * 0x9e3779b97f4a7c15 + 2 * index + 1;
        if (state >> 40 & 1)
            outcome = state;
    }
    outcome = state + (uint64_t)level;
}

#define TEN(X, tens) \
    X(tens, 0)       \
    X(tens, 1)       \
    X(tens, 2) X(tens, 3) X(tens, 4) X(tens, 5) X(tens, 6) X(tens, 7) X(tens, 8) X(tens, 9)
#define FORTY(X) TEN(X, 0) TEN(X, 1) TEN(X, 2) TEN(X, 3)
#define DEFINE(tens, ones)                                    \
    __attribute__((noinline)) static void f##tens##ones(void) \
    {                                                         \
        work(10 * (tens) + (ones));                           \
    }
#define CALL(tens, ones) f##tens##ones();

FORTY(DEFINE)

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;

    extra_steps = argc > 2 ? (long)(strtod(argv[2], NULL) * STEPS / 5) : 0;
    for (unsigned i = 0; i < LINKS; i++)
        links[i] = (uint16_t)(i * 25173 + 13849);

    clock_t began = clock();
    for (long i = 0; i < rounds; i++) {
        FORTY(CALL)
    }
    printf("%.9g %.9g\n", (double)(clock() - began) / CLOCKS_PER_SEC / (double)rounds,
           (double)clock() / CLOCKS_PER_SEC);
    return 0;
}
