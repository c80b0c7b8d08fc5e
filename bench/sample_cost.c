/* Prints the seconds that one sample of this process takes, in each of three scopes. Since the
 * process has always run since the last sample, nothing can be skipped as unchanged. */
#include <stdio.h>
#include <tare/tare.h>
#include <time.h>

enum {
    SAMPLES = 5000
};

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(void)
{
    static const tare_scope scopes[] = {TARE_SCOPE_MINIMAL, TARE_SCOPE_PROCESS, TARE_SCOPE_TREE};

    for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++) {
        tare_monitor_options options = {sizeof options, .scope = scopes[i]};
        tare_monitor *monitor;
        tare_status status = tare_monitor_open(&monitor, &options);
        double began_s = now_s();
        for (int sample = 0; status == TARE_OK && sample < SAMPLES; sample++)
            status = tare_monitor_sample(monitor);
        printf("%g\n", (now_s() - began_s) / SAMPLES);
        tare_monitor_close(monitor);
        if (status != TARE_OK)
            return fprintf(stderr, "%s\n", tare_last_error());
    }
    return 0;
}
