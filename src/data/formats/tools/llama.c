/* llama-bench's JSON and JSON lines. Each object is one test, with every setting. */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

/* Versions add settings, and an older file lacks them. So a setting is a tag only where it departs
 * from its usual value. */
static const char *const settings[][2] = {{"n_threads", ""},
                                          {"n_batch", ""},
                                          {"n_gpu_layers", ""},
                                          {"n_ubatch", "512"},
                                          {"type_k", "f16"},
                                          {"type_v", "f16"},
                                          {"f16_kv", "1"},
                                          {"flash_attn", "0"},
                                          {"split_mode", "layer"},
                                          {"main_gpu", "0"},
                                          {"no_kv_offload", "0"},
                                          {"tensor_split", "0.00|0"},
                                          {"use_mmap", "1"},
                                          {"embeddings", "0"},
                                          {"n_cpu_moe", "0"},
                                          {"cpu_mask", "0x0"},
                                          {"cpu_strict", "0"},
                                          {"poll", "50"},
                                          {"devices", "auto"},
                                          {"no_op_offload", "0"},
                                          {"no_host", "0"},
                                          {"mul_mat_q", "1"},
                                          {"tensor_buft_overrides", "none"}};

static const char not_settings[] = "build_commit|build_number|test_time|avg_ns|stddev_ns|avg_ts|"
                                   "stddev_ts|samples_ns|samples_ts";

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    (void)first_row;
    return tare_json_get(head, "avg_ns") && tare_json_get(head, "n_prompt");
}

/* Lines are often appended to one file build after build. */
static bool continues(const tare_run *run, const tare_json *head)
{
    const char *before = tare_run_get_info(run)->commit;
    const char *commit = tare_json_get_text(head, "build_commit");

    return !before || !commit || strcmp(before, commit) == 0;
}

/* One spelling for what versions write as true or 1. */
static tare_status set_plainly(tare_map *map, const tare_json *test, const char *key)
{
    const tare_json *value = tare_json_get(test, key);

    if (tare_json_kind_of(value) == TARE_JSON_BOOLEAN)
        return tare_map_set(map, key, tare_json_is_true(test, key) ? "1" : "0");
    if (tare_json_kind_of(value) == TARE_JSON_NUMBER)
        return tare_map_set(map, key, tare_format_exactly(tare_json_as_number(value)).text);
    return tare_copy_member(map, key, test, key);
}

/* Early versions have a flag for each back end. */
static const char *backend_of(const tare_json *test)
{
    static const char *const flags[][2] = {
        {"cuda", "CUDA"},   {"opencl", "OpenCL"}, {"vulkan", "Vulkan"}, {"kompute", "Kompute"},
        {"metal", "Metal"}, {"sycl", "SYCL"},     {"blas", "BLAS"}};
    const char *named = tare_json_get_text(test, "backends");

    for (size_t i = 0; !named && i < TARE_COUNT_OF(flags); i++)
        named = tare_json_is_true(test, flags[i][0]) ? flags[i][1] : NULL;
    return named ? named : "CPU";
}

static tare_status set_tags(tare_map *tags, const tare_json *test, const tare_map *given)
{
    const char *model = tare_json_get_text(test, "model_type");
    char plain[256];

    if (model) { /* once "llama 7B mostly Q4_0" */
        const char *mostly = strstr(model, "mostly ");
        tare_format(plain, sizeof plain, "%.*s%s", mostly ? (int)(mostly - model) : 0, model,
                    mostly ? mostly + strlen("mostly ") : model);
        TARE_TRY(tare_map_set(tags, "model", plain));
    }
    TARE_TRY(tare_map_set(tags, "backend", backend_of(test)));
    for (size_t i = 0; i < TARE_COUNT_OF(settings); i++) {
        const char *value = tare_map_get(given, settings[i][0]);
        if (value && !tare_is_one_of(value, settings[i][1]))
            TARE_TRY(tare_map_set(tags, settings[i][0], value));
    }
    return TARE_OK;
}

static void name_test(char *name, size_t size, const tare_json *test)
{
    size_t prompt = tare_count_of(tare_json_get_number(test, "n_prompt"));
    size_t generated = tare_count_of(tare_json_get_number(test, "n_gen"));
    size_t depth = tare_count_of(tare_json_get_number(test, "n_depth"));
    int length = prompt ? tare_format(name, size, "pp%zu%s", prompt, generated ? "+" : "") : 0;

    if (generated || !prompt)
        length += tare_format(name + length, size - length, "tg%zu", generated);
    if (depth)
        tare_format(name + length, size - length, " @ d%zu", depth);
}

/* A sweep over a setting that is not listed above, or over files of one model type, would pass
 * for repetitions. So whatever sets a test apart from its twin is a tag as well. */
static tare_status find_entry(tare_entry **out, tare_run_builder *builder, const tare_json *test,
                              tare_map *given)
{
    const char *key;
    char name[80];

    for (tare_json_member at = tare_json_first(test); at.key; at = tare_json_next(at)) {
        if (!tare_is_one_of(at.key, not_settings))
            TARE_TRY(set_plainly(given, test, at.key));
    }
    name_test(name, sizeof name, test);
    TARE_TRY(set_tags(&builder->tags, test, given));

    tare_entry *twin = tare_builder_find(builder, name, name);
    for (size_t i = 0; twin && (key = tare_map_key_at(given, i)); i++) {
        const char *value = tare_map_get(given, key), *other = tare_map_get(&twin->notes, key);
        if (!other || strcmp(other, value) != 0)
            TARE_TRY(tare_map_set(&builder->tags, key, value));
    }
    TARE_TRY(tare_builder_entry(out, builder, name, name));
    return twin ? TARE_OK : tare_map_update(&(*out)->notes, given);
}

static tare_status read_results(tare_run_builder *builder, tare_entry *entry, const tare_json *test)
{
    const tare_metric_spec rate = {"tokens_per_second", "tokens/s", TARE_DIRECTION_HIGHER};
    const tare_json *times = tare_json_get(test, "samples_ns");
    double tokens = tare_json_get_number(test, "n_prompt") + tare_json_get_number(test, "n_gen");
    tare_metric summary = TARE_METRIC_INIT;

    /* The file's own samples of the rate have only six digits. */
    TARE_TRY(tare_sample_each(builder, entry, TARE_TIME_IN("ns"), times));
    for (size_t i = 0; i < tare_json_length(times); i++)
        TARE_TRY(tare_builder_sample(builder, entry, rate,
                                     1e9 * tokens / tare_json_to_number(tare_json_item(times, i))));
    if (tare_json_length(times) > 0)
        return TARE_OK;
    summary.value = tare_json_get_number(test, "avg_ns");
    summary.stddev = tare_json_get_number(test, "stddev_ns");
    summary.stddev = summary.stddev > 0 ? summary.stddev : NAN;
    TARE_TRY(tare_builder_summary(builder, entry, TARE_TIME_IN("ns"), &summary));
    return tare_builder_value(builder, entry, rate, tare_json_get_number(test, "avg_ts"));
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const tare_json *test = head->value;
    tare_run_builder *builder = &import->builder;
    tare_map given = {0};
    tare_entry *entry;

    if (tare_run_point_count(builder->run) == 0) {
        TARE_TRY(tare_builder_describe(builder, tare_json_get_text(test, "test_time"),
                                       tare_json_get_text(test, "build_commit"), NULL));
        TARE_TRY(tare_copy_member(tare_run_environment(builder->run), "cpu", test, "cpu_info"));
        TARE_TRY(tare_copy_member(tare_run_environment(builder->run), "gpu", test, "gpu_info"));
    }

    tare_status status = find_entry(&entry, builder, test, &given);
    tare_map_clear(&given);
    return status == TARE_OK ? read_results(builder, entry, test) : status;
}

const tare_file_format tare_llama_format = {.name = "llama-bench",
                                            .looseness = 1,
                                            .recognise = recognise,
                                            .read_head = read_head,
                                            .continues = continues};
