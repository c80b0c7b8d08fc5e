/* Runs as JSON (docs/data/format.md). Doubles survive a round trip exactly, in any locale.
 * Only the functions that read need json-c and zlib when linking statically. */
#ifndef TARE_JSON_H
#define TARE_JSON_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* Strict JSON that ends in a newline. Release it with tare_free. */
TARE_API tare_status tare_run_to_json(char **out, const tare_run *run);

/* Replaces a regular file atomically, so a failure leaves the old one whole. */
TARE_API tare_status tare_run_save(const tare_run *run, const char *path);

/* The same for any text, such as a report. */
TARE_API tare_status tare_text_save(const char *text, const char *path);

/* `source` names the text in error messages, and may be NULL. */
TARE_API tare_status tare_run_from_json(tare_run **out, const char *text, size_t length,
                                        const char *source);

/* `text` as a JSON string, in which malformed UTF-8 has become U+FFFD. NULL gives null. */
TARE_API tare_status tare_text_to_json(char **out, const char *text);

/* Stores any JSON value in a Run's environment or metadata. */
TARE_API tare_status tare_map_set_json(tare_map *map, const char *key, const char *json);

TARE_END_DECLS

#endif
