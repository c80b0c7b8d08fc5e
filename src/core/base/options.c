#include "core/base/options.h"

#include <string.h>

#include "core/base/error.h"

enum {
    LARGEST_PLAUSIBLE_SIZE = 4096
};

static tare_status check_size(size_t size)
{
    if (size >= sizeof size && size <= LARGEST_PLAUSIBLE_SIZE)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT,
                     "a struct's size field is %zu: start the struct from its _INIT macro", size);
}

tare_status tare_options_copy(void *chosen, size_t chosen_size, const void *given)
{
    if (!given)
        return TARE_OK;

    const unsigned char *bytes = given;
    size_t given_size = *(const size_t *)given;
    TARE_TRY(check_size(given_size));
    for (size_t i = chosen_size; i < given_size; i++) {
        if (bytes[i] != 0)
            return tare_fail(TARE_ERR_ARGUMENT, "a struct uses a field that tare " TARE_VERSION
                                                " lacks: link a later libtare");
    }
    memcpy(chosen, given, given_size < chosen_size ? given_size : chosen_size);
    *(size_t *)chosen = chosen_size;
    return TARE_OK;
}

tare_status tare_options_fill(void *out, const void *ours)
{
    size_t size = *(size_t *)out, our_size = *(const size_t *)ours;

    TARE_TRY(check_size(size));
    memcpy(out, ours, size < our_size ? size : our_size);
    *(size_t *)out = size;
    return TARE_OK;
}

const void *tare_options_at(const void *array, size_t index)
{
    return (const char *)array + index * *(const size_t *)array;
}
