/* The one view model. A feature fills a document with paragraphs, tables and charts, and a renderer
 * turns each into text for a terminal, Markdown or HTML. Renderers do all escaping.
 *
 * Every function that takes a format appends it to `doc->text` and then uses that text up. So a
 * label can be put there first, by a function such as tare_add_label. A failed allocation is
 * remembered until the document is finished. */
#ifndef TARE_RENDER_DOCUMENT_H
#define TARE_RENDER_DOCUMENT_H

#include <tare/report.h>
#include <tare/units.h>

#include "render/blocks.h"

typedef struct tare_doc {
    tare_medium medium;
    tare_report_options options;
    tare_buffer text;

    /* For renderers: */
    const struct tare_renderer *renderer;
    tare_buffer out;
    tare_text_role role; /* of the current paragraph */
    bool in_paragraph;
    const char *section; /* its title, until that has been written */
    size_t items_left_out, items, charts_in_a_row;
    tare_grid grid;
    tare_chart chart;
    tare_flame_graph flame;
} tare_doc;

/* For a terminal or Markdown, as the options say. Sets `*out` to NULL. */
tare_status tare_doc_open(tare_doc *doc, char **out, const tare_report_options *options);
void tare_doc_open_page(tare_doc *doc);
tare_status tare_doc_finish(char **out, tare_doc *doc);

/* Only a page shows the title, and only if the section gets any content. */
void tare_doc_section(tare_doc *doc, const char *title);
/* Counts a chart or a table towards the section's limit on a page. False once that is reached. */
bool tare_doc_has_room(tare_doc *doc, size_t most);

/* As tare_format_quantity, but seconds are in the options' unit of time if they have one. */
tare_quantity tare_doc_format(const tare_doc *doc, double value, const char *unit);

/* Paragraphs. Set `doc->role` first for a headline, which is the answer in one sentence. */

/* Adds to the current paragraph. */
void tare_doc_add(tare_doc *doc, tare_style style, const char *format, ...) TARE_PRINTF(3);
/* The same, and ends it. An empty paragraph is left out. */
void tare_doc_line(tare_doc *doc, tare_style style, const char *format, ...) TARE_PRINTF(3);
/* The same, but newlines are kept, and a terminal indents the later lines. */
void tare_doc_lines(tare_doc *doc, tare_style style, size_t indent, const char *format, ...)
    TARE_PRINTF(4);
void tare_doc_headline(tare_doc *doc, tare_style style, const char *format, ...) TARE_PRINTF(3);
void tare_doc_heading(tare_doc *doc, const char *format, ...) TARE_PRINTF(2);
void tare_doc_warning(tare_doc *doc, const char *format, ...) TARE_PRINTF(2);
/* An empty line on a terminal, unless there is one already. */
void tare_doc_gap(tare_doc *doc);

/* Tables: name the columns, add cells row by row, and end it. An empty column is left out. */

#define TARE_COLUMNS(doc, ...)                                     \
    tare_doc_columns(doc, (const tare_grid_column[]){__VA_ARGS__}, \
                     TARE_COUNT_OF(((const tare_grid_column[]){__VA_ARGS__})))
void tare_doc_columns(tare_doc *doc, const tare_grid_column *columns, size_t count);
void tare_doc_cell(tare_doc *doc, tare_style style, const char *format, ...) TARE_PRINTF(3);
/* A page sorts by `value`. NaN leaves the cell empty. */
void tare_doc_number(tare_doc *doc, tare_style style, double value, const char *format, ...)
    TARE_PRINTF(4);
void tare_doc_quantity(tare_doc *doc, tare_style style, double value, const char *unit);
/* For a column of TARE_BARS or TARE_RATIOS. Any of the numbers may be NaN. */
void tare_doc_range(tare_doc *doc, tare_style style, double value, double lower, double upper);
/* For TARE_SPARKLINES: the text has the glyphs, and a page draws the values, which it borrows. */
void tare_doc_sparkline(tare_doc *doc, const double *values, size_t count);
void tare_doc_end_table(tare_doc *doc);

/* Charts, which only a page shows: begin one, add marks, and end it. The axes fit the marks. */

/* The format is the caption. If this returns false, add nothing. */
bool tare_doc_chart(tare_doc *doc, tare_scale x, tare_scale y, const char *format, ...)
    TARE_PRINTF(4);
/* The format is a dot's or a rule's tooltip, or the text of a label, a band or a legend entry. */
void tare_doc_mark(tare_doc *doc, tare_mark mark, const char *format, ...) TARE_PRINTF(3);
/* A dot that is filled if it is on a Pareto front, and optionally its label. */
void tare_doc_pareto_dot(tare_doc *doc, double x, double y, bool on_front, const char *name,
                         bool has_label);
/* For those dots. `off_front` says what a hollow one means. */
void tare_doc_pareto_legend(tare_doc *doc, const char *off_front);
void tare_doc_end_chart(tare_doc *doc);

/* Flame graphs, for a page only: begin one, add each box before those below it, and end it. */

void tare_doc_flame_graph(tare_doc *doc);
/* The format is its tooltip. */
void tare_doc_flame_box(tare_doc *doc, tare_flame_box box, const char *format, ...) TARE_PRINTF(3);
void tare_doc_end_flame_graph(tare_doc *doc);

#endif
