/* The GGUF format, in versions 2 and 3: counts, metadata, each tensor's description, padding, and
 * the tensors' bytes. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/pattern.h"
#include "ml/weights/model_file.h"

enum {
    MOST_ENTRIES = 1000000, /* of tensors, and of metadata */
    LONGEST_NAME = 1023,
    MOST_RANK = 4,
    DEEPEST = 8, /* arrays in arrays */
    DEFAULT_ALIGNMENT = 32,
    VALUE_UINT32 = 4,
    VALUE_TEXT = 8,
    VALUE_ARRAY = 9
};

/* By the number of a metadata value's type. */
static const size_t value_bytes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

typedef struct tensor_type {
    const char *name;
    size_t block_weights, block_bytes;
} tensor_type;

static const tensor_type tensor_types[] = {{"F32", 1, 4},          {"F16", 1, 2},
                                           {"Q4_0", 32, 18},       {"Q4_1", 32, 20},
                                           [6] = {"Q5_0", 32, 22}, {"Q5_1", 32, 24},
                                           {"Q8_0", 32, 34},       {"Q8_1", 32, 36},
                                           {"Q2_K", 256, 84},      {"Q3_K", 256, 110},
                                           {"Q4_K", 256, 144},     {"Q5_K", 256, 176},
                                           {"Q6_K", 256, 210},     {"Q8_K", 256, 292},
                                           {"IQ2_XXS", 256, 66},   {"IQ2_XS", 256, 74},
                                           {"IQ3_XXS", 256, 98},   {"IQ1_S", 256, 50},
                                           {"IQ4_NL", 32, 18},     {"IQ3_S", 256, 110},
                                           {"IQ2_S", 256, 82},     {"IQ4_XS", 256, 136},
                                           {"I8", 1, 1},           {"I16", 1, 2},
                                           {"I32", 1, 4},          {"I64", 1, 8},
                                           {"F64", 1, 8},          {"IQ1_M", 256, 56},
                                           {"BF16", 1, 2},         [34] = {"TQ1_0", 256, 54},
                                           {"TQ2_0", 256, 66},     [39] = {"MXFP4", 32, 17},
                                           {"NVFP4", 64, 36},      {"Q1_0", 128, 18}};

typedef struct header {
    const tare_model_file *file;
    size_t at, alignment;
    char name[LONGEST_NAME + 1]; /* of the entry being read */
} header;

static tare_status skip(header *self, size_t count, size_t size)
{
    if (count > (self->file->bytes - self->at) / size)
        return tare_refuse(
            "from byte %zu, the header runs past the end of the file. Was the download cut short?",
            self->at);
    self->at += count * size;
    return TARE_OK;
}

/* Little-endian, as every supported machine is. */
static tare_status read_number(size_t *out, header *self, size_t size)
{
    *out = 0;
    TARE_TRY(skip(self, 1, size));
    memcpy(out, self->file->start + self->at - size, size);
    return TARE_OK;
}

static tare_status read_name(header *self)
{
    size_t length;

    *self->name = '\0';
    TARE_TRY(read_number(&length, self, 8));
    if (length > LONGEST_NAME)
        return tare_refuse("the name at byte %zu has %zu bytes, and the limit is %d", self->at,
                           length, LONGEST_NAME);
    TARE_TRY(skip(self, length, 1));
    memcpy(self->name, self->file->start + self->at - length, length);
    self->name[length] = '\0';
    return TARE_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST */
static tare_status skip_values(header *self, size_t type, size_t count, int depth)
{
    if (type >= TARE_COUNT_OF(value_bytes))
        return tare_refuse("%zu is not a type of value", type);
    if (depth > DEEPEST)
        return tare_refuse("arrays are nested more than %d deep", DEEPEST);
    if (value_bytes[type])
        return skip(self, count, value_bytes[type]);

    for (size_t i = 0, inner = 0, length; i < count; i++) {
        if (type == VALUE_ARRAY)
            TARE_TRY(read_number(&inner, self, 4));
        TARE_TRY(read_number(&length, self, 8));
        TARE_TRY(type == VALUE_TEXT ? skip(self, length, 1)
                                    : skip_values(self, inner, length, depth + 1));
    }
    return TARE_OK;
}

static tare_status read_metadata(tare_model *model, header *self)
{
    size_t type;

    TARE_TRY(read_name(self));
    TARE_TRY(read_number(&type, self, 4));
    model->pools |= tare_pattern_matches("*.pooling_type", self->name);
    if (strcmp(self->name, "general.alignment") != 0)
        return skip_values(self, type, 1, 0);

    TARE_TRY(read_number(&self->alignment, self, 4));
    return type == VALUE_UINT32 && __builtin_popcountl(self->alignment) == 1
               ? TARE_OK
               : tare_refuse("it must be a power of two, of 32 bits");
}

/* The file has the innermost side first. `columns` is that one. */
static tare_status read_shape(tare_tensor *out, size_t *columns, header *self)
{
    size_t sides[MOST_RANK] = {1};

    TARE_TRY(read_number(&out->rank, self, 4));
    if (out->rank > MOST_RANK)
        return tare_refuse("it has %zu dimensions, and the limit is %d", out->rank, MOST_RANK);
    out->count = 1;
    for (size_t i = 0; i < out->rank; i++) {
        TARE_TRY(read_number(&sides[i], self, 8));
        if (__builtin_mul_overflow(out->count, sides[i], &out->count) || out->count >> 56)
            return tare_refuse("its shape has too many elements to count");
    }
    for (size_t i = 0; i < out->rank && i < TARE_COUNT_OF(out->sides); i++)
        out->sides[i] = sides[out->rank - 1 - i];
    *columns = sides[0];
    return TARE_OK;
}

/* Without a model, it only passes over the description. */
static tare_status read_tensor(tare_model *model, header *self, size_t data_start)
{
    char unknown[32];
    tare_tensor found = {self->name, self->file->path, unknown, .has_blocks = true};
    size_t columns, number, offset;

    TARE_TRY(read_name(self));
    TARE_TRY(read_shape(&found, &columns, self));
    TARE_TRY(read_number(&number, self, 4));
    TARE_TRY(read_number(&offset, self, 8));
    if (!model)
        return TARE_OK;

    tare_format(unknown, sizeof unknown, "type %zu", number);
    if (number < TARE_COUNT_OF(tensor_types) && tensor_types[number].name) {
        const tensor_type *type = &tensor_types[number];
        if (columns % type->block_weights != 0)
            return tare_refuse("its %zu columns are not whole blocks of %s, which have %zu",
                               columns, type->name, type->block_weights);
        found.type = type->name;
        found.has_blocks = type->block_weights > 1;
        found.bytes = found.count / type->block_weights * type->block_bytes;
    }
    if (offset % self->alignment != 0)
        return tare_refuse("its offset, %zu, is not a multiple of %zu", offset, self->alignment);
    TARE_TRY(tare_tensor_place(&found, self->file, data_start, offset));
    return tare_model_add_tensor(model, &found);
}

static tare_status name_entry(tare_status status, const header *self, const char *kind,
                              size_t index)
{
    if (status == TARE_OK)
        return TARE_OK;
    return *self->name ? tare_fail(status, "%s '%.200s': %s", kind, self->name, tare_last_error())
                       : tare_fail(status, "%s number %zu: %s", kind, index + 1, tare_last_error());
}

static tare_status read_counts(size_t *tensors, size_t *keys, header *self)
{
    size_t version;

    TARE_TRY(read_number(&version, self, 4));
    if (version > 0 && (version & 0xffff) == 0)
        return tare_refuse("it is GGUF for a big-endian machine");
    if (version != 2 && version != 3)
        return tare_refuse("it is GGUF of version %zu, and tare reads 2 and 3", version);
    TARE_TRY(read_number(tensors, self, 8));
    TARE_TRY(read_number(keys, self, 8));
    if (*tensors > MOST_ENTRIES || *keys > MOST_ENTRIES)
        return tare_refuse("it claims %zu tensors and %zu keys, and the limit is %d of each",
                           *tensors, *keys, MOST_ENTRIES);
    return TARE_OK;
}

tare_status tare_read_gguf(tare_model *model, const tare_model_file *file)
{
    header self = {file, strlen("GGUF"), DEFAULT_ALIGNMENT, ""};
    size_t tensors, keys;

    TARE_TRY(read_counts(&tensors, &keys, &self));
    for (size_t i = 0; i < keys; i++)
        TARE_TRY(name_entry(read_metadata(model, &self), &self, "key", i));

    /* Offsets count from the end of the descriptions, so those are read twice. */
    size_t descriptions = self.at;
    for (size_t i = 0; i < tensors; i++)
        TARE_TRY(name_entry(read_tensor(NULL, &self, 0), &self, "tensor", i));
    size_t data_start = (self.at + self.alignment - 1) / self.alignment * self.alignment;
    self.at = descriptions;
    for (size_t i = 0; i < tensors; i++)
        TARE_TRY(name_entry(read_tensor(model, &self, data_start), &self, "tensor", i));
    return TARE_OK;
}
