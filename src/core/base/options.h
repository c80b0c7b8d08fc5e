/* Accepting size-versioned structs from programs built against another release. */
#ifndef TARE_CORE_BASE_OPTIONS_H
#define TARE_CORE_BASE_OPTIONS_H

#include <tare/base.h>

/* Copies `given`, which may be NULL, over the defaults in `chosen`. A struct from a later release
 * is refused only if it uses a field that this one lacks. */
tare_status tare_options_copy(void *chosen, size_t chosen_size, const void *given);

/* Fills as much of a caller's struct as its release has. */
tare_status tare_options_fill(void *out, const void *ours);

/* Item `index` of a caller's array of such structs, whose stride is the caller's struct size. */
const void *tare_options_at(const void *array, size_t index);

#endif
