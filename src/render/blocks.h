/* What a document is made of. */
#ifndef TARE_RENDER_BLOCKS_H
#define TARE_RENDER_BLOCKS_H

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "render/scale.h"

/* Bits, so that they combine into a set of media. An empty set stands for all. */
typedef enum tare_medium {
    TARE_TERMINAL = 1,
    TARE_MARKDOWN = 2,
    TARE_PAGE = 4,
    TARE_NOT_PAGE = TARE_TERMINAL | TARE_MARKDOWN
} tare_medium;

enum {
    TARE_SERIES_COUNT = 6
};

typedef enum tare_style {
    TARE_PLAIN,
    TARE_PROSE, /* plain, with names between backticks */
    TARE_CODE,
    TARE_MUTED,
    TARE_UNSURE,
    TARE_STRONG,
    TARE_BETTER,
    TARE_WORSE,
    TARE_FAILED,
    TARE_ACCENT, /* the first of TARE_SERIES_COUNT styles for a chart's series */
    TARE_CONTRAST,
    TARE_BACKGROUND = TARE_ACCENT + TARE_SERIES_COUNT - 1
} tare_style;

typedef enum tare_text_role {
    TARE_PARAGRAPH,
    TARE_HEADLINE,
    TARE_HEADING,
    TARE_WARNING,
    TARE_LOG /* a program's output, whose lines are kept in Markdown too */
} tare_text_role;

typedef struct tare_grid_column {
    const char *title;
    enum {
        TARE_TEXTS,
        TARE_WORDS, /* never wrapped; on a page a verdict also gets its symbol */
        TARE_NUMBERS,
        TARE_SPARKLINES,
        TARE_BARS, /* this and the next are drawn, on a page only */
        TARE_RATIOS
    } type;
    tare_medium media;
    int page_order;   /* if not 0, a page moves the column to the front, in this order */
    const char *unit; /* of bars */
    size_t width;     /* on a terminal; by default that of the widest cell */
    bool is_linear;   /* its bars, however they differ, since they are parts of a whole */
    bool is_shown;    /* set when the table ends */
} tare_grid_column;

typedef struct tare_grid_cell {
    tare_style style;
    double value, lower, upper;
    const double *values;
    size_t count;
    char text[];
} tare_grid_cell;

typedef struct tare_grid {
    tare_grid_column *columns;
    size_t column_count, capacity;
    tare_list cells;   /* row by row */
    size_t cells_seen; /* with those past the limit */
    /* Optional, and set before the first cell: */
    size_t most_rows;
    bool is_list;     /* a terminal shows no titles */
    const char *fold; /* a page hides the table behind this text */
} tare_grid;

static inline size_t tare_grid_rows(const tare_grid *grid)
{
    return grid->column_count ? grid->cells.count / grid->column_count : 0;
}

static inline const tare_grid_cell *tare_grid_at(const tare_grid *grid, size_t row, size_t column)
{
    return grid->cells.items[row * grid->column_count + column];
}

/* Its arrays are borrowed until the chart ends. */
typedef struct tare_line {
    const double *x; /* NULL for `first`, `first` + 1 and so on */
    const double *y; /* NaN breaks the line */
    size_t count;
    double first, factor; /* `y` is multiplied by that, unless it is 0 */
} tare_line;

typedef struct tare_mark {
    enum {
        TARE_LINE,
        TARE_AREA,
        TARE_DOT,
        TARE_RING,
        TARE_RULE, /* upright, at `x` */
        TARE_BAND, /* shades all that is left of `x` */
        TARE_LABEL /* beside the dot at `x` and `y` */
    } shape;
    tare_style style;
    double x, y;
    tare_line line;
    bool in_legend; /* shown there instead of in the plot */
    char *text;
} tare_mark;

typedef struct tare_chart {
    tare_scale x, y;
    bool is_tall; /* optional */
    char *caption;
    tare_mark *marks;
    size_t count, capacity;
} tare_chart;

typedef struct tare_flame_box {
    const char *name;
    size_t depth;
    double width; /* as a part of the whole */
    tare_style style;
} tare_flame_box;

enum {
    TARE_MOST_FLAME_ROWS = 200
};

typedef struct tare_flame_graph {
    double starts[TARE_MOST_FLAME_ROWS + 1]; /* of each row's next box */
    size_t rows;
} tare_flame_graph;

#endif
