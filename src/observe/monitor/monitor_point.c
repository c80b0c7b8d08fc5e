/* A monitor's findings as a Point. */
#include <stdlib.h>

#include "core/model/builtins.h"
#include "observe/monitor/monitor.h"

typedef enum statistic {
    MEAN,
    MAX,
    GROWTH,
    LATEST
} statistic;

/* A figure without a name takes its resource's. */
static const struct {
    tare_resource resource;
    statistic statistic;
    const char *name;
} figures[] = {
    {TARE_RESOURCE_MEMORY, MEAN, "mean_memory_bytes"},
    {TARE_RESOURCE_MEMORY, GROWTH, "memory_growth_bytes"},
    {TARE_RESOURCE_PROCESSES, MAX, "peak_processes"},
    {TARE_RESOURCE_THREADS, MAX, "peak_threads"},
    {TARE_RESOURCE_MEMORY_LIMIT, LATEST, NULL},
    {TARE_RESOURCE_CPU_LIMIT, LATEST, NULL},
    {TARE_RESOURCE_GPU_MEMORY, MAX, "peak_gpu_memory_bytes"},
    {TARE_RESOURCE_GPU_PROCESS_MEMORY, MAX, "peak_gpu_process_memory_bytes"},
    {TARE_RESOURCE_GPU_UTILIZATION, MEAN, NULL},
    {TARE_RESOURCE_GPU_CLOCK, MEAN, NULL},
    {TARE_RESOURCE_GPU_POWER, MEAN, NULL},
    {TARE_RESOURCE_GPU_TEMPERATURE, MAX, NULL},
    {TARE_RESOURCE_GPU_THROTTLED, MEAN, NULL},
};

static const char *reason_for(const tare_findings *findings, tare_resource resource)
{
    const tare_running_stats *running = &findings->log.running[resource];

    /* Having no quota is not a failure to read one. */
    return running->asked_for && resource != TARE_RESOURCE_CPU_LIMIT ? running->stats.unavailable
                                                                     : NULL;
}

static tare_status put_totals(tare_run *run, tare_point *point, const tare_findings *findings,
                              const tare_monitor_summary *summary)
{
    const char *unseen = "it ended before the first sample", *no_io = "/proc/PID/io cannot be read";
    bool has_gpu = findings->log.running[TARE_RESOURCE_GPU_MEMORY_TOTAL].stats.count > 0;
    const struct {
        const char *name;
        double value;
        const char *why_not;
    } totals[] = {
        {"time", summary->duration_s, NULL},
        {"cpu_time", summary->cpu_s, NULL},
        {"cpu_percent", 100 * summary->cpu_s / summary->duration_s, NULL},
        {"peak_memory_bytes", summary->peak_memory_bytes, unseen},
        {"peak_rss_bytes", summary->peak_rss_bytes, unseen},
        {"read_bytes", summary->read_bytes, no_io},
        {"write_bytes", summary->write_bytes, no_io},
        {"page_faults", summary->page_faults, NULL},
        {"major_faults", summary->major_faults, NULL},
        {"throttled_time", summary->throttled_s, NULL},
        {"gpu_energy", summary->gpu_energy_j, has_gpu ? "the GPU does not count energy" : NULL},
    };

    for (size_t i = 0; i < TARE_COUNT_OF(totals); i++)
        TARE_TRY(tare_record_value(run, point, totals[i].name, totals[i].value, totals[i].why_not));
    return TARE_OK;
}

static tare_status put_figures(tare_run *run, tare_point *point, const tare_findings *findings)
{
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++) {
        tare_resource_stats stats = tare_sample_log_stats(&findings->log, figures[i].resource);
        double values[] = {[MEAN] = stats.mean,
                           [MAX] = stats.max,
                           [GROWTH] = stats.latest - stats.first,
                           [LATEST] = stats.latest};
        const char *name = figures[i].name;

        TARE_TRY(tare_record_value(
            run, point, name ? name : tare_resource_def(figures[i].resource)->name,
            values[figures[i].statistic], reason_for(findings, figures[i].resource)));
    }
    return TARE_OK;
}

static tare_status put_series(tare_point *point, const tare_sample_log *log)
{
    size_t count = log->count;
    double *times = calloc(count + 1, 2 * sizeof *times);
    if (!times)
        return tare_fail_memory();

    tare_status status = TARE_OK;
    for (int resource = 0; status == TARE_OK && resource < TARE_RESOURCE_COUNT; resource++) {
        const tare_metric_def *def = tare_resource_def((tare_resource)resource);
        if (log->running[resource].stats.count == 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            times[i] = log->rows[i].time_s;
            times[count + i] = log->rows[i].values[resource];
        }
        status =
            tare_point_set_series(point, &(tare_series){sizeof(tare_series), def->name, def->unit,
                                                        times, times + count, count});
    }
    free(times);
    return status;
}

static tare_status describe(tare_run *run, tare_point *point, const tare_findings *findings)
{
    tare_monitor_summary summary = tare_findings_summary(findings);

    TARE_TRY(put_totals(run, point, findings, &summary));
    TARE_TRY(put_figures(run, point, findings));
    TARE_TRY(put_series(point, &findings->log));
    TARE_TRY(tare_record_processes(run, point, &findings->processes));
    return tare_findings_warn(point, findings);
}

tare_status tare_run_add_monitor(tare_point **out, tare_run *run, const char *name,
                                 tare_monitor *monitor)
{
    tare_point *point;
    if (out)
        *out = NULL;
    TARE_REQUIRE(run);
    TARE_REQUIRE(monitor);
    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_monitor_lock(monitor, &monitor->reading));

    tare_status status = tare_run_add_point(&point, run, name, "monitor");
    if (status == TARE_OK)
        status = describe(run, point, &monitor->findings);
    pthread_mutex_unlock(&monitor->reading);
    if (out && status == TARE_OK)
        *out = point;
    return status;
}
