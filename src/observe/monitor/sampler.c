#include "observe/monitor/sampler.h"

#include "core/base/seconds.h"

static const double limits_period_s = 1;

static const struct {
    tare_use use;
    tare_resource resource;
    double factor;
} rates[] = {
    {TARE_USE_CPU_S, TARE_RESOURCE_CPU, 100},
    {TARE_USE_FAULTS, TARE_RESOURCE_FAULTS, 1},
    {TARE_USE_MAJOR_FAULTS, TARE_RESOURCE_MAJOR_FAULTS, 1},
    {TARE_USE_READ_BYTES, TARE_RESOURCE_READ, 1},
    {TARE_USE_WRITE_BYTES, TARE_RESOURCE_WRITE, 1},
};

static bool is_minimal(const tare_sampler *sampler)
{
    return sampler->tree.scope == TARE_SCOPE_MINIMAL;
}

static void read_rates(tare_sampler *sampler, double time_s)
{
    const tare_tree *tree = &sampler->tree;
    double span_s = time_s - sampler->rates_at_s;
    bool too_soon = span_s < sampler->shortest_span_s;

    for (size_t i = 0; i < (is_minimal(sampler) ? 1 : TARE_COUNT_OF(rates)); i++) {
        tare_use use = rates[i].use;
        double rate = too_soon ? sampler->sample.values[rates[i].resource]
                               : rates[i].factor *
                                     (tree->usage.of[use] - sampler->rated_usage.of[use]) / span_s;
        if (use >= TARE_USE_READ_BYTES && !tree->io_known)
            tare_sample_set(&sampler->sample, rates[i].resource, NAN,
                            "/proc/PID/io is missing, or belongs to another user");
        else
            tare_sample_set(&sampler->sample, rates[i].resource, rate,
                            "too little time has passed for a rate");
    }
    sampler->rate_span_s = too_soon ? 0 : span_s;
    if (!too_soon) {
        sampler->rates_at_s = time_s;
        sampler->rated_usage = tree->usage;
    }
}

static void read_levels(tare_sample *sample, const tare_tree *tree)
{
    const char *no_memory = "the main thread has ended";

    tare_sample_set(sample, TARE_RESOURCE_MEMORY, tree->memory.bytes, no_memory);
    tare_sample_set(sample, TARE_RESOURCE_RSS, tree->memory.largest_bytes, no_memory);
    if (tree->scope != TARE_SCOPE_MINIMAL) {
        sample->values[TARE_RESOURCE_PROCESSES] = (double)tree->processes;
        sample->values[TARE_RESOURCE_THREADS] = tree->threads;
    }
}

static void read_memory_limit(tare_sampler *sampler)
{
    const char *unreadable = "neither a cgroup nor /proc/meminfo tells";
    tare_memory_room room = tare_cgroups_memory(&sampler->groups);

    tare_sample_set(&sampler->sample, TARE_RESOURCE_MEMORY_LIMIT, room.limit_bytes, unreadable);
    tare_sample_set(&sampler->sample, TARE_RESOURCE_MEMORY_AVAILABLE, room.free_bytes, unreadable);
    if (isnan(sampler->oom_kills_before))
        sampler->oom_kills_before = room.oom_kills;
    sampler->oom_kills = fmax(sampler->oom_kills, room.oom_kills - sampler->oom_kills_before);
}

static void read_cpu_quota(tare_sampler *sampler)
{
    tare_cpu_quota old = sampler->quota, new = tare_cgroups_cpu(&sampler->groups);
    const char *reason = isnan(new.cores) ? "no cgroup sets a CPU quota"
                                          : "the cgroup has not reported throttling yet";
    double periods = new.periods - old.periods;

    tare_sample_set(&sampler->sample, TARE_RESOURCE_CPU_LIMIT, 100 * new.cores, reason);
    tare_sample_set(
        &sampler->sample, TARE_RESOURCE_CPU_THROTTLED,
        periods == 0 ? 0 : 100 * (new.throttled_periods - old.throttled_periods) / periods, reason);
    if (new.throttled_s >= old.throttled_s)
        sampler->throttled_s = fmax(sampler->throttled_s, 0) + new.throttled_s - old.throttled_s;
    sampler->quota = new;
}

static void read_limits(tare_sampler *sampler, double time_s)
{
    read_memory_limit(sampler);
    read_cpu_quota(sampler);
    sampler->limits_at_s = time_s;
}

tare_status tare_sampler_open(tare_sampler *sampler, const char *root,
                              const tare_monitor_options *options)
{
    /* A running process's CPU time moves in the scheduler's ticks, of up to 10 ms, so a closing
     * sample right after another would give a wild rate. */
    *sampler = (tare_sampler){.gpu.energy_j = NAN,
                              .throttled_s = NAN,
                              .oom_kills = NAN,
                              .reads_gpus = options->gpus,
                              .reads_each_process = options->each_process,
                              .shortest_span_s = fmin(options->interval_s / 2, 0.05),
                              .quota = {NAN, NAN, NAN, NAN},
                              .oom_kills_before = NAN};
    for (size_t i = 0; i < TARE_RESOURCE_COUNT; i++)
        sampler->sample.values[i] = NAN;

    /* First, since NVML can take a second to start. */
    if (options->gpus)
        tare_gpu_sampler_open(&sampler->gpu, options);
    sampler->began_s = tare_now_s();
    TARE_TRY(tare_tree_open(&sampler->tree, root, options, 0));
    sampler->rated_usage = sampler->tree.usage;
    if (!is_minimal(sampler)) {
        tare_cgroups_find(&sampler->groups, root, options->pid);
        read_limits(sampler, 0);
    }
    return TARE_OK;
}

void tare_sampler_close(tare_sampler *sampler)
{
    tare_tree_close(&sampler->tree);
    tare_gpu_sampler_close(&sampler->gpu);
}

tare_status tare_sampler_read(tare_sampler *sampler, double time_s, bool closing)
{
    tare_status status = tare_tree_update(&sampler->tree, time_s, closing);

    sampler->sample.time_s = time_s;
    read_rates(sampler, time_s);
    read_levels(&sampler->sample, &sampler->tree);
    if (!is_minimal(sampler) && (closing || time_s - sampler->limits_at_s >= limits_period_s))
        read_limits(sampler, time_s);
    if (sampler->reads_each_process)
        tare_process_log_update(&sampler->processes, &sampler->tree, time_s, closing);
    if (sampler->reads_gpus)
        tare_gpu_sampler_read(&sampler->sample, &sampler->gpu, &sampler->tree);
    return status;
}
