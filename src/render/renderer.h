/* What turns a document's blocks into one medium. Each appends to `doc->out`. */
#ifndef TARE_RENDER_RENDERER_H
#define TARE_RENDER_RENDERER_H

#include "render/document.h"

typedef struct tare_renderer {
    /* Around a paragraph of `doc->role`. `style` is that of its first span. */
    void (*begin)(tare_doc *doc, tare_style style);
    void (*end)(tare_doc *doc);
    void (*span)(tare_doc *doc, tare_style style, const char *text);
    void (*line_break)(tare_doc *doc, size_t indent);
    void (*table)(tare_doc *doc, tare_grid *grid);
} tare_renderer;

extern const tare_renderer tare_terminal_renderer, tare_markdown_renderer, tare_html_renderer;

/* What only a page has. */
void tare_html_chart(tare_doc *doc, tare_chart *chart);
void tare_html_end_charts(tare_doc *doc);
/* Finishes the document as a whole page, or as one element of another. `title` may be NULL. */
tare_status tare_html_finish(char **out, tare_doc *doc, const char *title, bool is_fragment);

/* Appends a variadic function's `format` to `doc->text`. */
#define TARE_TAKE_FORMAT(doc, format)                         \
    do {                                                      \
        va_list arguments;                                    \
        va_start(arguments, format);                          \
        tare_buffer_vprintf(&(doc)->text, format, arguments); \
        va_end(arguments);                                    \
    } while (0)
/* The pending text, to release with free. NULL if memory ran out. */
char *tare_doc_take_text(tare_doc *doc);

#endif
