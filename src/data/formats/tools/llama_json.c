/* llama-bench's JSON and JSON lines. Each object is one test, with every setting. */
#include "core/base/number.h"
#include "data/formats/tools/llama.h"

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    (void)first_row;
    return tare_json_get(head, "avg_ns") && tare_json_get(head, "n_prompt");
}

static bool continues(const tare_run *run, const tare_json *head)
{
    return tare_llama_continues(run, tare_json_get_text(head, "build_commit"));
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

static tare_status read_test(tare_run_builder *builder, const tare_json *json, tare_map *test)
{
    const tare_json *times = tare_json_get(json, "samples_ns");
    double tokens = tare_json_get_number(json, "n_prompt") + tare_json_get_number(json, "n_gen");
    tare_entry *entry;

    for (tare_json_member at = tare_json_first(json); at.key; at = tare_json_next(at))
        TARE_TRY(set_plainly(test, json, at.key));
    TARE_TRY(tare_llama_entry(&entry, builder, test));
    /* The file's own samples of the rate have only six digits. */
    TARE_TRY(tare_sample_each(builder, entry, TARE_TIME_IN("ns"), times));
    for (size_t i = 0; i < tare_json_length(times); i++)
        TARE_TRY(tare_builder_sample(builder, entry, TARE_LLAMA_RATE,
                                     1e9 * tokens / tare_json_to_number(tare_json_item(times, i))));
    return tare_json_length(times) > 0 ? TARE_OK : tare_llama_summary(builder, entry, test);
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    tare_map test = {0};
    tare_status status = read_test(&import->builder, head->value, &test);

    tare_map_clear(&test);
    return status;
}

const tare_file_format tare_llama_format = {.name = "llama-bench",
                                            .looseness = 1,
                                            .recognise = recognise,
                                            .read_head = read_head,
                                            .continues = continues,
                                            .recognise_table = tare_is_llama_table,
                                            .read_table = tare_read_llama_table};
