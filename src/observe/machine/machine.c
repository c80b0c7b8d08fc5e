/* The whole machine as a Run. */
#include "core/base/number.h"
#include "core/model/kind.h"
#include "core/model/point.h"
#include "observe/machine/advice.h"
#include "observe/machine/noise.h"
#include "observe/machine/roofline.h"
#include "platform/system/cgroup.h"

static const double noise_share = 0.2, most_gpu_load = 0.05;

typedef struct key {
    char text[64];
} key;

static key key_of(const char *device, const char *fact)
{
    key joined;

    tare_format(joined.text, sizeof joined.text, "%s/%s", device, fact);
    return joined;
}

static tare_status record_advice(tare_run *run, const char *device, const tare_advice *advice)
{
    tare_map *map = tare_run_metadata(run);

    TARE_TRY(tare_map_set(map, key_of(device, "precision").text, advice->precision));
    TARE_TRY(tare_map_set(map, key_of(device, "precision_basis").text, advice->precision_basis));
    TARE_TRY(tare_map_set_number(map, key_of(device, "tile_size").text, (double)advice->tile_size));
    TARE_TRY(tare_map_set(map, key_of(device, "tile_size_basis").text, advice->tile_size_basis));
    if (!isnan(advice->critical_batch_size))
        TARE_TRY(tare_map_set_number(map, key_of(device, "critical_batch_size").text,
                                     advice->critical_batch_size));
    return tare_map_set(map, key_of(device, "critical_batch_size_basis").text,
                        advice->critical_batch_size_basis);
}

static tare_status record_sizes(tare_run *run, tare_point *point, const tare_processor *processor)
{
    static const char *const caches[TARE_CACHE_LEVELS] = {"l1_cache_bytes", "l2_cache_bytes",
                                                          "l3_cache_bytes"};
    const char *unlisted = "/sys does not list it";

    for (size_t i = 0; i < TARE_CACHE_LEVELS; i++)
        TARE_TRY(tare_record_value(run, point, caches[i], processor->cache_bytes[i], unlisted));
    TARE_TRY(
        tare_record_value(run, point, "cache_line_bytes", processor->cache_line_bytes, unlisted));
    return tare_record_value(run, point, "memory_limit_bytes", tare_own_memory_room().limit_bytes,
                             "there is no /proc/meminfo");
}

static tare_status add_cpu(tare_run *run, tare_machine_probe *probe, double seconds)
{
    const tare_processor *processor = &probe->processor;
    tare_advice advice = TARE_ADVICE_INIT;
    tare_point *point;

    if (*processor->instruction_sets)
        TARE_TRY(tare_map_set(tare_run_environment(run), "instruction_sets",
                              processor->instruction_sets));
    TARE_TRY(tare_probe_add_point(&point, run, "cpu"));
    TARE_TRY(tare_measure_roofline(run, point, probe, seconds, true));
    TARE_TRY(record_sizes(run, point, processor));

    tare_advise_cpu(&advice, processor, tare_point_value(point, "ridge_point"));
    return record_advice(run, "cpu", &advice);
}

static tare_status warn_of_gpu(tare_point *point, tare_gpus *gpus, size_t index)
{
    double load, reasons;

    tare_gpus_read(&load, gpus, index, TARE_GPU_LOAD);
    tare_gpus_read(&reasons, gpus, index, TARE_GPU_THROTTLING);
    const char *cause = tare_gpu_throttling_cause(reasons);
    if (load > most_gpu_load)
        TARE_TRY(tare_point_warn(point,
                                 "the GPU is busy %.0f%% of the time already. Stop that work, or "
                                 "choose another with CUDA_VISIBLE_DEVICES",
                                 100 * load));
    if (cause)
        TARE_TRY(tare_point_warn(point,
                                 "the GPU is slowed by %s. For steady times, fix a lower clock "
                                 "rate with 'nvidia-smi --lock-gpu-clocks'",
                                 cause));
    if (tare_gpus_at(gpus, index)->index_is_guessed)
        TARE_TRY(tare_point_warn(point, "the GPUs differ, so CUDA may number them otherwise. Set "
                                        "CUDA_DEVICE_ORDER=PCI_BUS_ID"));
    return TARE_OK;
}

static tare_status describe_gpu(tare_map *conditions, const tare_gpu *gpu)
{
    char capability[32];

    TARE_TRY(tare_map_set(conditions, "device", gpu->name));
    tare_format(capability, sizeof capability, "%d.%d", gpu->compute_major, gpu->compute_minor);
    return gpu->compute_major ? tare_map_set(conditions, "compute_capability", capability)
                              : TARE_OK;
}

static tare_status add_gpu(tare_run *run, tare_gpus *gpus, size_t index)
{
    static const struct {
        const char *name;
        tare_gpu_reading reading;
        double scale;
    } figures[] = {{"gpu_peak_flops", TARE_GPU_PEAK_FLOPS, 1},
                   {"gpu_memory_bandwidth", TARE_GPU_PEAK_BANDWIDTH, 1},
                   {"gpu_memory_total_bytes", TARE_GPU_MEMORY_TOTAL, 1},
                   {"gpu_memory_used_bytes", TARE_GPU_MEMORY_USED, 1},
                   {"gpu_busy", TARE_GPU_LOAD, 100},
                   {"gpu_power_limit", TARE_GPU_POWER_LIMIT, 1}};
    tare_advice advice = TARE_ADVICE_INIT;
    tare_point *point;
    char name[32];

    tare_format(name, sizeof name, "cuda:%zu", index);
    TARE_TRY(tare_probe_add_point(&point, run, name));
    TARE_TRY(describe_gpu(tare_point_conditions(point), tare_gpus_at(gpus, index)));
    TARE_TRY(tare_map_set(tare_run_metadata(run), key_of(name, "uuid").text,
                          tare_gpus_at(gpus, index)->uuid));
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++) {
        double value;
        tare_gpus_read(&value, gpus, index, figures[i].reading);
        TARE_TRY(tare_record_value(run, point, figures[i].name, value * figures[i].scale,
                                   tare_last_error()));
    }
    TARE_TRY(warn_of_gpu(point, gpus, index));
    tare_advise_gpu(&advice, gpus, index);
    return record_advice(run, name, &advice);
}

static tare_status add_gpus(tare_run *run)
{
    tare_gpus *gpus;

    tare_status status = tare_gpus_open(&gpus, NULL);
    if (status == TARE_ERR_UNAVAILABLE)
        return tare_map_set(tare_run_environment(run), "gpu_unavailable", tare_last_error());
    for (size_t i = 0; status == TARE_OK && i < tare_gpus_count(gpus); i++)
        status = add_gpu(run, gpus, i);
    tare_gpus_close(gpus);
    return status;
}

tare_status tare_measure_machine(tare_run *run, const tare_machine_options *options)
{
    tare_machine_probe probe;
    tare_noise noise;

    TARE_REQUIRE(run);
    TARE_TRY(tare_probe_begin(&probe, options));
    TARE_TRY(tare_run_set_kind(run, "machine"));
    TARE_TRY(tare_run_record_environment(run));

    /* Noise comes first, before our own load. But only a busy guest has time stolen from it. */
    double seconds = probe.options.max_time_s;
    tare_cpu_ticks before = tare_read_cpu_ticks("");
    TARE_TRY(tare_measure_noise(&noise, &probe, noise_share * seconds));
    TARE_TRY(add_cpu(run, &probe, (1 - noise_share) * seconds));
    noise.steal = tare_steal_between(before, tare_read_cpu_ticks(""));
    TARE_TRY(add_gpus(run));
    return tare_add_noise_point(run, &noise);
}
