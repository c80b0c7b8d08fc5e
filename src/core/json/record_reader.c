#include "core/json/record_reader.h"

#include <stdlib.h>
#include <string.h>
#include <tare/json.h>

#include "core/model/map.h"

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the model, which is six levels */
static void add_path(tare_buffer *path, const tare_place *place)
{
    if (!place->parent)
        return;
    add_path(path, place->parent);
    if (place->key)
        tare_buffer_printf(path, "%s%.100s", path->length ? "." : "", place->key);
    else
        tare_buffer_printf(path, "[%zu]", place->index);
}

tare_status tare_place_error(const tare_place *place, tare_status status)
{
    if (status == TARE_OK || status == TARE_ERR_MEMORY || status == TARE_ERR_INTERRUPTED)
        return status;

    tare_buffer path = {0};
    add_path(&path, place);
    tare_set_error("%s: %s", path.text ? path.text : "top level", tare_last_error());
    tare_buffer_clear(&path);
    return TARE_ERR_FORMAT;
}

#define fail_at(place, ...) tare_place_error(place, tare_fail(TARE_ERR_FORMAT, __VA_ARGS__))

tare_status tare_place_expect(const tare_place *place, tare_json_kind kind)
{
    tare_json_kind found = tare_json_kind_of(place->value);

    if (found == kind)
        return TARE_OK;
    return fail_at(place, "expected %s, found %s", tare_json_kind_name(kind),
                   tare_json_kind_name(found));
}

tare_status tare_place_enter(tare_place *out, const tare_place *object, const char *key,
                             tare_json_kind kind)
{
    *out = (tare_place){.parent = object, .key = key};
    tare_json_find(&out->value, object->value, key);
    return out->value ? tare_place_expect(out, kind) : TARE_OK;
}

tare_place tare_place_item(const tare_place *array, size_t index)
{
    return (tare_place){tare_json_item(array->value, index), array, NULL, index};
}

static tare_status read_number(double *out, const tare_place *place)
{
    if (place->value)
        TARE_TRY(tare_place_expect(place, TARE_JSON_NUMBER));
    *out = place->value ? tare_json_as_number(place->value) : NAN;
    return TARE_OK;
}

tare_status tare_place_refuse(const tare_place *place, const char *cause)
{
    return tare_place_error(place, tare_fail(TARE_ERR_FORMAT, "%s", cause));
}

tare_status tare_place_read_text(const char **out, const tare_place *place)
{
    TARE_TRY(tare_place_expect(place, TARE_JSON_TEXT));
    *out = tare_json_as_text(place->value);
    return TARE_OK;
}

tare_status tare_place_read_count(size_t *out, const tare_place *place, double largest)
{
    TARE_TRY(tare_place_expect(place, TARE_JSON_NUMBER));

    double number = tare_json_as_number(place->value);
    if (!(number >= 0 && number <= largest && number == floor(number)))
        return fail_at(place, "expected a whole number from 0 to %.0f, found %g", largest, number);
    *out = (size_t)number;
    return TARE_OK;
}

static tare_status read_choice(unsigned *out, const tare_place *place, const char *const *choices)
{
    TARE_TRY(tare_place_expect(place, TARE_JSON_TEXT));

    const char *text = tare_json_as_text(place->value);
    for (*out = 0; choices[*out]; ++*out) {
        if (strcmp(text, choices[*out]) == 0)
            return TARE_OK;
    }

    tare_buffer known = {0};
    for (size_t i = 0; choices[i]; i++)
        tare_buffer_printf(&known, "%s%s", i ? ", " : "", choices[i]);
    tare_status status = known.failed
                             ? tare_fail_memory()
                             : fail_at(place, "'%.60s' is not one of %s", text, known.text);
    tare_buffer_clear(&known);
    return status;
}

/* A record's arrays run in parallel. `*length` is SIZE_MAX until the first one is read. */
static tare_status read_array(void **out, size_t *length, const tare_place *place,
                              tare_field_type type)
{
    TARE_TRY(tare_place_expect(place, TARE_JSON_ARRAY));

    size_t found = tare_json_length(place->value);
    if (*length != SIZE_MAX && found != *length)
        return fail_at(place, "expected %zu items like the array beside it, found %zu", *length,
                       found);
    *length = found;
    *out = calloc(found + 1, sizeof(double));
    if (!*out)
        return tare_fail_memory();

    for (size_t i = 0; i < found; i++) {
        tare_place item = tare_place_item(place, i);
        size_t index = 0;
        if (type == TARE_FIELD_NUMBERS) {
            TARE_TRY(read_number((double *)*out + i, &item));
        } else {
            TARE_TRY(tare_place_read_count(&index, &item, UINT32_MAX));
            ((uint32_t *)*out)[i] = (uint32_t)index;
        }
    }
    return TARE_OK;
}

static tare_status read_field(void *record, size_t *length, const tare_field *field,
                              const tare_place *place)
{
    void *member = (char *)record + field->offset;

    switch (field->type) {
    case TARE_FIELD_TEXT:
        TARE_TRY(tare_place_expect(place, TARE_JSON_TEXT));
        *(const char **)member = tare_json_as_text(place->value);
        return TARE_OK;
    case TARE_FIELD_NUMBER:
        return read_number(member, place);
    case TARE_FIELD_COUNT:
        return tare_place_read_count(member, place, 0x1p53);
    case TARE_FIELD_CHOICE:
        return read_choice(member, place, field->choices);
    case TARE_FIELD_TAGS:
        return TARE_OK;
    default:
        return read_array(member, length, place, field->type);
    }
}

tare_status tare_record_read(tare_any_record *record, const tare_schema *schema,
                             const tare_place *object, const char *name)
{
    size_t length = SIZE_MAX;

    memcpy(record, schema->blank, schema->size);
    TARE_TRY(tare_place_expect(object, TARE_JSON_OBJECT));
    for (const tare_field *field = schema->fields; field->key; field++) {
        tare_place place = {.parent = object, .key = field->key};
        bool present = tare_json_find(&place.value, object->value, field->key);
        if (name && strcmp(field->key, "name") == 0)
            TARE_MEMBER(const char *, record, field->offset) = name;
        else if (!present && field->presence == TARE_REQUIRED)
            return fail_at(object, "the %s has no \"%s\"", schema->noun, field->key);
        else if (place.value || field->presence == TARE_REQUIRED)
            TARE_TRY(read_field(record, &length, field, &place));
    }
    if (length != SIZE_MAX)
        TARE_MEMBER(size_t, record, schema->length_offset) = length;
    return TARE_OK;
}

void tare_record_release(tare_any_record *record, const tare_schema *schema)
{
    for (const tare_field *field = schema->fields; field->key; field++) {
        if (field->type == TARE_FIELD_NUMBERS || field->type == TARE_FIELD_INDICES)
            free(TARE_MEMBER(void *, record, field->offset));
    }
}

tare_status tare_map_put_value(tare_map *map, const char *key, const tare_json *value)
{
    if (tare_json_kind_of(value) == TARE_JSON_TEXT)
        return tare_map_set(map, key, tare_json_as_text(value));

    tare_json_writer writer = {0};
    tare_json_copy(&writer, value);
    tare_status status =
        writer.out.failed ? tare_fail_memory() : tare_map_put_json(map, key, writer.out.text);
    tare_buffer_clear(&writer.out);
    return status;
}

tare_status tare_place_read_map(tare_map *map, const tare_place *object, const char *key)
{
    tare_place place;

    TARE_TRY(tare_place_enter(&place, object, key, TARE_JSON_OBJECT));
    for (tare_json_member at = tare_json_first(place.value); at.key; at = tare_json_next(at))
        TARE_TRY(tare_map_put_value(map, at.key, at.value));
    return TARE_OK;
}

tare_status tare_map_set_json(tare_map *map, const char *key, const char *json)
{
    tare_json *value;
    TARE_REQUIRE(map);
    TARE_REQUIRE(key);
    TARE_REQUIRE(json);

    /* In a Run's file the value sits two levels down, and must still be readable there. */
    tare_status status = tare_json_parse(&value, json, strlen(json), TARE_JSON_MOST_DEPTH - 2);
    if (status != TARE_OK)
        return tare_fail(status, "the value for '%s': %s", key, tare_last_error());
    status = tare_map_put_value(map, key, value);
    tare_json_free(value);
    return status;
}
