/* The safetensors format: 8 bytes that give a header's length, the header in JSON, and the tensors'
 * bytes. */
#include <stdlib.h>
#include <string.h>

#include "core/json/json.h"
#include "ml/weights/model_file.h"

enum {
    LONGEST_HEADER = 100000000, /* the format's own limit */
    DEEPEST = 8
};

static tare_status read_size(size_t *out, const tare_json *array, size_t index, const char *key)
{
    const tare_json *item = tare_json_item(array, index);
    double value = tare_json_kind_of(item) == TARE_JSON_NUMBER ? tare_json_as_number(item) : NAN;

    if (!(value >= 0 && value < 0x1p53 && value == floor(value)))
        return tare_refuse("%s[%zu] is not a size", key, index);
    *out = (size_t)value;
    return TARE_OK;
}

static tare_status read_shape(tare_tensor *out, const tare_json *shape)
{
    if (tare_json_kind_of(shape) != TARE_JSON_ARRAY)
        return tare_refuse("it has no shape");

    out->rank = tare_json_length(shape);
    out->count = 1;
    for (size_t i = 0, side; i < out->rank; i++) {
        TARE_TRY(read_size(&side, shape, i, "shape"));
        if (__builtin_mul_overflow(out->count, side, &out->count))
            return tare_refuse("its shape has too many elements to count");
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

static tare_status read_place(tare_tensor *out, const tare_json *offsets,
                              const tare_model_file *file, size_t data_start)
{
    double needed = bytes_of_type(out->type) * (double)out->count;
    size_t begin, end;

    if (tare_json_kind_of(offsets) != TARE_JSON_ARRAY || tare_json_length(offsets) != 2)
        return tare_refuse("it has no pair of data_offsets");
    TARE_TRY(read_size(&begin, offsets, 0, "data_offsets"));
    TARE_TRY(read_size(&end, offsets, 1, "data_offsets"));
    if (begin > end)
        return tare_refuse("it ends at byte %zu, before its start at %zu", end, begin);
    out->bytes = end - begin;
    TARE_TRY(tare_tensor_place(out, file, data_start, begin));
    if (bytes_of_type(out->type) > 0 && needed != (double)out->bytes)
        return tare_refuse("its shape needs %.0f bytes of %.20s, but it has %zu", needed, out->type,
                           out->bytes);
    return TARE_OK;
}

static tare_status add_tensor(tare_model *model, const tare_model_file *file, size_t data_start,
                              tare_json_member member)
{
    tare_tensor found = {member.key, file->path, .type = tare_json_get_text(member.value, "dtype")};

    if (!found.type)
        return tare_refuse("it has no dtype");
    TARE_TRY(read_shape(&found, tare_json_get(member.value, "shape")));
    TARE_TRY(read_place(&found, tare_json_get(member.value, "data_offsets"), file, data_start));
    return tare_model_add_tensor(model, &found);
}

static tare_status add_tensors(tare_model *model, const tare_model_file *file, size_t data_start,
                               const tare_json *header)
{
    if (tare_json_kind_of(header) != TARE_JSON_OBJECT)
        return tare_refuse("the header is not an object");
    for (tare_json_member each = tare_json_first(header); each.key; each = tare_json_next(each)) {
        tare_status status = strcmp(each.key, "__metadata__") == 0
                                 ? TARE_OK
                                 : add_tensor(model, file, data_start, each);
        if (status != TARE_OK)
            return tare_fail(status, "tensor '%.200s': %s", each.key, tare_last_error());
    }
    return TARE_OK;
}

static const char *guess_at(const char *start)
{
    if (memcmp(start, "version ", 8) == 0)
        return " It looks like a pointer of Git LFS: run 'git lfs pull'.";
    return memcmp(start, "PK", 2) == 0
               ? " It looks like a PyTorch archive: convert it with safetensors.torch.save_file."
               : "";
}

tare_status tare_read_safetensors(tare_model *model, const tare_model_file *file)
{
    const char *start = (const char *)file->start;
    tare_json *header;
    uint64_t length;

    memcpy(&length, start, sizeof length);
    if (length > LONGEST_HEADER)
        return tare_refuse("not a safetensors file, nor GGUF: its header would have %zu bytes, and "
                           "the limit is %d.%s",
                           (size_t)length, LONGEST_HEADER, guess_at(start));
    if (length > file->bytes - sizeof length)
        return tare_refuse(
            "the header has %zu bytes, but the file only %zu. Was the download cut short?",
            (size_t)length, file->bytes);

    tare_status status = tare_json_parse(&header, start + sizeof length, length, DEEPEST);
    if (status != TARE_OK)
        return tare_fail(status, "in the header: %s", tare_last_error());
    status = add_tensors(model, file, sizeof length + length, header);
    tare_json_free(header);
    return status;
}
