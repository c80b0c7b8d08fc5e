/* Finding a model's files. An index maps each tensor's name to the shard that holds it. */
#include <dirent.h>
#include <limits.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/pattern.h"
#include "core/json/json.h"
#include "ml/weights/safetensors.h"

enum {
    LONGEST_INDEX = 100000000,
    DEEPEST = 32
};

static tare_status add_shard(tare_model *model, tare_table *opened, const char *index_path,
                             tare_json_member entry)
{
    const char *slash = strrchr(index_path, '/');
    const char *shard =
        tare_json_kind_of(entry.value) == TARE_JSON_TEXT ? tare_json_as_text(entry.value) : "";
    char path[2 * PATH_MAX];
    if (!*shard || strchr(shard, '/'))
        return tare_fail(TARE_ERR_FORMAT,
                         "%s: the shard of '%.200s' must be the name of a file beside the index",
                         index_path, entry.key);

    tare_format(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - index_path) : 0, index_path,
                shard);
    if (!tare_table_get(opened, shard)) {
        TARE_TRY(tare_model_add_file(model, path));
        TARE_TRY(tare_table_put(opened, shard, model, tare_keep));
    }
    if (!tare_table_get(&model->tensors, entry.key))
        return tare_fail(TARE_ERR_FORMAT,
                         "%s: it has no tensor '%.200s', which the index places there", path,
                         entry.key);
    return TARE_OK;
}

static tare_status add_shards(tare_model *model, const char *path, const tare_json *index)
{
    const tare_json *shards = tare_json_get(index, "weight_map");
    tare_status status = TARE_OK;
    tare_table opened = {0};
    if (tare_json_kind_of(shards) != TARE_JSON_OBJECT)
        return tare_fail(TARE_ERR_FORMAT, "%s: not an index of shards: it has no weight_map", path);

    for (tare_json_member each = tare_json_first(shards); status == TARE_OK && each.key;
         each = tare_json_next(each))
        status = add_shard(model, &opened, path, each);
    tare_table_clear(&opened, tare_keep);
    return status;
}

static tare_status add_index(tare_model *model, const char *path)
{
    tare_buffer text = {0};
    tare_json *index = NULL;

    tare_status status = tare_file_read(&text, path, LONGEST_INDEX);
    if (status == TARE_OK &&
        (status = tare_json_parse(&index, text.text, text.length, DEEPEST)) != TARE_OK)
        tare_set_error("%s: %s", path, tare_last_error());
    if (status == TARE_OK)
        status = add_shards(model, path, index);
    tare_json_free(index);
    tare_buffer_clear(&text);
    return status;
}

/* Returns how many files match, and leaves the path of one in `out`. */
static size_t find_in(char *out, size_t size, DIR *listing, const char *folder, const char *pattern)
{
    size_t count = 0;

    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (tare_pattern_matches(pattern, entry->d_name) && ++count)
            tare_format(out, size, "%s/%s", folder, entry->d_name);
    }
    return count;
}

tare_status tare_model_open(tare_model *model, const char *path)
{
    static const char *const choices[] = {"model.safetensors.index.json", "model.safetensors",
                                          "*.safetensors.index.json", "*.safetensors"};
    DIR *listing = opendir(path);
    char found[2 * PATH_MAX];

    if (listing) {
        size_t count = 0;
        for (size_t i = 0; count == 0 && i < TARE_COUNT_OF(choices); i++)
            count = find_in(found, sizeof found, listing, path, choices[i]);
        closedir(listing);
        if (count != 1)
            return tare_fail(TARE_ERR_FORMAT, "%s: the folder has %s", path,
                             count ? "several models: name one" : "no safetensors file");
        path = found;
    }
    return tare_pattern_matches("*.json", path) ? add_index(model, path)
                                                : tare_model_add_file(model, path);
}
