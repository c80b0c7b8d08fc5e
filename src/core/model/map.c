#include "core/model/map.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/secret.h"

static tare_status put(tare_map *map, const char *key, const char *text, bool is_json)
{
    size_t size = strlen(text) + 1;
    tare_map_value *value = malloc(sizeof *value + size);

    if (value) {
        value->is_json = is_json;
        memcpy(value->text, text, size);
        tare_hide_passwords(value->text);
    }
    return tare_table_put(&map->values, key, value, free);
}

tare_status tare_map_set(tare_map *map, const char *key, const char *text)
{
    TARE_REQUIRE(map);
    TARE_REQUIRE(key);
    TARE_REQUIRE(text);
    return put(map, key, text, false);
}

tare_status tare_map_set_number(tare_map *map, const char *key, double number)
{
    TARE_REQUIRE(map);
    TARE_REQUIRE(key);
    if (!isfinite(number))
        return tare_fail(TARE_ERR_ARGUMENT, "the value for '%s' is not finite", key);
    return put(map, key, tare_format_exactly(number).text, true);
}

tare_status tare_map_put_json(tare_map *map, const char *key, const char *json)
{
    return put(map, key, json, true);
}

const char *tare_map_get(const tare_map *map, const char *key)
{
    const tare_map_value *value = map && key ? tare_table_get(&map->values, key) : NULL;

    return value ? value->text : NULL;
}

const char *tare_map_key_at(const tare_map *map, size_t index)
{
    return map && index < map->values.count ? map->values.entries[index].key : NULL;
}

tare_status tare_map_update(tare_map *map, const tare_map *source)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(source, i)); i++) {
        const tare_map_value *value = tare_table_at(&source->values, i);
        TARE_TRY(put(map, key, value->text, value->is_json));
    }
    return TARE_OK;
}

bool tare_map_equal(const tare_map *a, const tare_map *b)
{
    size_t count = 0;

    for (const char *key; (key = tare_map_key_at(a, count)); count++) {
        const char *other = tare_map_get(b, key);
        if (!other || strcmp(other, tare_map_get(a, key)) != 0)
            return false;
    }
    return !tare_map_key_at(b, count);
}

void tare_map_clear(tare_map *map)
{
    tare_table_clear(&map->values, free);
}

const char *tare_map_next_conflict(const tare_map *map, const tare_map *other, size_t *position)
{
    for (const char *key; (key = tare_map_key_at(map, (*position)++));) {
        const char *value = tare_map_get(other, key);
        if (value && strcmp(value, tare_map_get(map, key)) != 0)
            return key;
    }
    return NULL;
}
