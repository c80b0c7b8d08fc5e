#include "observe/machine/noise.h"

#include <stdlib.h>
#include <string.h>
#include <tare/stats.h>
#include <unistd.h>

#include "core/base/array.h"
#include "observe/machine/kernels.h"
#include "platform/device/clock.h"
#include "platform/system/cgroup.h"
#include "platform/system/proc_file.h"

static const double task_s = 1e-3;

enum {
    CLOCK_READINGS = 1000,
    CLOCK_ROUNDS = 20,
    FEWEST_TASKS = 20,
    TASKS_BETWEEN_REPORTS = 100
};

tare_cpu_ticks tare_read_cpu_ticks(const char *root)
{
    enum {
        IDLE = 3,
        IOWAIT = 4,
        STEAL = 7
    };
    char text[256] = "";
    tare_cpu_ticks ticks = {0, NAN};

    tare_proc_read(text, sizeof text, "%s/proc/stat", root);
    const char *cursor = text + strcspn(text, " ");
    for (int column = 0; column <= STEAL; column++) {
        ticks.stolen = tare_proc_take(&cursor);
        ticks.busy += column == IDLE || column == IOWAIT ? 0 : ticks.stolen;
    }
    return ticks;
}

double tare_steal_between(tare_cpu_ticks before, tare_cpu_ticks after)
{
    return after.busy > before.busy ? (after.stolen - before.stolen) / (after.busy - before.busy)
                                    : NAN;
}

static bool starts_with(char first, const char *root, const char *file)
{
    char text[8];

    return tare_proc_read(text, sizeof text, "%s/sys/devices/system/cpu/%s", root, file) &&
           text[0] == first;
}

void tare_read_noise(tare_noise *out, const char *root)
{
    tare_cgroups groups;
    double load;

    tare_cgroups_find(&groups, root, getpid());
    tare_cpu_quota quota = tare_cgroups_cpu(&groups);
    *out = (tare_noise){
        .clock_resolution_s = NAN,
        .clock_read_s = NAN,
        .jitter = NAN,
        .cpu_wait = NAN,
        .steal = NAN,
        .load_per_cpu =
            getloadavg(&load, 1) == 1 ? load / (double)sysconf(_SC_NPROCESSORS_ONLN) : NAN,
        .quota_cores = quota.cores,
        .throttled_periods = quota.periods == 0 ? 0 : quota.throttled_periods / quota.periods,
        .boost = starts_with('1', root, "cpufreq/boost") ||
                 starts_with('0', root, "intel_pstate/no_turbo")};
    tare_proc_read(out->governor, sizeof out->governor,
                   "%s/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", root,
                   sched_getcpu());
    out->governor[strcspn(out->governor, "\n")] = '\0';
}

/* The least of each, since an interruption can only add. A coarse clock takes longer to step. */
static void measure_clock(tare_noise *out)
{
    for (int round = 0; round < CLOCK_ROUNDS; round++) {
        int64_t first = tare_read_monotonic_ns(NULL), last = first, least_step = INT64_MAX;
        long readings = 0;

        for (; readings < CLOCK_READINGS || last == first; readings++) {
            int64_t now = tare_read_monotonic_ns(NULL);
            least_step = now > last && now - last < least_step ? now - last : least_step;
            last = now;
        }
        out->clock_resolution_s = fmin(out->clock_resolution_s, 1e-9 * (double)least_step);
        out->clock_read_s =
            fmin(out->clock_read_s, 1e-9 * (double)(last - first) / (double)readings);
    }
}

static double time_task(size_t steps, clockid_t clock)
{
    double began_s = tare_seconds(clock);
    volatile float kept = tare_kernels_at(0)->compound(steps, 1e-9F);

    (void)kept;
    return tare_seconds(clock) - began_s;
}

static size_t size_task(void)
{
    size_t steps = 1000;
    double taken_s;

    while ((taken_s = time_task(steps, CLOCK_THREAD_CPUTIME_ID)) < task_s)
        steps *= 2;
    return taken_s > 0 ? (size_t)ceil((double)steps * task_s / taken_s) : steps;
}

static tare_status time_tasks(tare_noise *out, tare_doubles *times, const tare_machine_probe *probe,
                              double seconds)
{
    static const double levels[] = {0.1, 0.5, 0.9};
    size_t steps = size_task();
    double at[TARE_COUNT_OF(levels)], wall_s = 0, cpu_s = 0;

    while (wall_s < seconds || times->count < FEWEST_TASKS) {
        if (times->count % TASKS_BETWEEN_REPORTS == 0)
            TARE_TRY(tare_probe_continue(probe, "noise"));
        /* Reading the CPU time is a system call, on whose return the scheduler may step in. */
        double began_s = tare_now_s();
        cpu_s += time_task(steps, CLOCK_THREAD_CPUTIME_ID);
        double taken_s = tare_now_s() - began_s;
        wall_s += taken_s;
        TARE_TRY(tare_doubles_push(times, taken_s));
    }
    TARE_TRY(tare_quantiles(at, times->values, times->count, levels, TARE_COUNT_OF(levels)));
    out->jitter = (at[2] - at[0]) / at[1];
    out->cpu_wait = cpu_s > wall_s ? 0 : 1 - cpu_s / wall_s;
    return TARE_OK;
}

tare_status tare_measure_noise(tare_noise *out, tare_machine_probe *probe, double seconds)
{
    tare_doubles times = {0};

    tare_read_noise(out, "");
    measure_clock(out);
    tare_status status = time_tasks(out, &times, probe, seconds);
    free(times.values);
    probe->steps_done++;
    return status;
}
