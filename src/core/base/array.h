/* Arrays that grow. A zeroed one is empty. */
#ifndef TARE_CORE_BASE_ARRAY_H
#define TARE_CORE_BASE_ARRAY_H

#include "core/base/error.h"

/* Makes room for `needed` items. `items` is the address of the array's pointer. */
tare_status tare_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

typedef struct tare_doubles {
    double *values;
    size_t count, capacity;
} tare_doubles;

tare_status tare_doubles_push(tare_doubles *doubles, double value);

/* Owns its items. */
typedef struct tare_list {
    void **items;
    size_t count, capacity;
} tare_list;

/* The `release` for items that are only borrowed. */
void tare_keep(void *borrowed);

/* Takes `item` even on failure, when it calls `release`. NULL counts as a failed allocation. */
tare_status tare_list_push(tare_list *list, void *item, void (*release)(void *));
/* Appends text, to release with free. */
tare_status tare_list_printf(tare_list *list, const char *format, ...) TARE_PRINTF(2);
/* NULL past the end. */
void *tare_list_at(const tare_list *list, size_t index);
void tare_list_clear(tare_list *list, void (*release)(void *));

#endif
