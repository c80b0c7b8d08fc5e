/* A pipeline's pass as a Point. */
#include <stdlib.h>

#include "core/model/builtins.h"
#include "core/model/point.h"
#include "core/stats/sample.h"
#include "core/stats/warmup.h"
#include "measure/runner/subject.h"
#include "measure/timer/steady_state.h"

static tare_status set_times(tare_point *point, const char *name, const double *times_s,
                             const tare_steady_state *steady)
{
    tare_interval mean;
    TARE_TRY(tare_point_set_samples(point, name, times_s, steady->batches));

    tare_metric metric = *tare_point_metric(point, name);
    TARE_TRY(tare_periodic_mean_interval(&mean, times_s, steady->batches, steady->period, 0.95));
    metric.lower = mean.lower;
    metric.upper = mean.upper;
    return tare_point_set_metric(point, &metric);
}

static tare_status set_process_time(tare_point *point, const tare_batches *batches,
                                    const tare_steady_state *steady)
{
    size_t count = steady->batches, first = batches->count - count;
    double *process_s = malloc(count * sizeof *process_s);
    if (!process_s)
        return tare_fail_memory();

    for (size_t i = 0; i < count; i++)
        process_s[i] = batches->batch_s[first + i] - batches->fetch_s[first + i] -
                       (batches->wait_s ? batches->wait_s[first + i] : 0);
    tare_status status = set_times(point, "process_time", process_s, steady);
    free(process_s);
    return status;
}

static tare_status set_steady_metrics(tare_point *point, const tare_batches *batches,
                                      const tare_steady_state *steady)
{
    size_t count = steady->batches, first = batches->count - count;
    tare_metric rate = TARE_METRIC_INIT;

    TARE_TRY(steady->backlog_s > 0 ? tare_point_set_value(point, "time", steady->batch_s.estimate)
                                   : set_times(point, "time", batches->batch_s + first, steady));
    rate.name = "items_per_second";
    rate.value = steady->elements_per_second.estimate;
    rate.lower = steady->elements_per_second.lower;
    rate.upper = steady->elements_per_second.upper;
    rate.confidence = steady->elements_per_second.confidence;
    rate.n = count;
    if (isnan(rate.value))
        TARE_TRY(
            tare_map_set(tare_point_unavailable(point), rate.name, "no elements were counted"));
    else
        TARE_TRY(tare_point_set_metric(point, &rate));
    if (batches->fetch_s) {
        TARE_TRY(set_times(point, "fetch_time", batches->fetch_s + first, steady));
        TARE_TRY(set_process_time(point, batches, steady));
    }
    if (batches->wait_s)
        TARE_TRY(set_times(point, "wait_time", batches->wait_s + first, steady));
    if (first > 0)
        TARE_TRY(
            tare_point_set_metric(point, &(tare_metric){.size = sizeof(tare_metric),
                                                        .name = "warmup_time",
                                                        .value = tare_mean(batches->batch_s, first),
                                                        .lower = NAN,
                                                        .upper = NAN,
                                                        .confidence = NAN,
                                                        .stddev = NAN,
                                                        .samples = batches->batch_s,
                                                        .sample_count = first}));
    TARE_TRY(tare_point_set_value(point, "time_p50", steady->p50_s));
    TARE_TRY(tare_point_set_value(point, "time_p90", steady->p90_s));
    TARE_TRY(tare_point_set_value(point, "time_p99", steady->p99_s));
    return tare_point_set_value(point, "stalls", (double)steady->stalls);
}

/* It stands for all other advice, since compiling also looks like loading, and like stalls. */
static tare_status warn_of_recompiling(tare_point *point, const tare_batches *batches,
                                       const tare_steady_state *steady)
{
    tare_recompiles found = tare_find_recompiles(batches, steady);

    return tare_point_warn(
        point,
        "It recompiles %s (%zu of %zu), which takes %.0f%% of the time. Each new shape, "
        "dtype or static argument compiles again: pad the batches to a few sizes, and "
        "call jit outside the loop.",
        found.batches == steady->batches ? "on every batch" : "on some batches", found.batches,
        steady->batches, 100 * fmin(1, found.share));
}

static tare_status add_warnings(tare_point *point, const tare_steady_state *steady)
{
    double stall_share = steady->stall_s / (steady->batch_s.estimate * (double)steady->batches);

    if (steady->bottleneck == TARE_BOTTLENECK_LOADER)
        TARE_TRY(tare_point_warn(point,
                                 "The loader is the bottleneck: %.0f%% of the time goes to waiting "
                                 "for data. Add workers, or make each sample cheaper to load.",
                                 100 * steady->fetch_share));
    else if (steady->fetch_share > 0.1)
        TARE_TRY(tare_point_warn(point,
                                 "%.0f%% of the time goes to waiting for data. More workers in the "
                                 "loader would win that back.",
                                 100 * steady->fetch_share));
    if (steady->prefetched_batches > 0)
        TARE_TRY(tare_point_warn(point,
                                 "%zu early batches came from a full queue and looked fast. They "
                                 "are left out of the steady state.",
                                 steady->prefetched_batches));
    if (stall_share > 0.05)
        TARE_TRY(tare_point_warn(point,
                                 "%zu of %zu batches stalled, which took %.0f%% of the time. Look "
                                 "for periodic work such as shuffling, saving or recompiling.",
                                 steady->stalls, steady->batches, 100 * stall_share));
    if (steady->backlog_s > 0)
        return tare_point_add_warning(
            point, "The loop only queued its work, and much was left at the end. The mean and the "
                   "throughput include that wait; the other times are the host's alone.");
    if (!steady->settled)
        return tare_point_add_warning(point, "The times were still changing at the end, so this is "
                                             "not a steady state. Run more batches.");
    return TARE_OK;
}

static tare_status warn_of_counting(tare_point *point, const tare_batches *batches)
{
    if (!(batches->counting_s > 0.05 * batches->wall_s && batches->counting_s > 1e-3))
        return TARE_OK;
    return tare_point_warn(point,
                           "Counting took %.0f%% of the time. That is in no batch, yet workers and "
                           "devices ran on, so the throughput may be too high. Count more cheaply.",
                           100 * batches->counting_s / batches->wall_s);
}

static tare_status describe(tare_point *point, const tare_batches *batches,
                            const tare_steady_state *steady)
{
    if (steady->batches > 0) {
        TARE_TRY(set_steady_metrics(point, batches, steady));
        TARE_TRY(steady->bottleneck == TARE_BOTTLENECK_COMPILER
                     ? warn_of_recompiling(point, batches, steady)
                     : add_warnings(point, steady));
        TARE_TRY(warn_of_counting(point, batches));
    } else {
        TARE_TRY(tare_map_set(tare_point_unavailable(point), "time", "no batch was timed"));
        TARE_TRY(
            tare_map_set(tare_point_unavailable(point), "items_per_second", "no batch was timed"));
    }
    if (!isnan(batches->first_batch_s))
        TARE_TRY(tare_point_set_value(point, "first_batch_time", batches->first_batch_s));
    TARE_TRY(tare_point_set_value(point, "warmup_batches", (double)steady->warmup_batches));
    return isnan(batches->wall_s) ? TARE_OK
                                  : tare_point_set_value(point, "wall_time", batches->wall_s);
}

tare_status tare_run_add_batches(tare_run *run, const char *name, const tare_batches *batches)
{
    tare_steady_state steady = TARE_STEADY_STATE_INIT;
    tare_batches accepted;
    tare_point *point;
    TARE_REQUIRE(run);
    TARE_TRY(tare_find_steady_state(&steady, batches));
    TARE_TRY(tare_batches_accept(&accepted, batches));

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_run_add_point(&point, run, name, "pipeline"));
    TARE_TRY(describe(point, &accepted, &steady));

    const tare_metric *metric;
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        TARE_TRY(tare_define_builtin_metric(run, metric->name));
    return TARE_OK;
}
