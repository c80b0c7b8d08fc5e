#include "core/model/identity.h"

#include <stdlib.h>
#include <string.h>

#include "core/model/map.h"

/* A length in front keeps any text from passing for a separator. */
static void add_part(tare_buffer *out, const char *text)
{
    char digits[24], *first = digits + sizeof digits;
    size_t length = strlen(text);

    *--first = ':';
    for (size_t rest = length; rest > 0 || *first == ':'; rest /= 10)
        *--first = (char)('0' + rest % 10);
    tare_buffer_add_bytes(out, first, (size_t)(digits + sizeof digits - first));
    tare_buffer_add_bytes(out, text, length);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void tare_add_identity(tare_buffer *out, const char *name, const char *scenario,
                       const tare_map *tags)
{
    size_t count = tags ? tags->values.count : 0;

    add_part(out, name);
    add_part(out, scenario);
    if (count == 0)
        return;

    const char **keys = malloc(count * sizeof *keys);
    if (!keys) {
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = tare_map_key_at(tags, i);
    qsort(keys, count, sizeof *keys, by_text);
    for (size_t i = 0; i < count; i++) {
        add_part(out, keys[i]);
        add_part(out, tare_map_get(tags, keys[i]));
    }
    free(keys);
}

void tare_add_point_identity(tare_buffer *out, const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);

    tare_add_identity(out, info->name, info->scenario, tare_point_tags(point));
}
