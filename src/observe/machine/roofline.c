#include "observe/machine/roofline.h"

#include <stdlib.h>

#include "core/model/point.h"
#include "observe/machine/kernels.h"
#include "observe/machine/load_generator.h"
#include "platform/system/cgroup.h"

static const double times_the_cache = 8; /* so that what stays cached adds little */
static const double least_bytes = 0x1p28, fair_cpu_share = 0.9;

typedef struct roofline {
    tare_run *run;
    tare_point *point;
    tare_machine_probe *probe;
    double seconds_each, least_cpu_share;
} roofline;

static tare_status record_rates(roofline *self, const char *name, const tare_rates *rates)
{
    tare_metric metric = TARE_METRIC_INIT;

    metric.name = name;
    metric.value = rates->best;
    metric.samples = rates->windows.values;
    metric.n = metric.sample_count = rates->windows.count;
    self->least_cpu_share = fmin(self->least_cpu_share, rates->cpu_share);
    TARE_TRY(tare_define_builtin_metric(self->run, name));
    return tare_point_set_metric(self->point, &metric);
}

static tare_status measure(roofline *self, const char *name, size_t threads, double bytes)
{
    tare_task task = {name, threads, (size_t)bytes / threads, self->seconds_each};
    tare_rates rates;

    tare_status status = tare_measure_rates(&rates, self->probe, &task);
    if (status == TARE_OK)
        status = record_rates(self, name, &rates);
    else if (status == TARE_ERR_MEMORY || status == TARE_ERR_SYSTEM)
        status = tare_record_value(self->run, self->point, name, NAN, tare_last_error());
    free(rates.windows.values);
    return status;
}

static tare_status measure_bandwidth(roofline *self, const char *name, size_t threads,
                                     double cache_bytes)
{
    tare_memory_room room = tare_own_memory_room();
    double wanted = fmax(least_bytes, times_the_cache * cache_bytes);
    double bytes = fmin(wanted, room.free_bytes / 2);

    if (bytes >= fmax(least_bytes / 8, 2 * cache_bytes))
        return measure(self, name, threads, bytes);
    return tare_record_value(self->run, self->point, name, NAN,
                             "too little memory is free to read past the caches");
}

static tare_status add_doubts(const roofline *self)
{
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__)
    TARE_TRY(tare_point_warn(self->point, "this build of tare is for debugging, so the rates are "
                                          "far too low. Build it with CMAKE_BUILD_TYPE=Release"));
#endif
    if (self->least_cpu_share >= fair_cpu_share)
        return TARE_OK;
    return tare_point_warn(
        self->point,
        "the measuring threads had their CPUs for as little as %.0f%% of the "
        "time, so the rates may be too low. Measure again when the machine is idle",
        100 * self->least_cpu_share);
}

tare_status tare_measure_roofline(tare_run *run, tare_point *point, tare_machine_probe *probe,
                                  double seconds, bool one_thread_too)
{
    const tare_processor *processor = &probe->processor;
    roofline self = {run, point, probe, seconds / (one_thread_too ? 4 : 2), 1};
    tare_map *conditions = tare_point_conditions(point);

    TARE_TRY(tare_map_set(conditions, "kernels", tare_kernels_at(0)->name));
    TARE_TRY(tare_map_set_number(conditions, "threads", (double)processor->threads));
    TARE_TRY(measure(&self, "peak_flops", processor->threads, 0));
    if (one_thread_too)
        TARE_TRY(measure(&self, "peak_flops_one_thread", 1, 0));
    TARE_TRY(measure_bandwidth(&self, "memory_bandwidth", processor->threads,
                               processor->all_last_caches_bytes));
    if (one_thread_too)
        TARE_TRY(measure_bandwidth(&self, "memory_bandwidth_one_thread", 1,
                                   processor->last_cache_bytes));
    TARE_TRY(tare_record_value(run, point, "ridge_point",
                               tare_point_value(point, "peak_flops") /
                                   tare_point_value(point, "memory_bandwidth"),
                               "it needs both peak_flops and memory_bandwidth"));
    return add_doubts(&self);
}
