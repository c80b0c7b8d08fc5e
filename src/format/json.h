/* Reads JSON as benchmark tools write it. This module alone knows json-c. */
#ifndef TARE_FORMAT_JSON_H
#define TARE_FORMAT_JSON_H

#include "format/json_writer.h"

enum {
    TARE_JSON_MOST_BYTES = 512 << 20,
    TARE_JSON_MOST_DEPTH = 100
};

/* A value in a parsed document. NULL is JSON's null. */
typedef struct json_object tare_json;

typedef enum tare_json_kind {
    TARE_JSON_NULL,
    TARE_JSON_BOOLEAN,
    TARE_JSON_NUMBER,
    TARE_JSON_TEXT,
    TARE_JSON_ARRAY,
    TARE_JSON_OBJECT
} tare_json_kind;

/* Accepts a byte-order mark, and NaN and infinity in their usual spellings. A failure's message
 * begins with the line and column. */
tare_status tare_json_parse(tare_json **out, const char *text, size_t length, int most_depth);
void tare_json_free(tare_json *document);

tare_json_kind tare_json_kind_of(const tare_json *value);
/* "a number", "an array", … */
const char *tare_json_kind_name(tare_json_kind kind);

/* Each needs a value of its kind. */
double tare_json_as_number(const tare_json *number);
const char *tare_json_as_text(const tare_json *text);
size_t tare_json_length(const tare_json *array);
const tare_json *tare_json_item(const tare_json *array, size_t index);
/* Returns whether the key is present, which tells an absent member from a null one. */
bool tare_json_find(const tare_json **member, const tare_json *object, const char *key);

typedef struct tare_json_member {
    const char *key; /* NULL past the last member */
    const tare_json *value;
    void *position;
} tare_json_member;

/* In the document's order. A null value has no members. */
tare_json_member tare_json_first(const tare_json *object);
tare_json_member tare_json_next(tare_json_member member);

/* Writes a parsed value on one line. */
void tare_json_copy(tare_json_writer *writer, const tare_json *value);

#endif
