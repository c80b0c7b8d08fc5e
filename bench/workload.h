/* Work whose time is proportional to its steps, so that 1% more steps is 1% more time. Shared by
 * tare's trials and the peers', and valid as C and C++. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct workload {
    uint64_t steps;
    uint64_t slow_one_in; /* one call in this many does twice the steps; 0 for none */
    uint64_t state;
    uint32_t *maze; /* NULL for the CPU-bound chain */
} workload;

enum {
    MAZE_CELLS = 1 << 24 /* 64 MiB, beyond the caches */
};

static inline uint64_t scramble(uint64_t bits)
{
    return (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9 + 1;
}

/* A full-period congruential step visits every cell, in an order that defeats prefetching. */
static inline uint32_t *new_maze(uint32_t cells)
{
    uint32_t *maze = (uint32_t *)malloc(cells * sizeof *maze);

    if (!maze)
        abort();
    for (uint32_t cell = 0; cell < cells; cell++)
        maze[cell] = (cell * 1664525U + 1013904223U) & (cells - 1);
    return maze;
}

static __attribute__((noinline, unused)) int run_workload(void *context)
{
    static uint32_t cell; /* shared, so that no call retraces another's cached path */
    workload *work = (workload *)context;
    uint64_t state = scramble(work->state), steps = work->steps;

    if (work->slow_one_in && (state >> 32) % work->slow_one_in == 0)
        steps *= 2;
    if (work->maze) {
        uint32_t at = cell;
        while (steps--)
            at = work->maze[at];
        cell = at;
    } else {
        while (steps--)
            state = scramble(state);
    }
    work->state = state;
    return 0;
}

/* From the arguments KIND STEPS CANDIDATE_STEPS SLOW_ONE_IN, where KIND is cpu or memory. */
static inline void read_workloads(workload *pair, char **arguments, uint64_t seed)
{
    uint32_t *maze = strcmp(arguments[0], "memory") == 0 ? new_maze(MAZE_CELLS) : NULL;

    for (int side = 0; side < 2; side++) {
        pair[side].steps = strtoull(arguments[1 + side], NULL, 10);
        pair[side].slow_one_in = side ? strtoull(arguments[3], NULL, 10) : 0;
        pair[side].state = seed + (uint64_t)side;
        pair[side].maze = maze;
    }
}

#endif
