/* nvbench's JSON, in layout 1 and in the one before it, which keyed everything by name. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

/* A summary's tag, and its key in the old layout. */
#define COLD_SAMPLES "nv/cold/sample_size|Number of Samples (Cold)"
#define COLD_GPU_MEAN "nv/cold/time/gpu/mean|Average GPU Time (Cold)"
#define CPU_ONLY_MEAN "nv/cpu_only/time/cpu/mean"

static const struct {
    tare_metric_spec spec;
    const char *mean, *relative_deviation, *count;
} results[] = {
    {{"time", "s", TARE_DIRECTION_LOWER},
     COLD_GPU_MEAN,
     "nv/cold/time/gpu/stdev/relative|GPU Relative Standard Deviation (Cold)",
     COLD_SAMPLES},
    {{"time", "s", TARE_DIRECTION_LOWER},
     CPU_ONLY_MEAN,
     "nv/cpu_only/time/cpu/stdev/relative",
     "nv/cpu_only/sample_size"},
    {{"host_time", "s", TARE_DIRECTION_LOWER},
     "nv/cold/time/cpu/mean|Average CPU Time (Cold)",
     "nv/cold/time/cpu/stdev/relative|CPU Relative Standard Deviation (Cold)",
     COLD_SAMPLES},
    {{"batch_time", "s", TARE_DIRECTION_LOWER},
     "nv/batch/time/gpu/mean|Average GPU Time (Batch)",
     NULL,
     NULL},
    {{"items_per_second", "items/s", TARE_DIRECTION_HIGHER},
     "nv/cold/bw/item_rate|nv/cpu_only/bw/item_rate|Element Throughput",
     NULL,
     NULL},
    {{"bytes_per_second", "B/s", TARE_DIRECTION_HIGHER},
     "nv/cold/bw/global/bytes_per_second|nv/cpu_only/bw/global/bytes_per_second|"
     "Average Global Memory Throughput",
     NULL,
     NULL},
    {{"bandwidth_utilization", "", TARE_DIRECTION_HIGHER},
     "nv/cold/bw/global/utilization|Percent Peak Global Memory Throughput",
     NULL,
     NULL},
};

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    const tare_json *devices;

    return first_row
               ? tare_json_get(first_row, "states") != NULL
               : tare_json_find(&devices, head, "devices") && tare_json_get(head, "benchmarks");
}

/* The commit under "meta" is nvbench's own, so it is not the Run's. */
static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const tare_json *devices = tare_json_get(head->value, "devices");
    tare_run *run = import->builder.run;
    tare_buffer names = {0};

    for (size_t i = 0; i < tare_json_length(devices); i++) {
        const char *name = tare_json_get_text(tare_json_item(devices, i), "name");
        tare_buffer_printf(&names, "%s%s", i ? ", " : "", name ? name : "unknown");
    }
    tare_status status = names.failed ? tare_fail_memory() : TARE_OK;
    if (status == TARE_OK && names.text)
        status = tare_map_set(tare_run_environment(run), "gpu", names.text);
    tare_buffer_clear(&names);
    return status;
}

/* The member of an object, or the item of an array whose `label`, is one of `names`. */
static const tare_json *find(const tare_json *items, const char *label, const char *names)
{
    for (tare_json_member at = tare_json_first(items); names && at.key; at = tare_json_next(at)) {
        if (tare_is_one_of(at.key, names))
            return at.value;
    }
    for (size_t i = 0; names && i < tare_json_length(items); i++) {
        const char *name = tare_json_get_text(tare_json_item(items, i), label);
        if (name && tare_is_one_of(name, names))
            return tare_json_item(items, i);
    }
    return NULL;
}

static const tare_json *datum(const tare_json *summary, const char *name)
{
    const tare_json *data = tare_json_get(summary, "data");

    return find(data ? data : summary, "name", name);
}

static double value_of(const tare_json *summaries, const char *tags)
{
    return tare_json_get_number(datum(find(summaries, "tag", tags), "value"), "value");
}

/* --jsonbin writes NAME-bin/N.bin beside the JSON. Whatever path the file names, only such a one
 * is opened. */
static bool locate_samples(char path[PATH_MAX], const tare_source *source, const char *named)
{
    const char *file = strrchr(named, '/'), *slash = strrchr(source->name, '/');
    if (!source->is_file || !file || file - named < 4 || !tare_starts_with(file - 4, "-bin/") ||
        !tare_ends_with(file, ".bin"))
        return false;

    const char *above = memrchr(named, '/', (size_t)(file - named));
    return tare_format(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - source->name) : 0,
                       source->name, above ? above + 1 : named) < PATH_MAX;
}

static tare_status read_samples(tare_run_builder *builder, tare_entry *entry,
                                const tare_json *summary)
{
    const char *named = tare_json_get_text(datum(summary, "filename"), "value");
    size_t size =
        sizeof(float) * tare_count_of(tare_json_get_number(datum(summary, "size"), "value"));
    tare_buffer bytes = {0};
    char path[PATH_MAX];
    struct stat facts;

    if (!named || size == 0)
        return TARE_OK;
    if (!locate_samples(path, builder->source, named) || stat(path, &facts) != 0 ||
        !S_ISREG(facts.st_mode) || (size_t)facts.st_size != size ||
        size > TARE_JSON_MOST_BYTES - builder->source->side_bytes)
        return tare_point_add_warning(
            entry->point, "Its file of samples could not be used, so only the summary was read.");

    builder->source->side_bytes += size;
    tare_status status = tare_file_read(&bytes, path, size);
    for (size_t at = 0; status == TARE_OK && at + sizeof(float) <= bytes.length;
         at += sizeof(float)) {
        float seconds; /* little-endian, as are the machines that tare runs on */
        memcpy(&seconds, bytes.text + at, sizeof seconds);
        status = tare_builder_sample(builder, entry, TARE_TIME_IN("s"), seconds);
    }
    tare_buffer_clear(&bytes);
    return status;
}

static tare_status read_summaries(tare_run_builder *builder, tare_entry *entry,
                                  const tare_json *summaries)
{
    TARE_TRY(tare_builder_value(builder, entry, TARE_TIME_IN("s"), NAN)); /* unless one is found */
    for (size_t i = 0; i < TARE_COUNT_OF(results); i++) {
        tare_metric summary = TARE_METRIC_INIT;
        if (!find(summaries, "tag", results[i].mean))
            continue;
        summary.value = value_of(summaries, results[i].mean);
        summary.stddev = summary.value * value_of(summaries, results[i].relative_deviation);
        summary.n = tare_count_of(value_of(summaries, results[i].count));
        TARE_TRY(tare_builder_summary(builder, entry, results[i].spec, &summary));
    }
    return read_samples(
        builder, entry,
        find(summaries, "tag",
             "nv/json/bin:nv/cold/sample_times|nv/json/bin:nv/cpu_only/sample_times"));
}

static tare_status read_state(tare_run_builder *builder, const char *benchmark,
                              const char *state_name, const tare_json *state)
{
    tare_buffer name = {0};
    tare_entry *entry;

    tare_buffer_add(&name, benchmark);
    if (*state_name)
        tare_buffer_printf(&name, " [%s]", state_name);
    tare_status status = name.failed
                             ? tare_fail_memory()
                             : tare_builder_new_entry(&entry, builder, name.text, "benchmark");
    tare_buffer_clear(&name);
    TARE_TRY(status);
    if (!tare_json_is_true(state, "is_skipped"))
        return read_summaries(builder, entry, tare_json_get(state, "summaries"));

    /* nvbench records an exception as a skip. */
    const char *reason = tare_json_get_text(state, "skip_reason");
    bool threw = reason && tare_starts_with(reason, "Unexpected error");
    return tare_entry_end(entry, threw ? TARE_OUTCOME_FAILED : TARE_OUTCOME_SKIPPED, reason);
}

static tare_status read_row(tare_json_import *import, const tare_place *row)
{
    tare_place states = {tare_json_get(row->value, "states"), row, "states", 0};
    const char *benchmark, *name;

    TARE_TRY(tare_place_text(&benchmark, row, "name"));
    for (tare_json_member at = tare_json_first(states.value); at.key; at = tare_json_next(at))
        TARE_TRY(read_state(&import->builder, benchmark, at.key, at.value));
    for (size_t i = 0; i < tare_json_length(states.value); i++) {
        tare_place state = tare_place_item(&states, i);
        TARE_TRY(tare_place_text(&name, &state, "name"));
        TARE_TRY(read_state(&import->builder, benchmark, name, state.value));
    }
    return TARE_OK;
}

const tare_file_format tare_nvbench_format = {.name = "nvbench",
                                              .rows_key = "benchmarks",
                                              .recognise = recognise,
                                              .read_head = read_head,
                                              .read_row = read_row};
