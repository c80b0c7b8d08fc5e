/* Prints a kernel's time by its own event and by tare's timer, a line for each launch.
 * Usage: timer_opencl SECONDS LAUNCHES */
#include <tare/tare.h>

#include "../tests/conformance/opencl_spin.h"

static bool time_launch(tare_timer *timer, const spinner *spin, cl_command_queue queue,
                        double length_s)
{
    double timed_s;

    if (tare_timer_start(timer, NULL) != TARE_OK)
        return false;
    cl_event kernel = spin_for(spin, queue, length_s);
    if (tare_timer_stop(&timed_s, timer, NULL, NULL) != TARE_OK)
        return false;
    printf("%.9f %.9f\n", spun_s(kernel), timed_s);
    CL_CHECK(clReleaseEvent(kernel));
    return true;
}

int main(int count, char **words)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer = NULL;

    if (count != 3)
        return 2;
    tare_timers_set_enabled(true);
    bool fine = tare_clock_open(&options.clock, "opencl", NULL) == TARE_OK &&
                tare_timer_open(&timer, &options) == TARE_OK;
    if (fine) {
        cl_command_queue queue = tare_clock_stream(options.clock);
        spinner spin = new_spinner(queue);
        for (long launches = strtol(words[2], NULL, 10); fine && launches > 0; launches--)
            fine = time_launch(timer, &spin, queue, strtod(words[1], NULL));
    }
    if (!fine)
        fprintf(stderr, "%s\n", tare_last_error());
    tare_timer_close(timer);
    tare_clock_close(options.clock);
    return fine ? 0 : 1;
}
