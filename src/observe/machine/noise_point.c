/* Which noise is a problem, and what to do about it. */
#include <string.h>
#include <tare/units.h>

#include "core/model/point.h"
#include "observe/machine/noise.h"

static const double most_jitter = 0.05, most_cpu_wait = 0.02, most_steal = 0.01,
                    most_load_per_cpu = 0.7, most_throttled = 0.01, slowest_clock_s = 300e-9;

static tare_status warn_of_neighbours(tare_point *point, const tare_noise *noise)
{
    if (noise->jitter > most_jitter)
        TARE_TRY(tare_point_warn(point,
                                 "equal tasks differ in time by %.0f%%. Judge changes with 'tare "
                                 "compare', which interleaves them, and not by separate runs",
                                 100 * noise->jitter));
    if (noise->cpu_wait > most_cpu_wait)
        TARE_TRY(tare_point_warn(point,
                                 "a busy thread waited for a CPU %.0f%% of the time. Stop other "
                                 "work, or use --pin with a CPU that is free",
                                 100 * noise->cpu_wait));
    else if (noise->load_per_cpu > most_load_per_cpu)
        TARE_TRY(tare_point_warn(point,
                                 "the last minute's load was %.1f for each CPU. Let other work "
                                 "finish before timing anything that has threads",
                                 noise->load_per_cpu));
    if (noise->steal > most_steal)
        TARE_TRY(tare_point_warn(point,
                                 "the hypervisor gave %.0f%% of the busy time to other guests. Use "
                                 "a dedicated instance, and not a shared or burstable one",
                                 100 * noise->steal));
    return TARE_OK;
}

static tare_status warn_of_settings(tare_point *point, const tare_noise *noise)
{
    if (noise->throttled_periods > most_throttled)
        TARE_TRY(tare_point_warn(point,
                                 "the cgroup has run out of its quota of %g CPUs in %.0f%% of its "
                                 "periods. Raise the quota, or set OMP_NUM_THREADS=%.0f",
                                 noise->quota_cores, 100 * noise->throttled_periods,
                                 fmax(1, floor(noise->quota_cores))));
    if (*noise->governor && strcmp(noise->governor, "performance") != 0)
        TARE_TRY(
            tare_point_warn(point,
                            "the governor '%s' changes the clock rate with the load. Run 'sudo "
                            "cpupower frequency-set -g performance'",
                            noise->governor));
    if (noise->boost)
        TARE_TRY(tare_point_warn(point, "boost lets the clock rate follow the heat. For steadier "
                                        "times, write 0 to cpufreq/boost or 1 to "
                                        "intel_pstate/no_turbo in /sys/devices/system/cpu"));
    if (noise->clock_resolution_s > slowest_clock_s)
        TARE_TRY(tare_point_warn(point,
                                 "the clock cannot tell times under %s apart. Time calls in "
                                 "batches, or boot with clocksource=tsc",
                                 tare_format_quantity(noise->clock_resolution_s, "s").text));
    return TARE_OK;
}

tare_status tare_add_noise_point(tare_run *run, const tare_noise *noise)
{
    const struct {
        const char *name;
        double value;
        const char *why_not;
    } figures[] = {
        {"jitter", 100 * noise->jitter, "the clock is too coarse"},
        {"cpu_wait", 100 * noise->cpu_wait, "the kernel does not count a thread's CPU time"},
        {"steal", 100 * noise->steal, "/proc/stat does not count it"},
        {"load_per_cpu", noise->load_per_cpu, "there is no /proc/loadavg"},
        {"throttled_periods", 100 * noise->throttled_periods, "no cgroup sets a CPU quota"},
        {"clock_resolution", noise->clock_resolution_s, "it was not measured"},
        {"clock_read_time", noise->clock_read_s, "it was not measured"},
    };
    tare_point *point;

    TARE_TRY(tare_probe_add_point(&point, run, "noise"));
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
        TARE_TRY(
            tare_record_value(run, point, figures[i].name, figures[i].value, figures[i].why_not));
    TARE_TRY(warn_of_neighbours(point, noise));
    return warn_of_settings(point, noise);
}
