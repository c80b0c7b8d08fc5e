/* What a reader of a monitor's figures should know. */
#include <tare/units.h>

#include "core/model/point.h"
#include "observe/monitor/monitor.h"

static tare_status warn_of_doubts(tare_point *point, const tare_findings *findings,
                                  const tare_monitor_summary *summary)
{
    size_t deadlines = summary->samples + summary->missed_samples;

    if (!summary->peak_is_exact && !isnan(summary->peak_memory_bytes))
        TARE_TRY(tare_point_add_warning(
            point, findings->processes_ever == 1
                       ? "The peak memory is an estimate: the most that the samples saw."
                       : "The peak memory is an estimate, since Linux keeps a peak only for each "
                         "process by itself."));
    if (summary->samples == 1)
        TARE_TRY(tare_point_add_warning(
            point, "There was only one sample, so all but the totals and the peak memory describe "
                   "one moment. Try a shorter interval."));
    if (findings->sharing_unknown)
        TARE_TRY(tare_point_add_warning(
            point, "Shared pages may be counted more than once, since /proc/PID/smaps_rollup could "
                   "not be read. Run the monitor as the owner of the processes."));
    if (findings->overflowed)
        TARE_TRY(tare_point_warn(point, "Only %d processes at a time were counted.",
                                 TARE_TREE_MOST_MEMBERS));
    if (summary->missed_samples > 2 && summary->missed_samples > deadlines / 10)
        return tare_point_warn(point,
                               "%zu of %zu samples were missed because the monitor was held up. "
                               "The totals are still whole. Try a longer interval.",
                               summary->missed_samples, deadlines);
    return TARE_OK;
}

static tare_status warn_of_limits(tare_point *point, const tare_findings *findings,
                                  const tare_monitor_summary *summary)
{
    const tare_sample_log *log = &findings->log;
    double limit_bytes = tare_sample_log_stats(log, TARE_RESOURCE_MEMORY_LIMIT).min;
    double cores = tare_sample_log_stats(log, TARE_RESOURCE_CPU_LIMIT).min / 100;
    double slowed = tare_sample_log_stats(log, TARE_RESOURCE_GPU_THROTTLED).mean;

    if (summary->oom_kills > 0)
        TARE_TRY(tare_point_warn(point,
                                 "The kernel ran out of memory and killed %.0f of this cgroup's "
                                 "processes. The limit is %s.",
                                 summary->oom_kills, tare_format_quantity(limit_bytes, "B").text));
    else if (summary->peak_memory_bytes > 0.9 * limit_bytes)
        TARE_TRY(tare_point_warn(point, "Memory reached %.0f%% of its limit of %s.",
                                 100 * summary->peak_memory_bytes / limit_bytes,
                                 tare_format_quantity(limit_bytes, "B").text));
    if (summary->throttled_s > 0.01 * summary->duration_s)
        TARE_TRY(tare_point_warn(point,
                                 "The cgroup's quota of %.3g CPUs held work back for %s. Raise the "
                                 "quota, or use fewer threads and workers.",
                                 cores, tare_format_quantity(summary->throttled_s, "s").text));
    if (slowed >= 1 && findings->throttling_cause)
        return tare_point_warn(point, "A GPU was slowed by %s in %.0f%% of the readings.",
                               findings->throttling_cause, slowed);
    return TARE_OK;
}

tare_status tare_findings_warn(tare_point *point, const tare_findings *findings)
{
    tare_monitor_summary summary = tare_findings_summary(findings);

    TARE_TRY(warn_of_limits(point, findings, &summary));
    return warn_of_doubts(point, findings, &summary);
}
