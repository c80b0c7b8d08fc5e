/* The least that timing a command can cost. Usage: bare_spawn PATH RUNS. Prints mean seconds. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct timespec begin, end;
    if (argc != 3)
        return 2;

    long runs = strtol(argv[2], NULL, 10);
    clock_gettime(CLOCK_MONOTONIC, &begin);
    for (long run = 0; run < runs; run++) {
        pid_t child;
        if (posix_spawn(&child, argv[1], NULL, NULL, (char *[]){argv[1], NULL}, environ) != 0)
            return 2;
        waitpid(child, NULL, 0);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.9f\n",
           ((double)(end.tv_sec - begin.tv_sec) + (double)(end.tv_nsec - begin.tv_nsec) * 1e-9) /
               (double)runs);
    return 0;
}
