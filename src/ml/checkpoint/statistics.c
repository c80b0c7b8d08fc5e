#include <tare/checkpoint_statistics.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/model/builtins.h"

/* The compiler's atomics work on plain fields, which keeps the struct a value that C++ can hold. */
static uint64_t load_count(const uint64_t *count)
{
    return __atomic_load_n(count, __ATOMIC_RELAXED);
}

static double load_time(const double *time)
{
    double value;

    __atomic_load(time, &value, __ATOMIC_RELAXED);
    return value;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static void add_time(double *time, double more)
{
    double seen = load_time(time), sum;

    do
        sum = seen + more;
    while (!__atomic_compare_exchange(time, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static tare_checkpoint_statistics snapshot(const tare_checkpoint_statistics *live)
{
    if (!live)
        return (tare_checkpoint_statistics)TARE_CHECKPOINT_STATISTICS_INIT;
    return (tare_checkpoint_statistics){.size = sizeof *live,
                                        .forward_passes = load_count(&live->forward_passes),
                                        .backward_passes = load_count(&live->backward_passes),
                                        .recompute_count = load_count(&live->recompute_count),
                                        .memory_saved_bytes = load_count(&live->memory_saved_bytes),
                                        .additional_compute_time_us =
                                            load_time(&live->additional_compute_time_us),
                                        .active_checkpoints = load_count(&live->active_checkpoints),
                                        .compute_time_us = load_time(&live->compute_time_us),
                                        .peak_bytes = load_count(&live->peak_bytes)};
}

tare_status tare_checkpoint_statistics_copy(tare_checkpoint_statistics *out,
                                            const tare_checkpoint_statistics *statistics)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(statistics);

    tare_checkpoint_statistics now = snapshot(statistics);
    return tare_options_fill(out, &now);
}

tare_status tare_checkpoint_record_passes(tare_checkpoint_statistics *statistics, tare_pass pass,
                                          uint64_t count, double seconds)
{
    TARE_REQUIRE(statistics);
    uint64_t *counts[] = {&statistics->forward_passes, &statistics->backward_passes,
                          &statistics->recompute_count};
    if ((size_t)pass >= TARE_COUNT_OF(counts))
        return tare_fail(TARE_ERR_ARGUMENT, "%d is not a tare_pass", (int)pass);
    if (seconds < 0 || isinf(seconds))
        return tare_fail(TARE_ERR_ARGUMENT, "a pass cannot take %g seconds", seconds);

    __atomic_fetch_add(counts[pass], count, __ATOMIC_RELAXED);
    add_time(pass == TARE_PASS_RECOMPUTE ? &statistics->additional_compute_time_us
                                         : &statistics->compute_time_us,
             1e6 * seconds);
    return TARE_OK;
}

tare_status tare_checkpoint_record_memory(tare_checkpoint_statistics *statistics,
                                          uint64_t store_all_bytes, uint64_t peak_bytes)
{
    uint64_t saved_bytes = store_all_bytes > peak_bytes ? store_all_bytes - peak_bytes : 0;
    TARE_REQUIRE(statistics);

    __atomic_store_n(&statistics->memory_saved_bytes, saved_bytes, __ATOMIC_RELAXED);
    __atomic_store_n(&statistics->peak_bytes, peak_bytes, __ATOMIC_RELAXED);
    return TARE_OK;
}

tare_status tare_checkpoint_record_kept(tare_checkpoint_statistics *statistics, int64_t change)
{
    TARE_REQUIRE(statistics);

    uint64_t seen = load_count(&statistics->active_checkpoints);
    do {
        if (change < 0 && seen < -(uint64_t)change)
            return tare_fail(TARE_ERR_ARGUMENT, "more checkpoints were released than were kept");
    } while (!__atomic_compare_exchange_n(&statistics->active_checkpoints, &seen, seen + change,
                                          true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return TARE_OK;
}

double tare_checkpoint_avg_recomputations(const tare_checkpoint_statistics *statistics)
{
    tare_checkpoint_statistics now = snapshot(statistics);

    return now.backward_passes ? (double)now.recompute_count / (double)now.backward_passes : 0;
}

double tare_checkpoint_compute_overhead_percent(const tare_checkpoint_statistics *statistics)
{
    tare_checkpoint_statistics now = snapshot(statistics);

    return now.forward_passes ? 100 * (double)now.recompute_count / (double)now.forward_passes : 0;
}

double tare_checkpoint_time_overhead_percent(const tare_checkpoint_statistics *statistics)
{
    tare_checkpoint_statistics now = snapshot(statistics);

    return now.compute_time_us > 0 ? 100 * now.additional_compute_time_us / now.compute_time_us
                                   : NAN;
}

double tare_checkpoint_memory_saved_mb(const tare_checkpoint_statistics *statistics)
{
    return (double)snapshot(statistics).memory_saved_bytes / 0x1p20;
}

tare_status tare_run_add_checkpoint_statistics(tare_run *run, const char *name,
                                               const tare_checkpoint_statistics *statistics)
{
    TARE_REQUIRE(run);
    TARE_REQUIRE(statistics);

    tare_checkpoint_statistics now = snapshot(statistics);
    double has_memory = now.peak_bytes || now.memory_saved_bytes ? 1 : NAN;
    const struct {
        const char *name;
        double value;
    } metrics[] = {
        {"peak_activation_bytes", has_memory * (double)now.peak_bytes},
        {"memory_saved_bytes", has_memory * (double)now.memory_saved_bytes},
        {"time_overhead_percent", tare_checkpoint_time_overhead_percent(&now)},
        {"compute_overhead_percent", tare_checkpoint_compute_overhead_percent(&now)},
        {"avg_recomputations", tare_checkpoint_avg_recomputations(&now)},
        {"forward_passes", (double)now.forward_passes},
        {"backward_passes", (double)now.backward_passes},
        {"recompute_count", (double)now.recompute_count},
        {"additional_compute_time", now.additional_compute_time_us / 1e6},
        {"active_checkpoints", (double)now.active_checkpoints},
    };
    tare_point *point;

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_run_add_point(&point, run, name, "checkpoint"));
    for (size_t i = 0; i < TARE_COUNT_OF(metrics); i++)
        TARE_TRY(tare_record_value(run, point, metrics[i].name, metrics[i].value, "not recorded"));
    return TARE_OK;
}
