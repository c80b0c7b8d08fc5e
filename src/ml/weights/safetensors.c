/* One file, and its header. */
#include "ml/weights/safetensors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/json/json.h"

enum {
    LONGEST_HEADER = 100000000, /* the format's own limit */
    DEEPEST = 8
};

typedef struct mapping {
    void *start;
    size_t bytes;
    char path[];
} mapping;

#define refuse(...) tare_fail(TARE_ERR_FORMAT, __VA_ARGS__)

static void unmap(void *item)
{
    mapping *file = item;

    if (file->start)
        munmap(file->start, file->bytes);
    free(file);
}

void tare_model_close(tare_model *model)
{
    tare_table_clear(&model->tensors, free);
    tare_list_clear(&model->mappings, unmap);
}

static tare_status map_descriptor(mapping *file, int descriptor)
{
    struct stat facts;

    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot open: %s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return refuse("not a regular file, so it cannot be mapped");
    if ((size_t)facts.st_size < sizeof(uint64_t))
        return refuse("%zu bytes are too few for a safetensors file", (size_t)facts.st_size);

    void *start = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return tare_fail(TARE_ERR_SYSTEM, "cannot map: %s", strerror(errno));
    file->start = start;
    file->bytes = (size_t)facts.st_size;
    return TARE_OK;
}

static tare_status read_size(size_t *out, const tare_json *array, size_t index, const char *key)
{
    const tare_json *item = tare_json_item(array, index);
    double value = tare_json_kind_of(item) == TARE_JSON_NUMBER ? tare_json_as_number(item) : NAN;

    if (!(value >= 0 && value < 0x1p53 && value == floor(value)))
        return refuse("%s[%zu] is not a size", key, index);
    *out = (size_t)value;
    return TARE_OK;
}

static tare_status read_shape(tare_tensor *out, const tare_json *shape)
{
    if (tare_json_kind_of(shape) != TARE_JSON_ARRAY)
        return refuse("it has no shape");

    out->rank = tare_json_length(shape);
    out->count = 1;
    for (size_t i = 0, side; i < out->rank; i++) {
        TARE_TRY(read_size(&side, shape, i, "shape"));
        if (__builtin_mul_overflow(out->count, side, &out->count))
            return refuse("its shape has too many elements to count");
        if (i < TARE_COUNT_OF(out->sides))
            out->sides[i] = side;
    }
    return TARE_OK;
}

/* A type's name has its bits after its letters, as in BF16 and F8_E4M3. 0 if it has none. */
static double bytes_of_type(const char *type)
{
    return strcmp(type, "BOOL") == 0
               ? 1
               : (double)strtoul(type + strcspn(type, "0123456789"), NULL, 10) / 8;
}

static tare_status read_place(tare_tensor *out, const tare_json *offsets, const uint8_t *data,
                              size_t data_bytes)
{
    double needed = bytes_of_type(out->type) * (double)out->count;
    size_t begin, end;

    if (tare_json_kind_of(offsets) != TARE_JSON_ARRAY || tare_json_length(offsets) != 2)
        return refuse("it has no pair of data_offsets");
    TARE_TRY(read_size(&begin, offsets, 0, "data_offsets"));
    TARE_TRY(read_size(&end, offsets, 1, "data_offsets"));
    if (begin > end)
        return refuse("it ends at byte %zu, before its start at %zu", end, begin);
    if (end > data_bytes)
        return refuse(
            "it ends at byte %zu, but the file has %zu of data. Was the download cut short?", end,
            data_bytes);
    if (bytes_of_type(out->type) > 0 && needed != (double)(end - begin))
        return refuse("its shape needs %.0f bytes of %.20s, but it has %zu", needed, out->type,
                      end - begin);
    out->data = data + begin;
    out->bytes = end - begin;
    return TARE_OK;
}

static tare_status add_tensor(tare_model *model, const mapping *file, size_t data_start,
                              tare_json_member member)
{
    const tare_tensor *earlier = tare_table_get(&model->tensors, member.key);
    tare_tensor found = {member.key, file->path, .type = tare_json_get_text(member.value, "dtype")};
    if (earlier)
        return refuse("it is in %s too", earlier->file);
    if (!found.type)
        return refuse("it has no dtype");
    TARE_TRY(read_shape(&found, tare_json_get(member.value, "shape")));
    TARE_TRY(read_place(&found, tare_json_get(member.value, "data_offsets"),
                        (const uint8_t *)file->start + data_start, file->bytes - data_start));

    size_t type_size = strlen(found.type) + 1;
    tare_tensor *tensor = malloc(sizeof *tensor + type_size);
    if (!tensor)
        return tare_fail_memory();
    *tensor = found;
    tensor->type = memcpy(tensor + 1, found.type, type_size);
    return tare_table_put_named(&model->tensors, &tensor->name, tensor, free);
}

static int by_place(const void *first, const void *second)
{
    const tare_tensor *a = ((const tare_table_entry *)first)->item,
                      *b = ((const tare_table_entry *)second)->item;

    return a->data != b->data ? (a->data > b->data ? 1 : -1)
                              : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Otherwise a small file could pass for a model of any size. */
static tare_status check_overlaps(const tare_table_entry *entries, size_t count)
{
    tare_table_entry *sorted = calloc(count, sizeof *sorted);
    tare_status status = TARE_OK;
    if (!sorted)
        return tare_fail_memory();

    qsort(memcpy(sorted, entries, count * sizeof *sorted), count, sizeof *sorted, by_place);
    for (size_t i = 1; status == TARE_OK && i < count; i++) {
        const tare_tensor *before = sorted[i - 1].item, *after = sorted[i].item;
        if (before->data + before->bytes > after->data)
            status = refuse("tensors '%.200s' and '%.200s' overlap", before->name, after->name);
    }
    free(sorted);
    return status;
}

static tare_status add_tensors(tare_model *model, const mapping *file, size_t data_start,
                               const tare_json *header)
{
    size_t first = model->tensors.count;

    if (tare_json_kind_of(header) != TARE_JSON_OBJECT)
        return refuse("the header is not an object");
    for (tare_json_member each = tare_json_first(header); each.key; each = tare_json_next(each)) {
        tare_status status = strcmp(each.key, "__metadata__") == 0
                                 ? TARE_OK
                                 : add_tensor(model, file, data_start, each);
        if (status != TARE_OK)
            return tare_fail(status, "tensor '%.200s': %s", each.key, tare_last_error());
    }
    return model->tensors.count > first
               ? check_overlaps(model->tensors.entries + first, model->tensors.count - first)
               : TARE_OK;
}

static const char *guess_at(const char *start)
{
    if (memcmp(start, "version ", 8) == 0)
        return " It looks like a pointer of Git LFS: run 'git lfs pull'.";
    if (memcmp(start, "PK", 2) == 0)
        return " It looks like a PyTorch archive: convert it with safetensors.torch.save_file.";
    return memcmp(start, "GGUF", 4) == 0
               ? " It looks like GGUF: use the model that it was made from."
               : "";
}

static tare_status read_header(tare_model *model, const mapping *file)
{
    const char *start = file->start;
    tare_json *header;
    uint64_t length;

    memcpy(&length, start, sizeof length);
    if (length > LONGEST_HEADER)
        return refuse(
            "not a safetensors file: its header would have %zu bytes, and the limit is %d.%s",
            (size_t)length, LONGEST_HEADER, guess_at(start));
    if (length > file->bytes - sizeof length)
        return refuse(
            "the header has %zu bytes, but the file only %zu. Was the download cut short?",
            (size_t)length, file->bytes);

    tare_status status = tare_json_parse(&header, start + sizeof length, length, DEEPEST);
    if (status != TARE_OK)
        return tare_fail(status, "in the header: %s", tare_last_error());
    status = add_tensors(model, file, sizeof length + length, header);
    tare_json_free(header);
    return status;
}

tare_status tare_model_add_file(tare_model *model, const char *path)
{
    mapping *file = calloc(1, sizeof *file + strlen(path) + 1);
    TARE_TRY(tare_list_push(&model->mappings, file, unmap));

    memcpy(file->path, path, strlen(path) + 1);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    tare_status status = map_descriptor(file, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    if (status == TARE_OK)
        status = read_header(model, file);
    return status == TARE_OK ? TARE_OK : tare_fail(status, "%s: %s", path, tare_last_error());
}
