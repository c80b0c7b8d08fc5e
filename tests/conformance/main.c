/* One suite for every clock: conformance host|custom|opencl|cuda. With "cuda" it runs on whichever
 * libcuda.so.1 is found, the test double or a real driver.
 *
 * The machine may be busy, so these tests assert order and containment, never closeness. */
#include <stdio.h>
#include <string.h>

#include "workbench.h"

enum {
    SKIPPED = 77
};

const workbench *bench;
tare_clock *bench_clock;

int main(int count, char **words)
{
    const workbench *all[] = {
        &host_workbench,
        &custom_workbench,
        &cuda_workbench,
#ifdef HAVE_OPENCL
        &opencl_workbench,
#endif
        NULL,
    };

    for (size_t i = 0; count == 2 && all[i] && !bench; i++)
        bench = strcmp(all[i]->name, words[1]) == 0 ? all[i] : NULL;
    if (!bench && count == 2 && strcmp(words[1], "opencl") == 0) {
        puts("Skipped: built without OpenCL's headers. Install ocl-icd-opencl-dev.");
        return SKIPPED;
    }
    if (!bench) {
        fputs("Usage: conformance host|custom|opencl|cuda\n", stderr);
        return 2;
    }

    tare_timers_set_enabled(true);
    tare_status status = bench->open(&bench_clock);
    if (status != TARE_OK) {
        printf("%s: %s\n", status == TARE_ERR_UNAVAILABLE ? "Skipped" : "Failed",
               tare_last_error());
        return status == TARE_ERR_UNAVAILABLE ? SKIPPED : 1;
    }
    int failures = run_timer_tests() + (bench->new_stream ? run_kernel_tests() : 0);
    failures += bench->run_own_tests ? bench->run_own_tests() : 0;
    tare_clock_close(bench_clock);
    return failures != 0;
}
