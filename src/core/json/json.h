/* Reads JSON as benchmark tools write it. This module alone knows json-c. */
#ifndef TARE_CORE_JSON_JSON_H
#define TARE_CORE_JSON_JSON_H

#include "core/json/json_writer.h"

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

/* A value within a longer text, so that a large file need not become one large tree. */
typedef struct tare_json_part {
    const char *text; /* the whole, for the line and column of a failure */
    size_t begin, end;
    size_t gap_begin, gap_end; /* left out, unless gap_end is 0 */
    const char *closing;       /* read after the end; NULL if the part may stop short */
} tare_json_part;

/* Also accepts what old tools left unescaped in text: line ends, tabs and backslashes. */
tare_status tare_json_parse_part(tare_json **out, const tare_json_part *part);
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

/* These take any value, and give NULL, NaN or false unless it has what is asked for. */
const tare_json *tare_json_get(const tare_json *object, const char *key);
const char *tare_json_get_text(const tare_json *object, const char *key);
double tare_json_get_number(const tare_json *object, const char *key);
bool tare_json_is_true(const tare_json *object, const char *key);
/* Of a number, or of text that spells one. */
double tare_json_to_number(const tare_json *value);

typedef struct tare_json_member {
    const char *key; /* NULL past the last member */
    const tare_json *value;
    void *position;
} tare_json_member;

/* In the document's order. Only an object has members. */
tare_json_member tare_json_first(const tare_json *object);
tare_json_member tare_json_next(tare_json_member member);

/* Writes a parsed value on one line. */
void tare_json_copy(tare_json_writer *writer, const tare_json *value);

#endif
