/* Advice for one device, without measuring the whole machine. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "observe/machine/advice.h"
#include "observe/machine/roofline.h"

static const double probe_s = 0.16;

static tare_status advise_cpu_from(tare_advice *out, const tare_run *machine)
{
    tare_processor processor;

    for (size_t i = 0; i < tare_run_point_count(machine); i++) {
        const tare_point *point = tare_run_point_at(machine, i);
        const tare_metric *ridge = tare_point_metric(point, "ridge_point");
        if (!ridge && !tare_map_get(tare_point_unavailable(point), "ridge_point"))
            continue;
        tare_read_processor(&processor, "");
        tare_advise_cpu(out, &processor, ridge && ridge->value > 0 ? ridge->value : NAN);
        tare_format(out->device, sizeof out->device, "cpu");
        return TARE_OK;
    }
    return tare_fail(TARE_ERR_ARGUMENT, "the Run has no ridge_point: make it with 'tare machine'");
}

static tare_status probe_briefly(tare_run *run)
{
    tare_machine_probe probe;
    tare_point *point;

    TARE_TRY(tare_probe_begin(&probe, NULL));
    TARE_TRY(tare_probe_add_point(&point, run, "cpu"));
    return tare_measure_roofline(run, point, &probe, probe_s, false);
}

static tare_status advise_cpu(tare_advice *out, const tare_run *machine)
{
    tare_run *run;

    if (machine)
        return advise_cpu_from(out, machine);
    TARE_TRY(tare_run_new(&run));
    tare_status status = probe_briefly(run);
    if (status == TARE_OK)
        status = advise_cpu_from(out, run);
    tare_run_free(run);
    return status;
}

static tare_status advise_gpu(tare_advice *out, size_t index)
{
    tare_gpus *gpus;

    TARE_TRY(tare_gpus_open(&gpus, NULL));
    size_t count = tare_gpus_count(gpus);
    if (index < count)
        tare_advise_gpu(out, gpus, index);
    tare_gpus_close(gpus);
    if (index >= count)
        return tare_fail(TARE_ERR_UNAVAILABLE, "there is no cuda:%zu: the last is cuda:%zu", index,
                         count - 1);
    tare_format(out->device, sizeof out->device, "cuda:%zu", index);
    return TARE_OK;
}

static bool is_number(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static tare_status advise(tare_advice *out, const char *device, const tare_run *machine)
{
    if (!device)
        return advise_gpu(out, 0) == TARE_OK ? TARE_OK : advise_cpu(out, machine);
    if (strcmp(device, "cpu") == 0)
        return advise_cpu(out, machine);
    if (strcmp(device, "cuda") == 0)
        return advise_gpu(out, 0);
    if (strncmp(device, "cuda:", 5) == 0 && is_number(device + 5))
        return advise_gpu(out, strtoul(device + 5, NULL, 10));
    if (strcmp(device, "tpu") != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "'%.60s' is not a device: use cpu, cuda, cuda:N or tpu",
                         device);
    tare_advise_tpu(out);
    tare_format(out->device, sizeof out->device, "tpu");
    return TARE_OK;
}

tare_status tare_advise(tare_advice *out, const char *device, const tare_run *machine)
{
    tare_advice found = TARE_ADVICE_INIT;

    TARE_REQUIRE(out);
    TARE_TRY(advise(&found, device, machine));
    return tare_options_fill(out, &found);
}
