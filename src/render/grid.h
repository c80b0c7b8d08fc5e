/* A table for the terminal or for Markdown. Name the columns, then add cells row by row.
 * A zeroed grid is empty. A failed allocation is remembered until the grid is written. */
#ifndef TARE_RENDER_GRID_H
#define TARE_RENDER_GRID_H

#include "core/base/array.h"
#include "render/terminal.h"

typedef enum tare_alignment {
    TARE_ALIGN_LEFT,
    TARE_ALIGN_RIGHT
} tare_alignment;

typedef struct tare_grid {
    tare_list cells; /* the headings first */
    size_t columns;
    bool failed;
} tare_grid;

void tare_grid_column(tare_grid *grid, tare_alignment alignment, const char *heading);

/* Text is escaped when it is written. `style` must outlive the grid. */
void tare_grid_add(tare_grid *grid, const char *style, const char *text);
void tare_grid_printf(tare_grid *grid, const char *style, const char *format, ...) TARE_PRINTF(3);
/* NaN leaves the cell empty. */
void tare_grid_add_quantity(tare_grid *grid, const char *style, double value, const char *unit);
/* Empties the buffer. */
void tare_grid_take(tare_grid *grid, const char *style, tare_buffer *text);

/* Leaves out columns whose cells are all empty, and empties the grid. On a terminal, a long cell
 * ends its line, and a very long one also loses its middle. */
void tare_grid_write(tare_screen *screen, tare_grid *grid);

#endif
