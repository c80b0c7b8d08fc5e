#include "core/model/builtins.h"

#include <string.h>
#include <tare/resources.h>

#include "core/base/error.h"

#define DEF(name, unit, direction, priority, description)                                          \
    {                                                                                              \
        sizeof(tare_metric_def), name, unit, TARE_DIRECTION_##direction, TARE_PRIORITY_##priority, \
            NULL, description                                                                      \
    }

static const tare_metric_def builtins[] = {
    DEF("time", "s", LOWER, PRIMARY, "Mean time of one iteration"),
    DEF("cpu_time", "s", LOWER, SECONDARY, "User and system time, with waited-for children"),
    DEF("user_time", "s", INFO, SECONDARY, "CPU time in the program"),
    DEF("system_time", "s", INFO, SECONDARY, "CPU time in the kernel"),
    DEF("peak_rss_bytes", "B", LOWER, SECONDARY, "Peak resident memory of the largest process"),
    DEF("exit_code", "", INFO, SECONDARY, "The highest exit status, of runs that were let fail"),
    DEF("shell_time", "s", INFO, SECONDARY, "The shell's start-up, which time includes"),
    DEF("speed_rank", "", INFO, SECONDARY, "1 more than the number of sides shown to be faster"),
    DEF("first_call_time", "s", INFO, SECONDARY, "The first call, which time leaves out"),
    DEF("harness_time", "s", INFO, SECONDARY, "The harness's cost per call, removed from time"),
    DEF("calls_per_sample", "", INFO, SECONDARY, "Calls timed together as one sample"),
    DEF("preempted_samples", "", INFO, SECONDARY, "Samples whose wait for a CPU was removed"),
    DEF("scaling_exponent", "", INFO, PRIMARY, "The power of the size that time grows with"),
    DEF("scaling_coefficient", "s", INFO, SECONDARY, "The fit's time at a size of 1"),
    DEF("scaling_r_squared", "", INFO, SECONDARY, "How well the logarithms fit a line"),
    DEF("launch_time", "s", INFO, SECONDARY, "The host's time to queue one call on the device"),
    DEF("flush_bytes", "B", INFO, SECONDARY, "Written before each call, to empty the cache"),
    DEF("throttled_samples", "", INFO, SECONDARY, "Samples taken while the device was slowed"),
    DEF("items_per_second", "items/s", HIGHER, SECONDARY, "Items of one call over time"),
    DEF("bytes_per_second", "B/s", HIGHER, SECONDARY, "Bytes of one call over time"),
    DEF("fetch_time", "s", INFO, SECONDARY, "The part of time spent waiting for the batch"),
    DEF("process_time", "s", INFO, SECONDARY, "The part of time spent processing the batch"),
    DEF("wait_time", "s", INFO, SECONDARY, "The part of time spent waiting for other ranks"),
    DEF("time_p50", "s", INFO, SECONDARY, "Median time of a steady batch"),
    DEF("time_p90", "s", INFO, SECONDARY, "Nine steady batches in ten take at most this"),
    DEF("time_p99", "s", INFO, SECONDARY, "99 steady batches in 100 take at most this"),
    DEF("stalls", "", INFO, SECONDARY, "Steady batches that took over three times the usual"),
    DEF("first_batch_time", "s", INFO, SECONDARY, "The first batch, with start-up and compiling"),
    DEF("warmup_batches", "", INFO, SECONDARY, "Leading batches that time leaves out"),
    DEF("warmup_time", "s", INFO, SECONDARY, "The leading batches that were timed, and left out"),
    DEF("wall_time", "s", INFO, SECONDARY, "The whole pass"),

    /* A profile, and each of its top functions. */
    DEF("stack_samples", "", INFO, SECONDARY, "Stacks that were sampled"),
    DEF("complete_stacks", "", INFO, SECONDARY, "The share of those with all of their callers"),
    DEF("step_time", "s", LOWER, PRIMARY, "One step of a training loop, once it has settled"),
    DEF("data_share", "", INFO, SECONDARY, "The share of the loop spent waiting for data"),
    DEF("forward_share", "", INFO, SECONDARY, "The share of the loop in the forward pass"),
    DEF("backward_share", "", INFO, SECONDARY, "The share of the loop in the backward pass"),
    DEF("optimizer_share", "", INFO, SECONDARY, "The share of the loop in the optimizer"),
    DEF("other_share", "", INFO, SECONDARY, "The rest of the loop"),
    DEF("gpu_busy_share", "", INFO, SECONDARY, "The share of the time in which a kernel ran"),
    DEF("self_time", "s", LOWER, PRIMARY, "Time in the function itself, over all threads"),
    DEF("total_time", "s", LOWER, SECONDARY, "Time in the function and all that it calls"),

    /* The ranks of a job, merged. */
    DEF("imbalance", "", INFO, PRIMARY, "The share of a step that equal ranks would save"),
    DEF("rank_time", "s", INFO, SECONDARY, "A rank's own part of a step; a sample for each rank"),
    DEF("straggler_rank", "", INFO, SECONDARY, "The rank that is most often the slowest"),
    DEF("straggler_share", "", INFO, SECONDARY, "The share of steps in which it is"),
    DEF("straggler_excess_time", "s", INFO, SECONDARY, "What it takes beyond the others' mean"),
    DEF("straggler_persists", "", INFO, SECONDARY, "1 if that is in most steps, and not by chance"),
    DEF("scaling_efficiency", "", INFO, PRIMARY, "Throughput per rank, over the smallest job's"),

    /* A monitor's summary. Its series are named after the resources. */
    DEF("peak_memory_bytes", "B", LOWER, PRIMARY,
        "Peak resident memory, shared pages counted once"),
    DEF("mean_memory_bytes", "B", INFO, SECONDARY, "Mean of the sampled memory"),
    DEF("memory_growth_bytes", "B", INFO, SECONDARY, "The last sample's memory less the first's"),
    DEF("peak_processes", "", INFO, SECONDARY, "Most processes at once"),
    DEF("peak_threads", "", INFO, SECONDARY, "Most threads at once"),
    DEF("read_bytes", "B", INFO, SECONDARY, "Fetched from storage"),
    DEF("write_bytes", "B", INFO, SECONDARY, "Written for storage"),
    DEF("page_faults", "", INFO, SECONDARY, "Page faults, minor and major"),
    DEF("major_faults", "", INFO, SECONDARY, "Page faults that needed storage"),
    DEF("cpu_wait_time", "s", INFO, SECONDARY, "Time for which threads could run and had no CPU"),
    DEF("throttled_time", "s", INFO, SECONDARY, "Time for which the cgroup's quota withheld a CPU"),
    DEF("peak_gpu_memory_bytes", "B", LOWER, SECONDARY, "Most GPU memory seen, device-wide"),
    DEF("peak_gpu_process_memory_bytes", "B", LOWER, SECONDARY, "Most seen with the processes"),
    DEF("gpu_energy", "J", INFO, SECONDARY, "Energy drawn by the GPUs, device-wide"),
    DEF("leak_bytes_per_second", "B/s", INFO, SECONDARY, "The steady growth of memory at the end"),
    DEF("memory_left_time", "s", INFO, SECONDARY, "An estimate of when that would use it up"),

    /* Memory analysis. Values near zero have no direction: a gate would fire on noise. */
    DEF("peak_usage_bytes", "B", LOWER, PRIMARY, "The most memory added to what was in use before"),
    DEF("retained_bytes", "B", INFO, PRIMARY, "What the first call left allocated"),
    DEF("later_peak_usage_bytes", "B", LOWER, SECONDARY, "The highest peak after the first call"),
    DEF("later_retained_bytes", "B", INFO, SECONDARY, "What the last call left allocated"),
    DEF("growth_bytes", "B", INFO, PRIMARY, "What each further call leaves allocated"),
    DEF("garbage_bytes", "B", INFO, SECONDARY, "What only the garbage collector released"),
    DEF("baseline_bytes", "B", INFO, SECONDARY, "In use before the first call"),
    DEF("predicted_usage_bytes", "B", INFO, SECONDARY, "The peak as estimated from smaller sizes"),
    DEF("budget_bytes", "B", INFO, SECONDARY, "The most memory that could be added"),

    /* Quantization. */
    DEF("speedup", "", HIGHER, PRIMARY, "fp32's time over this scheme's, measured in turns"),
    DEF("relative_error", "", LOWER, PRIMARY, "RMS error of the outputs over their RMS"),
    DEF("worst_relative_error", "", LOWER, SECONDARY, "The highest of any layer"),
    DEF("weight_bytes", "B", LOWER, SECONDARY, "Codes, scales and zero points"),
    DEF("bandwidth_share", "", INFO, SECONDARY, "The time that only reading them takes, over time"),
    DEF("on_pareto_front", "", INFO, SECONDARY, "1 unless another is as fast and more accurate"),
    DEF("projected_time", "s", INFO, SECONDARY, "The baseline that was given, over the speed-up"),
    DEF("projected_throughput", "items/s", INFO, SECONDARY, "The operations given, over that"),
    DEF("kl_divergence", "", LOWER, PRIMARY, "From the original's predictions, in nats"),
    DEF("top1_agreement", "", HIGHER, SECONDARY, "The share of top predictions that are the same"),
    DEF("perplexity", "", LOWER, SECONDARY, "Of the inputs' targets"),
    DEF("perplexity_ratio", "", LOWER, SECONDARY, "That over the original's"),
    DEF("cosine_similarity", "", HIGHER, PRIMARY, "To the original's embeddings"),

    /* Generation. */
    DEF("time_to_first_token", "s", LOWER, PRIMARY, "From the request to its first token"),
    DEF("tokens_per_second", "items/s", HIGHER, PRIMARY, "After the first token"),
    DEF("token_time_p50", "s", LOWER, SECONDARY, "The median time from one token to the next"),
    DEF("token_time_p90", "s", LOWER, SECONDARY, "Nine tokens in ten take at most this"),
    DEF("token_time_p99", "s", LOWER, SECONDARY, "99 tokens in 100 take at most this"),
    DEF("tokens", "", INFO, SECONDARY, "Of one request, on average"),

    /* Checkpointing. */
    DEF("peak_activation_bytes", "B", LOWER, PRIMARY, "Outputs, tapes and gradients held at once"),
    DEF("memory_saved_bytes", "B", HIGHER, SECONDARY, "The store-all peak less that peak"),
    DEF("recompute_time", "s", LOWER, SECONDARY, "The part of time spent repeating layers"),
    DEF("time_overhead_percent", "%", LOWER, PRIMARY, "The repeats' time over the other passes'"),
    DEF("compute_overhead_percent", "%", LOWER, SECONDARY, "Repeats over forward passes"),
    DEF("avg_recomputations", "", LOWER, SECONDARY, "Repeats over backward passes"),
    DEF("forward_passes", "", INFO, SECONDARY, "Passes through a layer, without the repeats"),
    DEF("backward_passes", "", INFO, SECONDARY, "Backward passes through a layer"),
    DEF("recompute_count", "", INFO, SECONDARY, "Repeated forward passes through a layer"),
    DEF("additional_compute_time", "s", INFO, SECONDARY, "The time of all the repeats"),
    DEF("active_checkpoints", "", INFO, SECONDARY, "Outputs being kept to recompute from"),

    /* The machine. */
    DEF("peak_flops", "FLOP/s", HIGHER, SECONDARY, "float32 multiply-adds, on all threads"),
    DEF("peak_flops_one_thread", "FLOP/s", HIGHER, SECONDARY, "The same on one thread"),
    DEF("memory_bandwidth", "B/s", HIGHER, SECONDARY, "Reading past the caches, on all threads"),
    DEF("memory_bandwidth_one_thread", "B/s", HIGHER, SECONDARY, "The same on one thread"),
    DEF("ridge_point", "FLOP/B", INFO, SECONDARY,
        "Code that does less for each byte waits for memory"),
    DEF("l1_cache_bytes", "B", INFO, SECONDARY, "For data"),
    DEF("l2_cache_bytes", "B", INFO, SECONDARY, ""),
    DEF("l3_cache_bytes", "B", INFO, SECONDARY, "Shared with other cores"),
    DEF("cache_line_bytes", "B", INFO, SECONDARY, ""),
    DEF("clock_resolution", "s", INFO, SECONDARY, "The smallest step between two readings"),
    DEF("clock_read_time", "s", INFO, SECONDARY, "The cost of one reading"),
    DEF("jitter", "%", INFO, SECONDARY, "Spread of equal 1 ms tasks: 10th to 90th percentile"),
    DEF("cpu_wait", "%", INFO, SECONDARY, "Time that one busy thread spent waiting for a CPU"),
    DEF("steal", "%", INFO, SECONDARY, "Busy time that the hypervisor gave to other guests"),
    DEF("load_per_cpu", "", INFO, SECONDARY, "The last minute's load average, over the CPUs"),
    DEF("throttled_periods", "%", INFO, SECONDARY,
        "Periods in which the cgroup ran out of quota, ever"),
    DEF("gpu_peak_flops", "FLOP/s", INFO, SECONDARY, "Derived from cores and top clock; float32"),
    DEF("gpu_memory_bandwidth", "B/s", INFO, SECONDARY, "Derived from the bus and its top clock"),
    DEF("gpu_memory_used_bytes", "B", INFO, SECONDARY, "By all processes"),
    DEF("gpu_busy", "%", INFO, SECONDARY, "Time in which a kernel of any process ran"),
    DEF("gpu_power_limit", "W", INFO, SECONDARY, ""),
};

static const tare_metric_def resources[TARE_RESOURCE_COUNT] = {
    [TARE_RESOURCE_CPU] =
        DEF("cpu_percent", "%", INFO, SECONDARY, "CPU time over wall time; 100 is one core"),
    [TARE_RESOURCE_MEMORY] = DEF("memory_bytes", "B", INFO, SECONDARY,
                                 "Resident memory, with shared pages counted once"),
    [TARE_RESOURCE_RSS] =
        DEF("rss_bytes", "B", INFO, SECONDARY, "Resident memory of the largest process"),
    [TARE_RESOURCE_PROCESSES] = DEF("processes", "", INFO, SECONDARY, "Running processes"),
    [TARE_RESOURCE_THREADS] = DEF("threads", "", INFO, SECONDARY, "Threads of all processes"),
    [TARE_RESOURCE_READ] = DEF("read_bytes_per_second", "B/s", INFO, SECONDARY,
                               "Fetched from storage, not from the cache"),
    [TARE_RESOURCE_WRITE] =
        DEF("write_bytes_per_second", "B/s", INFO, SECONDARY, "Written for storage"),
    [TARE_RESOURCE_FAULTS] =
        DEF("page_faults_per_second", "/s", INFO, SECONDARY, "Page faults, minor and major"),
    [TARE_RESOURCE_MAJOR_FAULTS] =
        DEF("major_faults_per_second", "/s", INFO, SECONDARY, "Page faults that needed storage"),
    [TARE_RESOURCE_MEMORY_LIMIT] =
        DEF("memory_limit_bytes", "B", INFO, SECONDARY, "The cgroup's limit, or else all memory"),
    [TARE_RESOURCE_MEMORY_AVAILABLE] =
        DEF("memory_available_bytes", "B", INFO, SECONDARY, "What is left under the limit"),
    [TARE_RESOURCE_CPU_LIMIT] =
        DEF("cpu_limit_percent", "%", INFO, SECONDARY, "The cgroup's CPU quota; 100 is one core"),
    [TARE_RESOURCE_CPU_THROTTLED] =
        DEF("cpu_throttled_percent", "%", INFO, SECONDARY, "Periods in which the quota ran out"),
    [TARE_RESOURCE_GPU_MEMORY] =
        DEF("gpu_memory_bytes", "B", INFO, SECONDARY, "GPU memory in use, device-wide"),
    [TARE_RESOURCE_GPU_PROCESS_MEMORY] =
        DEF("gpu_process_memory_bytes", "B", INFO, SECONDARY, "GPU memory of the processes"),
    [TARE_RESOURCE_GPU_MEMORY_TOTAL] =
        DEF("gpu_memory_total_bytes", "B", INFO, SECONDARY, "All memory of the GPUs"),
    [TARE_RESOURCE_GPU_UTILIZATION] =
        DEF("gpu_utilization", "%", INFO, SECONDARY, "Time in which any kernel ran, device-wide"),
    [TARE_RESOURCE_GPU_CLOCK] =
        DEF("gpu_clock", "Hz", INFO, SECONDARY, "Clock of the GPUs' multiprocessors"),
    [TARE_RESOURCE_GPU_POWER] =
        DEF("gpu_power", "W", INFO, SECONDARY, "Power drawn by the GPUs, device-wide"),
    [TARE_RESOURCE_GPU_TEMPERATURE] =
        DEF("gpu_temperature", "°C", INFO, SECONDARY, "Temperature of the hottest GPU"),
    [TARE_RESOURCE_GPU_THROTTLED] =
        DEF("gpu_throttled_percent", "%", INFO, SECONDARY, "GPUs slowed by heat or power"),
};

const tare_metric_def *tare_resource_def(tare_resource resource)
{
    return (size_t)resource < TARE_COUNT_OF(resources) ? &resources[resource] : NULL;
}

static const tare_metric_def *find(const tare_metric_def *defs, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, defs[i].name) == 0)
            return &defs[i];
    }
    return NULL;
}

const char *tare_unit_in(const tare_run *run, const char *metric)
{
    const tare_metric_def *def = tare_run_metric_def(run, metric);

    return def ? def->unit : "";
}

tare_status tare_define_builtin_metric(tare_run *run, const char *name)
{
    const tare_metric_def *def = find(builtins, TARE_COUNT_OF(builtins), name);

    def = def ? def : find(resources, TARE_COUNT_OF(resources), name);
    return def && !tare_run_metric_def(run, name) ? tare_run_define_metric(run, def) : TARE_OK;
}

tare_status tare_record_interval(tare_run *run, tare_point *point, const char *name,
                                 tare_interval interval, size_t n, const char *why_not)
{
    tare_metric metric = TARE_METRIC_INIT;
    if (!isfinite(interval.estimate))
        return why_not ? tare_map_set(tare_point_unavailable(point), name, why_not) : TARE_OK;

    metric.name = name;
    metric.value = interval.estimate;
    metric.lower = interval.lower;
    metric.upper = interval.upper;
    metric.confidence = interval.confidence;
    metric.n = n;
    TARE_TRY(tare_define_builtin_metric(run, name));
    return tare_point_set_metric(point, &metric);
}

tare_status tare_record_value(tare_run *run, tare_point *point, const char *name, double value,
                              const char *why_not)
{
    return tare_record_interval(run, point, name, (tare_interval){value, NAN, NAN, NAN}, 0,
                                why_not);
}

tare_status tare_record_rate(tare_run *run, tare_point *point, const char *name, double amount)
{
    const tare_metric *time = tare_point_metric(point, "time");
    if (!time || !(amount > 0))
        return TARE_OK;

    /* An interval that reaches zero time has no upper rate. */
    tare_interval rate = {amount / time->value, amount / time->upper,
                          time->lower > 0 ? amount / time->lower : NAN, time->confidence};
    return tare_record_interval(run, point, name, rate, time->n, NULL);
}
