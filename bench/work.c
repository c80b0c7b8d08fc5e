/* A command to be timed. Usage: work cpu|memory STEPS. Apart from starting up, its time is in
 * proportion to STEPS: the memory-bound kind fills 48 cells for each random load that follows. */
#include "workload.h"

static int chase(uint64_t steps)
{
    uint64_t cells = 48 * steps + 1, at = 0;
    volatile uint32_t *maze = malloc(cells * sizeof *maze);
    if (!maze)
        return 2;

    for (uint64_t cell = 0; cell < cells; cell++)
        maze[cell] = (uint32_t)cell;
    /* Mixing in the step keeps the path from closing into a short, cached loop. */
    while (steps--)
        at = (scramble(maze[at] + (steps << 32)) >> 32) * cells >> 32;
    free((void *)maze);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    workload work = {.steps = strtoull(argv[2], NULL, 10)};
    return strcmp(argv[1], "memory") == 0 ? chase(work.steps) : run_workload(&work);
}
