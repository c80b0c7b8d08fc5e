/* A command to be timed. Usage: work cpu|memory STEPS. */
#include "workload.h"

int main(int argc, char **argv)
{
    static workload work;
    if (argc != 3)
        return 2;

    work.steps = strtoull(argv[2], NULL, 10);
    if (strcmp(argv[1], "memory") == 0)
        work.maze = new_maze(MAZE_CELLS / 4);
    return run_workload(&work);
}
