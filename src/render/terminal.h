/* Putting users' text on a terminal. */
#ifndef TARE_RENDER_TERMINAL_H
#define TARE_RENDER_TERMINAL_H

#include "core/base/buffer.h"

/* ANSI styles. */
#define TARE_PLAIN ""
#define TARE_BOLD "1"
#define TARE_DIM "2"
#define TARE_RED "1;31"
#define TARE_GREEN "1;32"
#define TARE_YELLOW "33"
#define TARE_CYAN "36"

typedef struct tare_screen {
    tare_buffer out;
    bool color;
    bool markdown; /* text is escaped for Markdown too, and styles that stand out are bold */
} tare_screen;

/* Adds text as part of one line, with control characters spelled out. */
void tare_add_escaped(tare_buffer *out, const char *text);

/* The same, in a style. */
void tare_screen_add(tare_screen *screen, const char *style, const char *text);
/* The same for a buffer, which is emptied. */
void tare_screen_take(tare_screen *screen, const char *style, tare_buffer *text);
/* The same, and a newline. Nothing for an empty buffer. */
void tare_screen_take_line(tare_screen *screen, const char *style, tare_buffer *text);
/* The same as a heading, set off from what came before. */
void tare_screen_take_heading(tare_screen *screen, tare_buffer *text);
/* A paragraph that begins with a word such as "warning". */
void tare_screen_add_note(tare_screen *screen, const char *heading, const char *text);
/* Text of several lines, each after the first indented. */
void tare_screen_add_lines(tare_screen *screen, const char *text, size_t indent);

/* The columns that text takes once escaped. */
size_t tare_text_width(const char *text);
/* Adds at most `width` columns, dropping the middle of a longer text, and pads to that width. */
void tare_add_fitted(tare_buffer *out, const char *text, size_t width);

#endif
