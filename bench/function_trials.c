/* Compares two workloads again and again, printing each verdict and the seconds it took.
 * Usage: function_trials KIND STEPS CANDIDATE_STEPS SLOW_ONE_IN TRIALS */
#include <stdio.h>
#include <tare/tare.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    static workload pair[2];
    if (argc != 6)
        return 2;

    read_workloads(pair, argv + 1, (uint64_t)getpid());
    tare_function functions[] = {TARE_FUNCTION_INIT("baseline", run_workload, &pair[0]),
                                 TARE_FUNCTION_INIT("candidate", run_workload, &pair[1])};
    for (long trials = strtol(argv[5], NULL, 10); trials > 0; trials--) {
        tare_run *run;
        double begin_s = now_s();
        if (tare_run_new(&run) != TARE_OK ||
            tare_compare_functions(run, functions, 2, NULL) != TARE_OK) {
            fprintf(stderr, "%s\n", tare_last_error());
            return 2;
        }
        printf("%s %f\n", tare_verdict_name(tare_run_comparison_at(run, 0)->verdict),
               now_s() - begin_s);
        tare_run_free(run);
        /* Or all the quick trials would fall within one burst of noise. */
        usleep(20000);
    }
    return 0;
}
