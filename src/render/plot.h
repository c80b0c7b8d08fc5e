/* The two kinds of chart. A plot has two axes. A strip has one, and is a table's cell, so that it
 * sorts and filters with its row. A `style` is a class of style.css. */
#ifndef TARE_RENDER_PLOT_H
#define TARE_RENDER_PLOT_H

#include "render/markup.h"
#include "render/scale.h"

enum {
    TARE_LINE_STYLES = 6,
    TARE_MOST_BOXES = 128
};

/* Set the first three, and fill the scales, before opening it. */
typedef struct tare_plot {
    tare_buffer *out;
    tare_scale x, y;
    bool is_tall;
    tare_buffer legend;
    /* The first dots and labels, in percent, for later labels to keep clear of. */
    struct {
        double left, right, middle;
    } boxes[TARE_MOST_BOXES];
    size_t box_count;
} tare_plot;

typedef struct tare_line {
    const double *x; /* NULL for `first`, `first` + 1 and so on */
    const double *y; /* NaN breaks the line */
    size_t count;
    double first, factor; /* `y` is multiplied by that, unless it is 0 */
} tare_line;

/* One for each of several lines. */
const char *tare_line_style(size_t index);

void tare_plot_include(tare_plot *plot, tare_line line);
/* Empties the caption. */
void tare_plot_open(tare_plot *plot, tare_buffer *caption);
void tare_plot_close(tare_plot *plot);

/* A long one is thinned, and keeps its extremes. */
void tare_plot_line(tare_plot *plot, tare_line line, const char *style);
void tare_plot_legend(tare_plot *plot, const char *style, bool is_dot, const char *text);
/* Its tip has the values, after `name`, which may be NULL. */
void tare_plot_dot(tare_plot *plot, double x, double y, const char *style, const char *name);
/* Beside a dot, clear of earlier dots and labels. */
void tare_plot_label(tare_plot *plot, double x, double y, const char *text);
/* An upright line with a tip, and a shaded stretch with a label. */
void tare_plot_mark(tare_plot *plot, double x, const char *style, const char *tip);
void tare_plot_band(tare_plot *plot, double from, double to, const char *label);

/* The heading of a column of strips. It settles the scale. */
void tare_strip_axis(tare_buffer *out, tare_scale *scale);
/* A bar if the scale is from zero, and otherwise a dot. Any of the numbers may be NaN. */
void tare_strip_value(tare_buffer *out, const tare_scale *scale, double value, double lower,
                      double upper, const char *style);
/* On a scale of its own. */
void tare_strip_line(tare_buffer *out, tare_line line, const char *style);

/* For both kinds: the line within the element that is open, in at most `columns` steps. */
void tare_add_path(tare_buffer *out, const tare_scale *x, const tare_scale *y, tare_line line,
                   const char *style, int columns);

#endif
