/* A noisy neighbour on one CPU: bursts of 20 to 500 ms, each of computing, of thrashing memory or
 * of rest. Usage: neighbour CPU. It runs until its parent ends. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void thrash(volatile uint32_t *memory)
{
    static uint32_t at;

    for (int i = 0; i < 20000; i++, at = (at + 16) % MAZE_CELLS)
        memory[at]++;
}

int main(int argc, char **argv)
{
    cpu_set_t cpu;
    if (argc != 2)
        return 2;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    CPU_ZERO(&cpu);
    CPU_SET(strtol(argv[1], NULL, 10), &cpu);
    sched_setaffinity(0, sizeof cpu, &cpu);

    uint32_t *memory = new_maze(MAZE_CELLS);
    workload chain = {.steps = 100000};
    for (uint64_t dice = (uint64_t)getpid();;) {
        dice = scramble(scramble(dice));
        uint64_t kind = (dice >> 20) % 3, burst_ms = 20 + (dice >> 40) % 481;
        for (double end_s = now_s() + (double)burst_ms / 1000; now_s() < end_s;) {
            if (kind == 0)
                run_workload(&chain);
            else if (kind == 1)
                thrash(memory);
            else
                usleep((useconds_t)(burst_ms * 1000));
        }
    }
}
