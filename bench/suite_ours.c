#include <tare/main.h>

#include "suite_work.h"

TARE_BENCHMARK(work, "number=0..19")
{
    int number = (int)tare_bench_count(bench, "number");
    workload work = new_work(number);

    tare_bench_run(bench, number == BRANCHY ? run_branchy : run_workload, &work);
    free(work.maze);
}

TARE_MAIN()
