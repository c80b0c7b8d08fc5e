/* tare's kernel benchmark as one call, for beside_peers.py to load with ctypes. */
#include <tare/tare.h>

/* The mean time of `body`, or NaN after a failure, which tare_last_error explains. */
double time_kernel(tare_callback *body, void *stream, bool cold, bool gated)
{
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;
    tare_function function = TARE_FUNCTION_INIT("kernel", body, NULL);
    tare_run *run = NULL;
    double time_s = NAN;

    options.cache = cold ? TARE_CACHE_COLD : TARE_CACHE_WARM;
    options.launch_gate = gated;
    if (tare_clock_open(&options.clock, "cuda", stream) == TARE_OK &&
        tare_run_new(&run) == TARE_OK && tare_measure_function(run, &function, &options) == TARE_OK)
        time_s = tare_point_metric(tare_run_point_at(run, 0), "time")->value;
    tare_run_free(run);
    tare_clock_close(options.clock);
    return time_s;
}

/* One interval around `body`, or NaN. */
double time_interval(tare_callback *body, void *stream)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;
    double time_s = NAN;

    options.device = "cuda";
    options.stream = stream;
    if (tare_timer_open(&timer, &options) == TARE_OK && tare_timer_start(timer, NULL) == TARE_OK &&
        body(NULL) == 0)
        tare_timer_stop(&time_s, timer, NULL, NULL);
    tare_timer_close(timer);
    return time_s;
}
