#include "observe/monitor/gpu_sampler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"

typedef enum pooling {
    SUM,
    MEAN,
    HIGHEST
} pooling;

static const struct {
    tare_resource resource;
    tare_gpu_reading reading;
    pooling pooling;
    double factor;
} sources[] = {
    {TARE_RESOURCE_GPU_MEMORY, TARE_GPU_MEMORY_USED, SUM, 1},
    {TARE_RESOURCE_GPU_MEMORY_TOTAL, TARE_GPU_MEMORY_TOTAL, SUM, 1},
    {TARE_RESOURCE_GPU_UTILIZATION, TARE_GPU_LOAD, MEAN, 100},
    {TARE_RESOURCE_GPU_CLOCK, TARE_GPU_CLOCK, MEAN, 1},
    {TARE_RESOURCE_GPU_POWER, TARE_GPU_POWER, SUM, 1},
    {TARE_RESOURCE_GPU_TEMPERATURE, TARE_GPU_TEMPERATURE, HIGHEST, 1},
    {TARE_RESOURCE_GPU_THROTTLED, TARE_GPU_THROTTLING, MEAN, 100},
};

/* NaN if any GPU does not answer: a sum over the others would pass for the whole. */
static double read_pooled(tare_gpu_sampler *sampler, tare_gpu_reading reading, pooling how)
{
    size_t count = tare_gpus_count(sampler->gpus);
    double sum = 0, highest = NAN, value;

    for (size_t i = 0; i < count; i++) {
        if (tare_gpus_read(&value, sampler->gpus, i, reading) != TARE_OK)
            return NAN;
        if (reading == TARE_GPU_THROTTLING && value != 0) {
            sampler->throttling_cause = tare_gpu_throttling_cause(value);
            value = 1;
        }
        sum += value;
        highest = fmax(highest, value);
    }
    return how == SUM ? sum : how == MEAN ? sum / (double)count : highest;
}

/* The tree need not be on every GPU, but it must be found on one. */
static double read_process_memory(tare_gpus *gpus, const tare_tree *tree)
{
    int *pids = calloc(tree->members.count + 1, sizeof *pids);
    double sum = NAN, bytes;
    if (!pids) {
        tare_set_error("out of memory");
        return NAN;
    }

    for (size_t i = 0; i < tree->members.count; i++)
        pids[i] = ((const tare_member *)tree->members.items[i])->process.pid;
    for (size_t i = 0; i < tare_gpus_count(gpus); i++) {
        if (tare_gpus_read_processes(&bytes, gpus, i, pids, tree->members.count) == TARE_OK)
            sum = isnan(sum) ? bytes : sum + bytes;
    }
    free(pids);
    return sum;
}

static void keep_last_error(char *reason, size_t size)
{
    tare_format(reason, size, "%s", tare_last_error());
}

static void set(tare_sample *sample, tare_gpu_sampler *sampler, tare_resource resource,
                double value)
{
    char *reason = sampler->reasons[resource - TARE_RESOURCE_GPU_MEMORY];

    if (isnan(value) && sampler->gpus)
        keep_last_error(reason, sizeof *sampler->reasons);
    tare_sample_set(sample, resource, value, reason);
}

/* As the process was started. NULL if that cannot be read. */
static const char *visible_to(tare_buffer *environment, int pid)
{
    static const char key[] = "CUDA_VISIBLE_DEVICES=";
    char path[64];

    tare_format(path, sizeof path, "/proc/%d/environ", pid);
    if (tare_file_read(environment, path, 64 << 20) != TARE_OK)
        return NULL;
    for (size_t at = 0; at < environment->length; at += strlen(environment->text + at) + 1) {
        if (strncmp(environment->text + at, key, strlen(key)) == 0)
            return environment->text + at + strlen(key);
    }
    return "all";
}

static tare_status open_gpus(tare_gpus **out, const tare_monitor_options *options)
{
    tare_gpus_options choice = {sizeof choice, options->visible_devices};
    tare_buffer environment = {0};

    if (!choice.visible_devices && options->pid != getpid())
        choice.visible_devices = visible_to(&environment, options->pid);
    tare_status status = tare_gpus_open(out, &choice);
    tare_buffer_clear(&environment);
    return status;
}

void tare_gpu_sampler_open(tare_gpu_sampler *sampler, const tare_monitor_options *options)
{
    *sampler = (tare_gpu_sampler){.last_energy_j = NAN, .energy_j = NAN};
    if (open_gpus(&sampler->gpus, options) == TARE_OK) {
        sampler->last_energy_j = read_pooled(sampler, TARE_GPU_ENERGY, SUM);
        return;
    }
    for (size_t i = 0; i < TARE_GPU_RESOURCES; i++)
        keep_last_error(sampler->reasons[i], sizeof *sampler->reasons);
}

void tare_gpu_sampler_close(tare_gpu_sampler *sampler)
{
    tare_gpus_close(sampler->gpus);
}

static void count_energy(tare_gpu_sampler *sampler)
{
    double counter_j = read_pooled(sampler, TARE_GPU_ENERGY, SUM);

    /* The counter falls when the driver is reloaded. */
    if (counter_j >= sampler->last_energy_j)
        sampler->energy_j = fmax(sampler->energy_j, 0) + counter_j - sampler->last_energy_j;
    if (!isnan(counter_j))
        sampler->last_energy_j = counter_j;
}

void tare_gpu_sampler_read(tare_sample *sample, tare_gpu_sampler *sampler, const tare_tree *tree)
{
    if (!sampler->gpus) {
        for (int i = TARE_RESOURCE_GPU_MEMORY; i <= TARE_RESOURCE_GPU_THROTTLED; i++)
            set(sample, sampler, (tare_resource)i, NAN);
        return;
    }
    for (size_t i = 0; i < TARE_COUNT_OF(sources); i++)
        set(sample, sampler, sources[i].resource,
            sources[i].factor * read_pooled(sampler, sources[i].reading, sources[i].pooling));
    set(sample, sampler, TARE_RESOURCE_GPU_PROCESS_MEMORY,
        read_process_memory(sampler->gpus, tree));
    count_energy(sampler);
}
