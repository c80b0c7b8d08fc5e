#include "core/json/json.h"

#include <json-c/json.h>

#include "core/base/number.h"

void tare_json_free(tare_json *document)
{
    json_object_put(document);
}

tare_json_kind tare_json_kind_of(const tare_json *value)
{
    static const tare_json_kind kinds[] = {
        [json_type_null] = TARE_JSON_NULL,     [json_type_boolean] = TARE_JSON_BOOLEAN,
        [json_type_double] = TARE_JSON_NUMBER, [json_type_int] = TARE_JSON_NUMBER,
        [json_type_object] = TARE_JSON_OBJECT, [json_type_array] = TARE_JSON_ARRAY,
        [json_type_string] = TARE_JSON_TEXT,
    };

    return kinds[json_object_get_type(value)];
}

const char *tare_json_kind_name(tare_json_kind kind)
{
    static const char *const names[] = {"null", "true or false", "a number",
                                        "text", "an array",      "an object"};

    return names[kind];
}

double tare_json_as_number(const tare_json *number)
{
    return json_object_get_double(number);
}

const char *tare_json_as_text(const tare_json *text)
{
    return json_object_get_string((json_object *)text);
}

size_t tare_json_length(const tare_json *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

const tare_json *tare_json_item(const tare_json *array, size_t index)
{
    return json_object_array_get_idx(array, index);
}

bool tare_json_find(const tare_json **member, const tare_json *object, const char *key)
{
    return json_object_object_get_ex(object, key, (json_object **)member);
}

const tare_json *tare_json_get(const tare_json *object, const char *key)
{
    const tare_json *member = NULL;

    tare_json_find(&member, object, key);
    return member;
}

const char *tare_json_get_text(const tare_json *object, const char *key)
{
    const tare_json *member = tare_json_get(object, key);

    return tare_json_kind_of(member) == TARE_JSON_TEXT ? tare_json_as_text(member) : NULL;
}

double tare_json_get_number(const tare_json *object, const char *key)
{
    return tare_json_to_number(tare_json_get(object, key));
}

bool tare_json_is_true(const tare_json *object, const char *key)
{
    const tare_json *member = tare_json_get(object, key);

    return tare_json_kind_of(member) == TARE_JSON_BOOLEAN && json_object_get_boolean(member);
}

double tare_json_to_number(const tare_json *value)
{
    if (tare_json_kind_of(value) != TARE_JSON_TEXT)
        return tare_json_kind_of(value) == TARE_JSON_NUMBER ? tare_json_as_number(value) : NAN;

    const char *text = tare_json_as_text(value);
    char *end;
    double number = tare_read_double(text, &end);
    return end > text && !*end ? number : NAN;
}

static tare_json_member member_at(struct lh_entry *entry)
{
    if (!entry)
        return (tare_json_member){0};
    return (tare_json_member){lh_entry_k(entry), lh_entry_v(entry), entry};
}

tare_json_member tare_json_first(const tare_json *object)
{
    const struct lh_table *members = json_object_get_object(object);

    return member_at(members ? members->head : NULL);
}

tare_json_member tare_json_next(tare_json_member member)
{
    return member_at(((struct lh_entry *)member.position)->next);
}

/* NOLINTNEXTLINE(misc-no-recursion): parsing has bounded the depth */
void tare_json_copy(tare_json_writer *writer, const tare_json *value)
{
    switch (json_object_get_type(value)) {
    case json_type_null:
        tare_json_text(writer, NULL);
        break;
    case json_type_boolean:
    case json_type_int:
        tare_json_verbatim(writer, json_object_get_string((json_object *)value));
        break;
    case json_type_double:
        tare_json_number(writer, tare_json_as_number(value));
        break;
    case json_type_string:
        tare_json_text(writer, tare_json_as_text(value));
        break;
    case json_type_array:
        tare_json_open_one_line(writer, '[');
        for (size_t i = 0; i < tare_json_length(value); i++)
            tare_json_copy(writer, tare_json_item(value, i));
        tare_json_close(writer, ']');
        break;
    case json_type_object:
        tare_json_open_one_line(writer, '{');
        for (tare_json_member at = tare_json_first(value); at.key; at = tare_json_next(at)) {
            tare_json_key(writer, at.key);
            tare_json_copy(writer, at.value);
        }
        tare_json_close(writer, '}');
        break;
    }
}
