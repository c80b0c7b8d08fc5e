/* Finds the parts of JSON text without parsing it. Results are an object around one long array of
 * rows, which can so be parsed one at a time, and kept even if the file is truncated. */
#ifndef TARE_DATA_FORMATS_JSON_OUTLINE_H
#define TARE_DATA_FORMATS_JSON_OUTLINE_H

#include "core/json/json.h"

typedef struct tare_json_outline {
    tare_json_part head;  /* the value with no rows; if truncated, its complete part */
    const char *rows_key; /* NULL if it has no rows */
    size_t next_row, rows_end;
    size_t end;
    bool is_truncated;
    tare_json_part remainder; /* the incomplete value at a truncation */
} tare_json_outline;

/* Outlines the value at `begin` of zero-terminated text. */
tare_json_outline tare_json_outline_at(const char *text, size_t begin);

/* Parses the next complete row, if `*found`. */
tare_status tare_json_next_row(tare_json **out, bool *found, tare_json_outline *outline);

#endif
