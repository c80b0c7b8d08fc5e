/* Reads JSON from a file of any size, gzipped or not, one value at a time. json-c would build every
 * value, which is slower than Python. Values that are skipped are checked only for their brackets.
 *
 * The first problem is kept, and from then on the stream seems to have ended. */
#ifndef TARE_DATA_FORMATS_TRACE_JSON_STREAM_H
#define TARE_DATA_FORMATS_TRACE_JSON_STREAM_H

#include <stdio.h>

#include "core/base/buffer.h"

typedef struct tare_json_stream {
    struct gzFile_s *file;
    const char *at, *end; /* within `chunk`, which has a quote at `end` to stop searches */
    size_t bytes_before;  /* the chunk */
    tare_status status;
    tare_buffer key;
    char chunk[(1 << 18) + 1];
} tare_json_stream;

/* "-" is standard input. */
tare_status tare_stream_open(tare_json_stream **out, const char *path);
void tare_stream_close(tare_json_stream *self);

/* The first character of what comes next, or EOF. */
int tare_stream_peek(tare_json_stream *self);
/* Fails at this place, unless it has failed already. */
void tare_stream_refuse(tare_json_stream *self, const char *problem);

/* For the loop over an object or an array that comes next, with a `count` that starts at 0. Each is
 * false at its end. The first sets `key`. */
bool tare_stream_member(tare_json_stream *self, size_t *count);
bool tare_stream_item(tare_json_stream *self, size_t *count);

/* Replaces `out` with a string's text, or with a number or a word as it is written. */
void tare_stream_text(tare_buffer *out, tare_json_stream *self);
void tare_stream_skip(tare_json_stream *self);

#endif
