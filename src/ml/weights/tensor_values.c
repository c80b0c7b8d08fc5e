/* A tensor's values as floats. The format does not align them. */
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/half.h"
#include "ml/weights/model.h"

enum {
    BAND_ROWS = 16 /* that are transposed together, which fills whole cache lines */
};

typedef enum float_type {
    F32,
    F16,
    BF16,
    OTHER
} float_type;

static float_type type_of(const tare_tensor *tensor)
{
    static const char *const names[] = {"F32", "F16", "BF16"};
    float_type type = F32;

    while (type < OTHER && strcmp(tensor->type, names[type]) != 0)
        type++;
    return type;
}

bool tare_tensor_is_readable(const tare_tensor *tensor)
{
    return type_of(tensor) != OTHER;
}

static float value_at(const uint8_t *data, float_type type, size_t index)
{
    uint16_t half;
    float value;

    if (type == F32) {
        memcpy(&value, data + index * sizeof value, sizeof value);
        return value;
    }
    memcpy(&half, data + index * sizeof half, sizeof half);
    return type == F16 ? tare_from_half(half) : tare_float_of((uint32_t)half << 16);
}

void tare_tensor_read(float *out, const tare_tensor *tensor, bool transpose)
{
    size_t rows = tensor->sides[0], columns = tensor->sides[1];
    float_type type = type_of(tensor);

    for (size_t i = 0; !transpose && i < tensor->count; i++)
        out[i] = value_at(tensor->data, type, i);
    for (size_t band = 0; transpose && band < rows; band += BAND_ROWS) {
        for (size_t column = 0; column < columns; column++) {
            for (size_t row = band; row < band + BAND_ROWS && row < rows; row++)
                out[column * rows + row] = value_at(tensor->data, type, row * columns + column);
        }
    }
}

void tare_tensor_release(const tare_tensor *tensor)
{
    size_t into_page = (uintptr_t)tensor->data % (size_t)getpagesize();

    madvise((void *)(tensor->data - into_page), into_page + tensor->bytes, MADV_DONTNEED);
}
