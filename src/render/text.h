/* Users' text, made safe to show and measured in columns. */
#ifndef TARE_RENDER_TEXT_H
#define TARE_RENDER_TEXT_H

#include "core/base/buffer.h"

/* Adds text as part of one line, with control characters spelled out. */
void tare_add_escaped(tare_buffer *out, const char *text);

/* The columns that text takes once escaped. */
size_t tare_text_width(const char *text);
/* Adds at most `width` columns, dropping the middle of a longer text, and pads to that width. */
void tare_add_fitted(tare_buffer *out, const char *text, size_t width);
/* The same without padding. */
void tare_add_shortened(tare_buffer *out, const char *text, size_t widest);

static inline const char *tare_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
