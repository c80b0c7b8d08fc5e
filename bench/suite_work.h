/* Twenty benchmarks for tare and its peer, each with a time proportional to its steps. $SLOWER
 * gives one of them 3% more. Valid as C and C++. */
#ifndef BENCH_SUITE_WORK_H
#define BENCH_SUITE_WORK_H

#include "workload.h"

enum {
    BRANCHY = 0,
    FIRST_IN_MEMORY = 17, /* these chase pointers through 256 KiB */
    WORK_COUNT = 20
};

/* 1,500 functions, whose speed depends on where they land in memory. */
/* clang-format off */
#define TEN(make, n) make(n##0) make(n##1) make(n##2) make(n##3) make(n##4) make(n##5) make(n##6) make(n##7) make(n##8) make(n##9)
#define HUNDRED(make, n) TEN(make, n##0) TEN(make, n##1) TEN(make, n##2) TEN(make, n##3) TEN(make, n##4) TEN(make, n##5) TEN(make, n##6) TEN(make, n##7) TEN(make, n##8) TEN(make, n##9)
#define FIVE_HUNDRED(make, n) HUNDRED(make, n##0) HUNDRED(make, n##1) HUNDRED(make, n##2) HUNDRED(make, n##3) HUNDRED(make, n##4)
#define EACH_TWIG(make) FIVE_HUNDRED(make, 1) FIVE_HUNDRED(make, 2) FIVE_HUNDRED(make, 3)
#define FORK(n, bit) if ((bits * (n)) >> (bit) & 1) { sum = sum * (n) + (bit); __asm__ volatile(""); } else sum ^= sum >> ((bit) + 1);
#define TWIG(n) static uint64_t twig_##n(uint64_t bits, uint64_t sum) { FORK(n, 3) FORK(n, 5) FORK(n, 7) FORK(n, 9) FORK(n, 11) FORK(n, 13) return sum; }
#define LIST_TWIG(n) twig_##n,
EACH_TWIG(TWIG)
static uint64_t (*const twigs[])(uint64_t, uint64_t) = {EACH_TWIG(LIST_TWIG)};
/* clang-format on */

static int run_branchy(void *context)
{
    workload *work = (workload *)context;
    const uint64_t count = sizeof twigs / sizeof *twigs;
    static uint64_t next; /* so that the predictor sees one pattern, however many the steps */

    for (uint64_t step = 0; step < work->steps; step++) {
        next = (next + 7) % count;
        work->state = twigs[next](next, work->state);
    }
    return 0;
}

static inline workload new_work(int number)
{
    const uint32_t cells = 1 << 16;
    const char *slower = getenv("SLOWER");
    uint64_t hundreds = number == BRANCHY ? 150 : 5 * (uint64_t)(number * number);
    workload work = {hundreds * (slower && strtol(slower, NULL, 10) == number ? 103 : 100), 0, 1,
                     NULL};

    if (number >= FIRST_IN_MEMORY) {
        work.steps /= 5;
        work.maze = new_maze(cells);
    }
    return work;
}

#endif
