/* What the files of the HTML renderer share. */
#ifndef TARE_RENDER_HTML_HTML_H
#define TARE_RENDER_HTML_HTML_H

#include "render/renderer.h"

/* Safe in an element and in an attribute. */
void tare_html_text(tare_buffer *out, const char *text);
/* The class of style.css. */
const char *tare_html_class(tare_style style);

/* Ends any row of charts, and writes the section's title if that is due. */
void tare_html_begin_block(tare_doc *doc);

/* svg.c. The chart's scales are fitted and settled here. */
void tare_svg_chart(tare_buffer *out, tare_chart *chart);
/* For a table's column of bars or ratios: its axis, and a cell. */
void tare_svg_axis(tare_buffer *out, const tare_scale *scale);
void tare_svg_range(tare_buffer *out, const tare_scale *scale, const tare_grid_cell *cell);
void tare_svg_sparkline(tare_buffer *out, const tare_grid_cell *cell);

#endif
