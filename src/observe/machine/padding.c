#include <tare/machine.h>

#include "core/base/error.h"

tare_status tare_pad_shape(double *growth, size_t *shape, size_t rank, size_t tile_size,
                           double max_growth)
{
    TARE_REQUIRE(growth);
    if (rank > 0)
        TARE_REQUIRE(shape);
    if (tile_size == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "the tile size must be at least 1");
    if (max_growth != 0 && !(max_growth >= 1))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "max_growth is a factor of at least 1, such as 1.25, not %g", max_growth);

    bool empty = false;
    for (size_t i = 0; i < rank; i++) {
        if (shape[i] > SIZE_MAX - tile_size)
            return tare_fail(TARE_ERR_ARGUMENT, "a side of %zu is too long to pad", shape[i]);
        empty |= shape[i] == 0;
    }
    *growth = 1;
    for (size_t i = rank; i > 0 && i + 2 > rank; i--) {
        size_t side = shape[i - 1], padded = (side + tile_size - 1) / tile_size * tile_size;
        double grown = empty ? 1 : *growth * (double)padded / (double)side;
        if (max_growth == 0 || grown <= max_growth) {
            shape[i - 1] = padded;
            *growth = grown;
        }
    }
    return TARE_OK;
}
