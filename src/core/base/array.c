#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"

tare_status tare_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return TARE_OK;

    size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *block;
    memcpy(&block, items, sizeof block);
    block = reallocarray(block, grown, item_size);
    if (!block)
        return tare_fail_memory();
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return TARE_OK;
}

tare_status tare_doubles_push(tare_doubles *doubles, double value)
{
    TARE_TRY(tare_reserve(&doubles->values, &doubles->capacity, doubles->count + 1, sizeof value));
    doubles->values[doubles->count++] = value;
    return TARE_OK;
}

tare_status tare_list_push(tare_list *list, void *item, void (*release)(void *))
{
    if (!item)
        return tare_fail_memory();

    tare_status status = tare_reserve(&list->items, &list->capacity, list->count + 1, sizeof item);
    if (status == TARE_OK)
        list->items[list->count++] = item;
    else
        release(item);
    return status;
}

tare_status tare_list_printf(tare_list *list, const char *format, ...)
{
    char text[TARE_ERROR_SIZE];
    va_list arguments;

    va_start(arguments, format);
    tare_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    return tare_list_push(list, strdup(text), free);
}

void *tare_list_at(const tare_list *list, size_t index)
{
    return index < list->count ? list->items[index] : NULL;
}

void tare_list_clear(tare_list *list, void (*release)(void *))
{
    for (size_t i = 0; i < list->count; i++)
        release(list->items[i]);
    free(list->items);
    *list = (tare_list){0};
}

void tare_keep(void *borrowed)
{
    (void)borrowed;
}
