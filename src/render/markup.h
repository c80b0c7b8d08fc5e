/* Text, headings and tables. Only a `style` and a `tag` are written as they are given. */
#ifndef TARE_RENDER_MARKUP_H
#define TARE_RENDER_MARKUP_H

#include "core/base/buffer.h"

/* A table shows at most this many, so that a page stays quick. */
enum {
    TARE_MOST_ROWS = 3000
};

/* Safe in an element and in an attribute. */
void tare_html_text(tare_buffer *out, const char *text);
void tare_html_element(tare_buffer *out, const char *tag, const char *style, const char *text);
void tare_html_printf(tare_buffer *out, const char *tag, const char *style, const char *format, ...)
    TARE_PRINTF(4);
/* The same, and empties the buffer. */
void tare_html_take(tare_buffer *out, const char *tag, const char *style, tare_buffer *text);
/* For a sentence that quotes its names as Markdown does. It is cut up in place. */
void tare_html_sentence(tare_buffer *out, const char *tag, const char *style, char *sentence);

/* A table is opened, given its headings, and then rows of cells. The style "number" aligns right.
 */
void tare_html_table_open(tare_buffer *out);
void tare_html_row(tare_buffer *out, size_t index);
/* A cell that sorts by `key`, and is empty if that is NaN. */
void tare_html_number(tare_buffer *out, double key, const char *text);
void tare_html_quantity(tare_buffer *out, double value, const char *unit);
/* `total` is at least one, and counts the rows past TARE_MOST_ROWS that were left out. */
void tare_html_table_close(tare_buffer *out, size_t total);

/* For a heading each; those that begin with # are of numbers. They end in NULL. */
#define TARE_HEADINGS(out, ...) tare_html_headings(out, (const char *const[]){__VA_ARGS__, NULL})
void tare_html_headings(tare_buffer *out, const char *const *headings);

/* Says how many of `total` charts are not drawn, if that is over `most`. */
void tare_html_left_out(tare_buffer *out, size_t total, size_t most);

#endif
