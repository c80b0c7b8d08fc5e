/* Finding a model's files and its name. An index maps each tensor's name to the shard that holds
 * it. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/pattern.h"
#include "core/json/json.h"
#include "ml/weights/model_file.h"

enum {
    LONGEST_INDEX = 100000000,
    DEEPEST = 32
};

static tare_path beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    tare_path found;

    tare_format(found.text, sizeof found.text, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path,
                name);
    return found;
}

static tare_status add_shard(tare_model *model, tare_table *opened, const char *index_path,
                             tare_json_member entry)
{
    const char *shard =
        tare_json_kind_of(entry.value) == TARE_JSON_TEXT ? tare_json_as_text(entry.value) : "";
    tare_path path = beside(index_path, shard);
    if (!*shard || strchr(shard, '/'))
        return tare_fail(TARE_ERR_FORMAT,
                         "%s: the shard of '%.200s' must be the name of a file beside the index",
                         index_path, entry.key);

    if (!tare_table_get(opened, shard)) {
        TARE_TRY(tare_model_add_file(model, path.text));
        TARE_TRY(tare_table_put(opened, shard, model, tare_keep));
    }
    if (!tare_table_get(&model->tensors, entry.key))
        return tare_fail(TARE_ERR_FORMAT,
                         "%s: it has no tensor '%.200s', which the index places there", path.text,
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

static tare_status read_json(tare_model *model, const char *path,
                             tare_status (*use)(tare_model *, const char *, const tare_json *))
{
    tare_buffer text = {0};
    tare_json *document = NULL;

    tare_status status = tare_file_read(&text, path, LONGEST_INDEX);
    if (status == TARE_OK &&
        (status = tare_json_parse(&document, text.text, text.length, DEEPEST)) != TARE_OK)
        tare_set_error("%s: %s", path, tare_last_error());
    if (status == TARE_OK)
        status = use(model, path, document);
    tare_json_free(document);
    tare_buffer_clear(&text);
    return status;
}

/* transformers ties by default, and older versions left a default out of the file. A class without
 * a head has no output layer, whatever the setting says. */
static tare_status read_tying(tare_model *model, const char *path, const tare_json *config)
{
    static const char *const heads[] = {"*LM", "*LMHead*", "*ConditionalGeneration",
                                        "*PreTraining"};
    const tare_json *classes = tare_json_get(config, "architectures"), *setting;
    bool is_set = tare_json_kind_of(config) == TARE_JSON_OBJECT &&
                  tare_json_find(&setting, config, "tie_word_embeddings");
    const tare_json *first =
        tare_json_kind_of(classes) == TARE_JSON_ARRAY ? tare_json_item(classes, 0) : NULL;
    bool is_named = tare_json_kind_of(first) == TARE_JSON_TEXT, has_head = is_set && !is_named;

    (void)path;
    for (size_t i = 0; is_named && i < TARE_COUNT_OF(heads); i++)
        has_head |= tare_pattern_matches(heads[i], tare_json_as_text(first));
    model->ties_output = has_head && (!is_set || tare_json_is_true(config, "tie_word_embeddings"));
    return TARE_OK;
}

/* The parts of a large GGUF model are NAME-00001-of-00003.gguf and so on. */
static tare_status add_parts(tare_model *model, const char *path)
{
    const char *numbers = path + strlen(path) - strlen("00001-of-00003.gguf");
    unsigned long count = strtoul(numbers + strlen("00001-of-"), NULL, 10);
    tare_path part;

    for (unsigned long i = 1; i <= count; i++) {
        tare_format(part.text, sizeof part.text, "%.*s%05lu%s", (int)(numbers - path), path, i,
                    numbers + 5);
        TARE_TRY(tare_model_add_file(model, part.text));
    }
    return TARE_OK;
}

static tare_status add_files(tare_model *model, const char *path)
{
    tare_path config = beside(path, "config.json");

    TARE_TRY(tare_pattern_matches("*.json", path) ? read_json(model, path, add_shards)
             : tare_pattern_matches("*-0???\?-of-0????.gguf", path)
                 ? add_parts(model, path)
                 : tare_model_add_file(model, path));
    if (!model->is_gguf)
        return access(config.text, F_OK) == 0 ? read_json(model, config.text, read_tying) : TARE_OK;
    /* As llama.cpp decides. An encoder has no final norm. */
    model->ties_output =
        !model->pools && (tare_table_get(&model->tensors, "output_norm.weight") ||
                          tare_table_get(&model->tensors, "dec.output_norm.weight"));
    return TARE_OK;
}

/* Hugging Face's cache keeps a model in models--OWNER--NAME/snapshots/HASH. */
static void find_name(tare_path *out, const char *path, bool is_folder)
{
    char folder[PATH_MAX];
    const char *file = is_folder ? "" : basename(path), *cached;

    if (!realpath(is_folder ? path : beside(path, ".").text, folder))
        *folder = '\0';
    if (!tare_pattern_matches("*/models--*/snapshots/*", folder) ||
        !(cached = strstr(folder, "/models--"))) {
        tare_format(folder, sizeof folder, "%s", path);
        for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';)
            folder[--end] = '\0';
        tare_format(out->text, sizeof out->text, "%s", basename(folder));
        return;
    }
    cached += strlen("/models--");

    int length = (int)strcspn(cached, "/");
    const char *dashes = memmem(cached, (size_t)length, "--", 2),
               *name = dashes ? dashes + 2 : cached;
    file = tare_pattern_matches("model.safetensors*", file) ? "" : file;
    tare_format(out->text, sizeof out->text, "%.*s%s%.*s%s%s", dashes ? (int)(dashes - cached) : 0,
                cached, dashes ? "/" : "", length - (int)(name - cached), name, *file ? "/" : "",
                file);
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
    /* As in transformers, the one file comes first: saving over shards leaves their index. */
    static const char *const choices[] = {
        "model.safetensors",        "model.safetensors.index.json",
        "*.safetensors.index.json", "*.safetensors",
        "*-00001-of-*.gguf",        "*.gguf"};
    DIR *listing = opendir(path);
    char found[2 * PATH_MAX];

    find_name(&model->name, path, listing != NULL);
    if (listing) {
        size_t count = 0;
        for (size_t i = 0; count == 0 && i < TARE_COUNT_OF(choices); i++)
            count = find_in(found, sizeof found, listing, path, choices[i]);
        closedir(listing);
        if (count != 1)
            return tare_fail(TARE_ERR_FORMAT, "%s: the folder has %s", path,
                             count ? "several models: name one" : "no safetensors or GGUF file");
        path = found;
    }
    return add_files(model, path);
}
