/* A trace must be read or refused, and what is read must be fit to report and to compare. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tare/tare.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    int file = memfd_create("trace", 0);
    char path[64], *text = NULL;
    tare_profile *profile;
    tare_run *run;

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, bytes, length) != (ssize_t)length)
        abort();
    if (tare_profile_read_trace(&profile, path, NULL) == TARE_OK) {
        if (tare_report_profile(&text, profile, NULL) != TARE_OK)
            abort();
        if (tare_compare_traces(&run, profile, profile) == TARE_OK)
            tare_run_free(run);
    }
    tare_free(text);
    tare_profile_free(profile);
    close(file);
    return 0;
}
