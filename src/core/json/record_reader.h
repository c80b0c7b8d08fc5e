/* Typed access to a parsed document, with errors that name the place: points[2].metrics.time. */
#ifndef TARE_CORE_JSON_RECORD_READER_H
#define TARE_CORE_JSON_RECORD_READER_H

#include "core/json/json.h"
#include "core/model/schema.h"

/* A value and how it was reached. The root has no parent. */
typedef struct tare_place {
    const tare_json *value;
    const struct tare_place *parent;
    const char *key; /* NULL for an item of an array */
    size_t index;
} tare_place;

/* Turns the failure of the step just taken into one about the file, at this place. */
tare_status tare_place_error(const tare_place *place, tare_status status);
tare_status tare_place_refuse(const tare_place *place, const char *cause);
tare_status tare_place_expect(const tare_place *place, tare_json_kind kind);

/* A member that is absent, null, or of this kind. */
tare_status tare_place_enter(tare_place *out, const tare_place *object, const char *key,
                             tare_json_kind kind);
tare_place tare_place_item(const tare_place *array, size_t index);

tare_status tare_place_read_text(const char **out, const tare_place *place);
tare_status tare_place_read_count(size_t *out, const tare_place *place, double largest);

/* Reads an object's fields into `record`, whose text then points into the document. Release it
 * with tare_record_release even after a failure. Tags are left for the caller. `name`, if given,
 * stands in for the object's own. */
tare_status tare_record_read(tare_any_record *record, const tare_schema *schema,
                             const tare_place *object, const char *name);
void tare_record_release(tare_any_record *record, const tare_schema *schema);

tare_status tare_map_put_value(tare_map *map, const char *key, const tare_json *value);
/* Copies the members of the object at `key`, if there is one. */
tare_status tare_place_read_map(tare_map *map, const tare_place *object, const char *key);

#endif
