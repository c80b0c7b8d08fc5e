#include "render/grid.h"

#include <stdlib.h>
#include <string.h>
#include <tare/units.h>

#include "core/base/number.h"

/* A cell wider than a column may be ends its line, since names often differ only in the middle. */
enum {
    WIDEST_COLUMN = 72,
    WIDEST_CELL = 300
};

typedef struct cell {
    const char *style;
    tare_alignment alignment; /* of a heading, like the next */
    size_t width;             /* 0 for a column that is left out */
    char text[];
} cell;

static void add_cell(tare_grid *grid, const char *style, tare_alignment alignment, const char *text)
{
    size_t size = strlen(text) + 1;
    cell *added = malloc(sizeof *added + size);

    if (added) {
        *added = (cell){.style = style, .alignment = alignment};
        memcpy(added->text, text, size);
    }
    grid->failed |= tare_list_push(&grid->cells, added, free) != TARE_OK;
}

void tare_grid_column(tare_grid *grid, tare_alignment alignment, const char *heading)
{
    add_cell(grid, TARE_DIM, alignment, heading);
    grid->columns++;
}

void tare_grid_add(tare_grid *grid, const char *style, const char *text)
{
    add_cell(grid, style, TARE_ALIGN_LEFT, text);
}

void tare_grid_printf(tare_grid *grid, const char *style, const char *format, ...)
{
    char text[TARE_ERROR_SIZE];
    va_list arguments;

    va_start(arguments, format);
    tare_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    tare_grid_add(grid, style, text);
}

void tare_grid_add_quantity(tare_grid *grid, const char *style, double value, const char *unit)
{
    tare_grid_add(grid, style, isnan(value) ? "" : tare_format_quantity(value, unit).text);
}

void tare_grid_take(tare_grid *grid, const char *style, tare_buffer *text)
{
    grid->failed |= text->failed;
    tare_grid_add(grid, style, text->text ? text->text : "");
    tare_buffer_clear(text);
}

static cell *cell_at(const tare_grid *grid, size_t row, size_t column)
{
    return grid->cells.items[row * grid->columns + column];
}

static void measure_columns(const tare_grid *grid, size_t rows)
{
    for (size_t column = 0; rows > 1 && column < grid->columns; column++) {
        size_t widest = 0;
        for (size_t row = rows; row-- > 0 && (row > 0 || widest > 0);) {
            size_t width = tare_text_width(cell_at(grid, row, column)->text);
            width = width > WIDEST_COLUMN ? 1 : width;
            widest = width > widest ? width : widest;
        }
        cell_at(grid, 0, column)->width = widest;
    }
}

/* Returns whether the text fitted. */
static bool write_padded(tare_screen *screen, const cell *each, const cell *heading)
{
    size_t width = tare_text_width(each->text);
    size_t gap = width < heading->width ? heading->width - width : 0;
    bool right = heading->alignment == TARE_ALIGN_RIGHT;
    tare_buffer fitted = {0};

    tare_buffer_repeat(&screen->out, " ", right ? gap : 0);
    tare_add_fitted(&fitted, each->text, width < WIDEST_CELL ? width : WIDEST_CELL);
    tare_screen_take(screen, each->style, &fitted);
    tare_buffer_repeat(&screen->out, " ", (right ? 0 : gap) + 2);
    return width <= heading->width;
}

/* Also drops a line that is only indentation. */
static void end_line(tare_buffer *out)
{
    while (out->length > 0 && out->text[out->length - 1] == ' ')
        out->text[--out->length] = '\0';
    if (out->length > 0 && out->text[out->length - 1] != '\n')
        tare_buffer_add(out, "\n");
}

static void write_terminal_row(tare_screen *screen, const tare_grid *grid, size_t row)
{
    size_t indent = 0;

    for (size_t column = 0; column < grid->columns; column++) {
        const cell *heading = cell_at(grid, 0, column);
        if (heading->width == 0)
            continue;
        indent += heading->width + 2;
        if (!write_padded(screen, cell_at(grid, row, column), heading)) {
            end_line(&screen->out);
            tare_buffer_repeat(&screen->out, " ", indent);
        }
    }
    end_line(&screen->out);
}

static void write_markdown_row(tare_screen *screen, const tare_grid *grid, size_t row)
{
    tare_buffer rule = {0};

    for (size_t column = 0; column < grid->columns; column++) {
        const cell *heading = cell_at(grid, 0, column), *each = cell_at(grid, row, column);
        if (heading->width == 0)
            continue;
        tare_buffer_add(&screen->out, "| ");
        tare_screen_add(screen, each->style, each->text);
        tare_buffer_add(&screen->out, " ");
        if (row == 0)
            tare_buffer_add(&rule, heading->alignment == TARE_ALIGN_RIGHT ? "|--:" : "|:--");
    }
    tare_buffer_add(&screen->out, "|\n");
    if (rule.text)
        tare_buffer_printf(&screen->out, "%s|\n", rule.text);
    screen->out.failed |= rule.failed;
    tare_buffer_clear(&rule);
}

void tare_grid_write(tare_screen *screen, tare_grid *grid)
{
    size_t rows = grid->failed || grid->columns == 0 ? 0 : grid->cells.count / grid->columns;

    measure_columns(grid, rows);
    for (size_t row = 0; rows > 1 && row < rows; row++) {
        if (screen->markdown)
            write_markdown_row(screen, grid, row);
        else
            write_terminal_row(screen, grid, row);
    }
    screen->out.failed |= grid->failed;
    tare_list_clear(&grid->cells, free);
    *grid = (tare_grid){0};
}
