#ifndef TARE_CORE_MODEL_MAP_H
#define TARE_CORE_MODEL_MAP_H

#include <tare/map.h>

#include "core/base/table.h"

/* Keeping structured values as JSON text lets a Run carry any metadata without a JSON library. */
typedef struct tare_map_value {
    bool is_json;
    char text[];
} tare_map_value;

/* A zeroed map is empty. */
struct tare_map {
    tare_table values;
};

/* `json` must be one strict JSON value. */
tare_status tare_map_put_json(tare_map *map, const char *key, const char *json);
/* Sets every key of `source`, which may be NULL. */
tare_status tare_map_update(tare_map *map, const tare_map *source);
/* In any order. */
bool tare_map_equal(const tare_map *a, const tare_map *b);
/* The next key of `map`, from `*position` on, that `other` has with another value, or NULL. */
const char *tare_map_next_conflict(const tare_map *map, const tare_map *other, size_t *position);
void tare_map_clear(tare_map *map);

/* As tare_map_get, but "" if the key is absent. */
static inline const char *tare_map_text(const tare_map *map, const char *key)
{
    return tare_map_get(map, key) ? tare_map_get(map, key) : "";
}

#endif
