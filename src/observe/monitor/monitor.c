/* A monitor's lifecycle: opening, sampling, stopping. */
#include "observe/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/seconds.h"

static tare_status accept_options(tare_monitor_options *chosen, const tare_monitor_options *given)
{
    *chosen = (tare_monitor_options)TARE_MONITOR_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));

    chosen->pid = chosen->pid ? chosen->pid : getpid();
    chosen->interval_s = chosen->interval_s != 0 ? chosen->interval_s : 0.1;
    chosen->max_samples = chosen->max_samples ? chosen->max_samples : 4096;
    if ((unsigned)chosen->scope > TARE_SCOPE_MINIMAL)
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a monitor's scope", (int)chosen->scope);
    if (!(chosen->interval_s >= 0.001 && chosen->interval_s <= 86400))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the sampling interval must be from 0.001 to 86400 seconds, not %g",
                         chosen->interval_s);
    if (chosen->max_samples < 16 || chosen->max_samples > 1 << 24)
        return tare_fail(TARE_ERR_ARGUMENT, "max_samples must be from 16 to 16777216, not %zu",
                         chosen->max_samples);
    return TARE_OK;
}

static void publish_totals(tare_findings *findings, const tare_sampler *sampler)
{
    const tare_tree *tree = &sampler->tree;
    const double *used = tree->usage.of;
    tare_monitor_summary *summary = &findings->summary;

    /* The clock stops with the last process. It is read after the counters, so that it covers them
     * even if this thread was held up. */
    if (!summary->ended || tree->processes > 0 || findings->processes_ever == 0 ||
        used[TARE_USE_CPU_S] > summary->cpu_s)
        summary->duration_s = tare_now_s() - sampler->began_s;
    summary->ended = tree->processes == 0;
    summary->peak_memory_bytes = tree->memory.peak_bytes;
    summary->peak_rss_bytes = tree->memory.peak_largest_bytes;
    summary->peak_is_exact =
        tree->processes_ever == 1 && tree->memory.mark_has_risen && tree->marks_are_current;
    summary->cpu_s = used[TARE_USE_CPU_S];
    summary->page_faults = used[TARE_USE_FAULTS];
    summary->major_faults = used[TARE_USE_MAJOR_FAULTS];
    summary->read_bytes = tree->io_known ? used[TARE_USE_READ_BYTES] : NAN;
    summary->write_bytes = tree->io_known ? used[TARE_USE_WRITE_BYTES] : NAN;
    summary->throttled_s = sampler->throttled_s;
    summary->oom_kills = sampler->oom_kills;
    summary->gpu_energy_j = sampler->gpu.energy_j;
    if (sampler->reads_each_process)
        findings->processes = sampler->processes;
    findings->processes_ever = tree->processes_ever;
    findings->sharing_unknown = tree->memory.sharing_unknown;
    findings->overflowed = tree->overflowed;
    findings->throttling_cause = sampler->gpu.throttling_cause;
}

tare_status tare_monitor_open_under(tare_monitor **out, const char *root,
                                    const tare_monitor_options *options)
{
    tare_monitor_options chosen;
    pthread_mutexattr_t checked;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(accept_options(&chosen, options));
    tare_monitor *monitor = calloc(1, sizeof *monitor);
    if (!monitor)
        return tare_fail_memory();

    monitor->options = chosen;
    monitor->owner = getpid();
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&monitor->control, &checked);
    pthread_mutex_init(&monitor->sampling, &checked);
    pthread_mutexattr_destroy(&checked);
    pthread_mutex_init(&monitor->reading, NULL);
    tare_sample_log_open(&monitor->findings.log, chosen.max_samples);
    monitor->findings.final = (tare_final_usage)TARE_FINAL_USAGE_INIT;
    monitor->findings.summary = (tare_monitor_summary)TARE_MONITOR_SUMMARY_INIT;

    tare_status status = tare_sampler_open(&monitor->sampler, root, &chosen);
    if (status != TARE_OK) {
        tare_monitor_close(monitor);
        return status;
    }
    monitor->findings.summary.start_s = monitor->start_s = monitor->sampler.began_s;
    publish_totals(&monitor->findings, &monitor->sampler);
    *out = monitor;
    return TARE_OK;
}

tare_status tare_monitor_open(tare_monitor **out, const tare_monitor_options *options)
{
    return tare_monitor_open_under(out, "", options);
}

void tare_monitor_close(tare_monitor *monitor)
{
    /* A fork may have caught it in the middle of a change, so the child leaves it alone. */
    if (!monitor || monitor->owner != getpid())
        return;

    tare_ticker_stop(&monitor->ticker);
    tare_sampler_close(&monitor->sampler);
    tare_sample_log_close(&monitor->findings.log);
    pthread_mutex_destroy(&monitor->control);
    pthread_mutex_destroy(&monitor->sampling);
    pthread_mutex_destroy(&monitor->reading);
    free(monitor);
}

tare_status tare_monitor_lock(tare_monitor *monitor, pthread_mutex_t *lock)
{
    if (monitor->owner != getpid())
        return tare_fail(TARE_ERR_ARGUMENT,
                         "this monitor belongs to process %d: a forked child must start its own",
                         monitor->owner);
    if (pthread_mutex_lock(lock) != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "a monitor's callback cannot take a sample");
    return TARE_OK;
}

/* With `sampling` held. */
static tare_status take_sample(tare_monitor *monitor, bool closing)
{
    tare_findings *findings = &monitor->findings;
    tare_sampler *sampler = &monitor->sampler;
    tare_sample *sample = &sampler->sample;
    if (monitor->stopped)
        return tare_fail(TARE_ERR_ARGUMENT, "this monitor has stopped: open another");

    tare_status status = tare_sampler_read(sampler, tare_now_s() - monitor->start_s, closing);
    bool running = sampler->tree.processes > 0;

    pthread_mutex_lock(&monitor->reading);
    publish_totals(findings, sampler);
    for (int i = TARE_RESOURCE_GPU_MEMORY; i < TARE_RESOURCE_COUNT; i++) {
        if (findings->is_supplied[i])
            tare_sample_set(sample, (tare_resource)i, findings->supplied[i],
                            "its source gave no reading");
    }
    if (running && tare_sample_log_add(&findings->log, sample, sampler->rate_span_s) != TARE_OK)
        status = TARE_ERR_MEMORY;
    pthread_mutex_unlock(&monitor->reading);

    if (running && monitor->options.on_sample)
        monitor->options.on_sample(monitor->options.context, sample->time_s, sample->values);
    return status;
}

tare_status tare_monitor_sample(tare_monitor *monitor)
{
    TARE_REQUIRE(monitor);
    TARE_TRY(tare_monitor_lock(monitor, &monitor->sampling));

    tare_status status = take_sample(monitor, false);
    pthread_mutex_unlock(&monitor->sampling);
    return status;
}

static void tick(void *context, size_t missed)
{
    tare_monitor *monitor = context;
    tare_status status = tare_monitor_sample(monitor);
    double cpu_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID);

    if (status != TARE_OK && monitor->failure == TARE_OK) {
        monitor->failure = status;
        tare_format(monitor->failure_text, sizeof monitor->failure_text, "%s", tare_last_error());
    }
    pthread_mutex_lock(&monitor->reading);
    monitor->findings.summary.missed_samples += missed;
    monitor->findings.summary.monitor_cpu_s = cpu_s;
    pthread_mutex_unlock(&monitor->reading);
}

static tare_status start(tare_monitor *monitor)
{
    if (monitor->ticker.running)
        return tare_fail(TARE_ERR_ARGUMENT, "this monitor has started already");

    double start_s = tare_now_s();
    TARE_TRY(tare_monitor_sample(monitor));
    return tare_ticker_start(&monitor->ticker, start_s, monitor->options.interval_s, tick, monitor);
}

static tare_status stop(tare_monitor *monitor)
{
    if (monitor->stopped)
        return TARE_OK;

    tare_ticker_stop(&monitor->ticker);
    TARE_TRY(tare_monitor_lock(monitor, &monitor->sampling));
    tare_status status = take_sample(monitor, true);
    monitor->stopped = true;
    tare_sampler_close(&monitor->sampler); /* a stopped monitor holds no descriptors */
    monitor->sampler = (tare_sampler){0};
    pthread_mutex_unlock(&monitor->sampling);
    if (monitor->failure != TARE_OK)
        return tare_fail(monitor->failure, "a sample failed: %s", monitor->failure_text);
    return status;
}

static tare_status control(tare_monitor *monitor, tare_status (*step)(tare_monitor *))
{
    TARE_TRY(tare_monitor_lock(monitor, &monitor->control));

    tare_status status = step(monitor);
    pthread_mutex_unlock(&monitor->control);
    return status;
}

tare_status tare_monitor_start(tare_monitor *monitor)
{
    TARE_REQUIRE(monitor);
    return control(monitor, start);
}

tare_status tare_monitor_stop(tare_monitor *monitor)
{
    TARE_REQUIRE(monitor);
    return monitor->owner == getpid() ? control(monitor, stop) : TARE_OK;
}
