/* Reading a monitor, and adding to what it found. */
#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "observe/monitor/monitor.h"

static tare_status lock(tare_monitor *monitor)
{
    TARE_REQUIRE(monitor);
    return tare_monitor_lock(monitor, &monitor->reading);
}

static tare_status unlock(tare_monitor *monitor, tare_status status)
{
    pthread_mutex_unlock(&monitor->reading);
    return status;
}

tare_status tare_monitor_supply(tare_monitor *monitor, tare_resource resource, double value)
{
    if (resource < TARE_RESOURCE_GPU_MEMORY || resource > TARE_RESOURCE_GPU_THROTTLED)
        return tare_fail(TARE_ERR_ARGUMENT, "only a GPU resource can be supplied");
    TARE_TRY(lock(monitor));

    monitor->findings.is_supplied[resource] = true;
    monitor->findings.supplied[resource] = isfinite(value) ? value : NAN;
    return unlock(monitor, TARE_OK);
}

tare_status tare_monitor_add_final_usage(tare_monitor *monitor, const tare_final_usage *usage)
{
    tare_final_usage accepted = TARE_FINAL_USAGE_INIT;
    TARE_REQUIRE(usage);
    TARE_TRY(tare_options_copy(&accepted, sizeof accepted, usage));
    TARE_TRY(lock(monitor));

    monitor->findings.final = accepted;
    return unlock(monitor, TARE_OK);
}

tare_monitor_summary tare_findings_summary(const tare_findings *findings)
{
    tare_monitor_summary summary = findings->summary;
    const tare_final_usage *final = &findings->final;

    summary.samples = findings->log.samples;
    summary.cpu_s = fmax(summary.cpu_s, final->cpu_s);
    summary.read_bytes = fmax(summary.read_bytes, final->read_bytes);
    summary.write_bytes = fmax(summary.write_bytes, final->write_bytes);
    summary.page_faults = fmax(summary.page_faults, final->page_faults);
    summary.major_faults = fmax(summary.major_faults, final->major_faults);
    summary.peak_rss_bytes = fmax(summary.peak_rss_bytes, final->peak_rss_bytes);
    summary.peak_memory_bytes = fmax(summary.peak_memory_bytes, final->peak_rss_bytes);
    summary.peak_is_exact |= findings->processes_ever == 1 && !isnan(final->peak_rss_bytes);
    return summary;
}

tare_status tare_monitor_summarize(tare_monitor_summary *out, tare_monitor *monitor)
{
    TARE_REQUIRE(out);
    TARE_TRY(lock(monitor));

    tare_monitor_summary summary = tare_findings_summary(&monitor->findings);
    return unlock(monitor, tare_options_fill(out, &summary));
}

tare_status tare_monitor_stats(tare_resource_stats *out, tare_monitor *monitor,
                               tare_resource resource)
{
    TARE_REQUIRE(out);
    if (!tare_resource_def(resource))
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a resource", (int)resource);
    TARE_TRY(lock(monitor));

    tare_resource_stats stats = tare_sample_log_stats(&monitor->findings.log, resource);
    return unlock(monitor, tare_options_fill(out, &stats));
}

tare_status tare_monitor_series(double **rows, size_t *count, tare_monitor *monitor,
                                size_t resources)
{
    TARE_REQUIRE(rows);
    TARE_REQUIRE(count);
    *rows = NULL;
    *count = 0;
    if (resources > TARE_RESOURCE_COUNT)
        return tare_fail(TARE_ERR_ARGUMENT, "tare " TARE_VERSION " has only %d resources",
                         TARE_RESOURCE_COUNT);
    TARE_TRY(lock(monitor));

    const tare_sample_log *log = &monitor->findings.log;
    double *row = *rows = calloc(log->count + 1, (1 + resources) * sizeof *row);
    if (!row)
        return unlock(monitor, tare_fail_memory());
    for (; *count < log->count; ++*count, row += 1 + resources) {
        row[0] = log->rows[*count].time_s;
        memcpy(row + 1, log->rows[*count].values, resources * sizeof *row);
    }
    return unlock(monitor, TARE_OK);
}
