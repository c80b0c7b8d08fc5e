/* Text by key, in insertion order: tags, conditions, environment and metadata. A map belongs to
 * the Run or Point that it came from. To the functions that read, NULL is an empty map. */
#ifndef TARE_MAP_H
#define TARE_MAP_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef struct tare_map tare_map;

/* Each replaces any value that the key had. A number must be finite. */
TARE_API tare_status tare_map_set(tare_map *map, const char *key, const char *text);
TARE_API tare_status tare_map_set_number(tare_map *map, const char *key, double number);

/* NULL if the key is absent. A value that is not text is given as JSON, such as "16" or "[1,2]".
 * Valid until the key is set again. */
TARE_API const char *tare_map_get(const tare_map *map, const char *key);

/* NULL past the last key. */
TARE_API const char *tare_map_key_at(const tare_map *map, size_t index);

TARE_END_DECLS

#endif
