/* Writes strict JSON, one value at a time. It needs no JSON library. */
#ifndef TARE_CORE_JSON_JSON_WRITER_H
#define TARE_CORE_JSON_JSON_WRITER_H

#include <tare/map.h>

#include "core/base/buffer.h"

/* A zeroed writer is ready. */
typedef struct tare_json_writer {
    tare_buffer out;
    size_t depth;
    size_t one_line_from; /* the depth from which containers stay on one line; 0 for none */
    bool has_item, after_key;
} tare_json_writer;

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void tare_json_open(tare_json_writer *writer, char bracket);
void tare_json_open_one_line(tare_json_writer *writer, char bracket);
void tare_json_close(tare_json_writer *writer, char bracket);
void tare_json_key(tare_json_writer *writer, const char *key);

/* NULL becomes null, and malformed UTF-8 becomes U+FFFD. */
void tare_json_text(tare_json_writer *writer, const char *text);
/* What is not finite becomes null. Whole numbers keep their ".0", so that they read as floats. */
void tare_json_number(tare_json_writer *writer, double value);
void tare_json_count(tare_json_writer *writer, size_t count);
/* A value that is JSON already. */
void tare_json_verbatim(tare_json_writer *writer, const char *json);
/* An object of text, on one line. */
void tare_json_texts(tare_json_writer *writer, const tare_map *map);

/* A key and its value, or the start of that. */
void tare_json_put_text(tare_json_writer *writer, const char *key, const char *text);
void tare_json_put_number(tare_json_writer *writer, const char *key, double value);
void tare_json_put_count(tare_json_writer *writer, const char *key, size_t count);
void tare_json_open_member(tare_json_writer *writer, const char *key, char bracket);

#endif
