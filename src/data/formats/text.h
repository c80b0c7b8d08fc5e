/* Text as editors, shells and spreadsheets save it. */
#ifndef TARE_DATA_FORMATS_TEXT_H
#define TARE_DATA_FORMATS_TEXT_H

#include "core/base/buffer.h"

/* Turns a file's bytes into UTF-8 with "\n" line ends, no byte-order mark, no zero characters, no
 * colours and no Markdown fence around it. Takes UTF-16 too, and reads stray bytes as Windows-1252.
 */
tare_status tare_text_decode(tare_buffer *text);

/* Whether `word` is one of those in `list`, which "|" separates, in any ASCII letter case. */
bool tare_is_one_of(const char *word, const char *list);

bool tare_starts_with(const char *text, const char *prefix);
bool tare_ends_with(const char *text, const char *suffix);
/* Past the end of the line that `text` is in. */
const char *tare_next_line(const char *text);

static inline bool tare_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char tare_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Empties a buffer but keeps its memory. Its text is then "", unless it has failed. */
void tare_buffer_rewind(tare_buffer *buffer);

#endif
