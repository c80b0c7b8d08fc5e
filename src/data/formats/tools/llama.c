#include "data/formats/tools/llama.h"

#include <string.h>

#include "core/base/number.h"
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
                                          {"flash_attn", "0|-1"},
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
                                          {"tensor_buft_overrides", "none"},
                                          {"use_direct_io", "0"},
                                          {"load_mode", "auto|mmap"},
                                          {"lazy_mode", "auto"},
                                          {"repack", "1"},
                                          {"fit_target", "0"},
                                          {"fit_min_ctx", "0|4096"}};

static const char results[] = "build_commit|build_number|test_time|avg_ns|stddev_ns|avg_ts|"
                              "stddev_ts|samples_ns|samples_ts";
static const char descriptions[] =
    "cpu_info|gpu_info|backends|cuda|opencl|vulkan|kompute|metal|sycl|rpc|blas|gpu_blas|"
    "model_filename|model_type|model_size|model_n_params|n_prompt|n_gen|n_depth|copy";

static double number_of(const tare_map *test, const char *key)
{
    return tare_read_cell(tare_map_text(test, key), '.').value;
}

bool tare_llama_continues(const tare_run *run, const char *commit)
{
    const char *before = tare_run_get_info(run)->commit;

    return !before || !commit || strcmp(before, commit) == 0;
}

static tare_status describe(tare_run_builder *builder, const tare_map *test)
{
    static const char *const facts[][2] = {{"cpu", "cpu_info"}, {"gpu", "gpu_info"}};

    for (size_t i = 0; i < TARE_COUNT_OF(facts); i++) {
        if (*tare_map_text(test, facts[i][1]))
            TARE_TRY(tare_map_set(tare_run_environment(builder->run), facts[i][0],
                                  tare_map_get(test, facts[i][1])));
    }
    return tare_builder_describe(builder, tare_map_get(test, "test_time"),
                                 tare_map_get(test, "build_commit"), NULL);
}

/* Early versions have a flag for each back end. */
static const char *backend_of(const tare_map *test)
{
    static const char *const flags[][2] = {
        {"cuda", "CUDA"},   {"opencl", "OpenCL"}, {"vulkan", "Vulkan"}, {"kompute", "Kompute"},
        {"metal", "Metal"}, {"sycl", "SYCL"},     {"blas", "BLAS"}};
    const char *named = tare_map_get(test, "backends");

    for (size_t i = 0; !named && i < TARE_COUNT_OF(flags); i++)
        named = number_of(test, flags[i][0]) == 1 ? flags[i][1] : NULL;
    return named ? named : "CPU";
}

/* Flash attention was off by default until it became automatic, which was before these settings. */
static bool is_usual(const tare_map *test, size_t setting, const char *value)
{
    if (strcmp(settings[setting][0], "flash_attn") == 0 &&
        (tare_map_get(test, "load_mode") || tare_map_get(test, "repack")))
        return strcmp(value, "-1") == 0;
    return tare_is_one_of(value, settings[setting][1]);
}

static tare_status set_tags(tare_map *tags, const tare_map *test)
{
    const char *model = tare_map_get(test, "model_type");
    char plain[256];

    if (model) { /* once "llama 7B mostly Q4_0" */
        const char *mostly = strstr(model, "mostly ");
        tare_format(plain, sizeof plain, "%.*s%s", mostly ? (int)(mostly - model) : 0, model,
                    mostly ? mostly + strlen("mostly ") : model);
        TARE_TRY(tare_map_set(tags, "model", plain));
    }
    TARE_TRY(tare_map_set(tags, "backend", backend_of(test)));
    for (size_t i = 0; i < TARE_COUNT_OF(settings); i++) {
        const char *value = tare_map_get(test, settings[i][0]);
        if (value && !is_usual(test, i, value))
            TARE_TRY(tare_map_set(tags, settings[i][0], value));
    }
    return TARE_OK;
}

/* The usual value of a later setting is unknown. As a condition, it keeps only those files from
 * being compared that both have it, and differ in it. */
static tare_status note_other_settings(tare_point *point, const tare_map *test)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(test, i)); i++) {
        bool is_known = tare_is_one_of(key, results) || tare_is_one_of(key, descriptions);
        for (size_t k = 0; k < TARE_COUNT_OF(settings); k++)
            is_known |= strcmp(key, settings[k][0]) == 0;
        if (!is_known)
            TARE_TRY(tare_map_set(tare_point_conditions(point), key, tare_map_get(test, key)));
    }
    return TARE_OK;
}

static void name_test(char *name, size_t size, const tare_map *test)
{
    size_t prompt = tare_count_of(number_of(test, "n_prompt"));
    size_t generated = tare_count_of(number_of(test, "n_gen"));
    size_t depth = tare_count_of(number_of(test, "n_depth"));
    int length = prompt ? tare_format(name, size, "pp%zu%s", prompt, generated ? "+" : "") : 0;

    if (generated || !prompt)
        length += tare_format(name + length, size - length, "tg%zu", generated);
    if (depth)
        tare_format(name + length, size - length, " @ d%zu", depth);
}

/* A sweep over a setting that is not listed above, or over files of one model type, would pass
 * for repetitions. So whatever sets a test apart from its twin is a tag as well. */
tare_status tare_llama_entry(tare_entry **out, tare_run_builder *builder, const tare_map *test)
{
    const char *key;
    char name[80];

    if (tare_run_point_count(builder->run) == 0)
        TARE_TRY(describe(builder, test));
    name_test(name, sizeof name, test);
    if (strcmp(name, "tg0") == 0)
        return tare_fail(TARE_ERR_FORMAT, "the test has no tokens under n_prompt or n_gen");
    TARE_TRY(set_tags(&builder->tags, test));

    tare_entry *twin = tare_builder_find(builder, name, name);
    for (size_t i = 0; twin && (key = tare_map_key_at(test, i)); i++) {
        const char *value = tare_map_get(test, key), *other = tare_map_get(&twin->notes, key);
        if (!tare_is_one_of(key, results) && (!other || strcmp(other, value) != 0))
            TARE_TRY(tare_map_set(&builder->tags, key, value));
    }
    TARE_TRY(tare_builder_entry(out, builder, name, name));
    TARE_TRY(note_other_settings((*out)->point, test));
    return twin ? TARE_OK : tare_map_update(&(*out)->notes, test);
}

static tare_status add_summary(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                               double mean, double deviation)
{
    tare_metric summary = TARE_METRIC_INIT;

    summary.value = mean;
    summary.stddev = deviation > 0 ? deviation : NAN;
    return tare_builder_summary(builder, entry, spec, &summary);
}

tare_status tare_llama_summary(tare_run_builder *builder, tare_entry *entry, const tare_map *test)
{
    tare_cell rate = tare_read_cell(tare_map_text(test, "avg_ts"), '.');

    if (tare_map_get(test, "avg_ns"))
        TARE_TRY(add_summary(builder, entry, TARE_TIME_IN("ns"), number_of(test, "avg_ns"),
                             number_of(test, "stddev_ns")));
    return add_summary(builder, entry, TARE_LLAMA_RATE, rate.value,
                       fmax(rate.deviation, number_of(test, "stddev_ts")));
}
