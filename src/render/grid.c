/* Collecting a document's table. */
#include <stdlib.h>
#include <string.h>

#include "core/base/unit.h"
#include "render/renderer.h"

enum {
    MOST_ROWS_ON_A_PAGE = 3000 /* so that it stays quick */
};

void tare_doc_columns(tare_doc *doc, const tare_grid_column *columns, size_t count)
{
    tare_grid *grid = &doc->grid;

    doc->out.failed |= tare_reserve(&grid->columns, &grid->capacity, grid->column_count + count,
                                    sizeof *columns) != TARE_OK;
    for (size_t i = 0; !doc->out.failed && i < count; i++)
        grid->columns[grid->column_count++] = columns[i];
    if (doc->medium == TARE_PAGE)
        grid->most_rows = MOST_ROWS_ON_A_PAGE;
}

static void add_cell(tare_doc *doc, const tare_grid_cell *fields)
{
    tare_grid *grid = &doc->grid;
    size_t length = doc->text.length;

    doc->out.failed |= doc->text.failed;
    if (grid->cells_seen++ < grid->most_rows * grid->column_count || grid->most_rows == 0) {
        tare_grid_cell *cell = malloc(sizeof *cell + length + 1);
        if (cell) {
            *cell = *fields;
            memcpy(cell->text, length ? doc->text.text : "", length + 1);
        }
        doc->out.failed |= tare_list_push(&grid->cells, cell, free) != TARE_OK;
    }
    tare_buffer_clear(&doc->text);
}

void tare_doc_cell(tare_doc *doc, tare_style style, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    add_cell(doc, &(tare_grid_cell){style, NAN});
}

void tare_doc_number(tare_doc *doc, tare_style style, double value, const char *format, ...)
{
    if (!isnan(value))
        TARE_TAKE_FORMAT(doc, format);
    add_cell(doc, &(tare_grid_cell){style, value});
}

/* A page converts to base units, so that rows in different units sort correctly. */
void tare_doc_quantity(tare_doc *doc, tare_style style, double value, const char *unit)
{
    tare_unit shown = doc->medium == TARE_PAGE && unit ? tare_unit_of(unit) : (tare_unit){unit, 1};

    value *= shown.factor;
    tare_doc_number(doc, style, value, "%s", tare_doc_format(doc, value, shown.base).text);
}

void tare_doc_range(tare_doc *doc, tare_style style, double value, double lower, double upper)
{
    add_cell(doc, &(tare_grid_cell){style, value, lower, upper});
}

void tare_doc_sparkline(tare_doc *doc, const double *values, size_t count)
{
    add_cell(doc, &(tare_grid_cell){TARE_ACCENT, NAN, .values = values, .count = count});
}

static bool is_shown(const tare_doc *doc, size_t index)
{
    const tare_grid_column *column = &doc->grid.columns[index];
    bool is_drawn = column->type >= TARE_BARS, has_content = false;

    for (size_t row = 0; !has_content && row < tare_grid_rows(&doc->grid); row++) {
        const tare_grid_cell *cell = tare_grid_at(&doc->grid, row, index);
        has_content = is_drawn ? !isnan(cell->value) && doc->medium == TARE_PAGE : *cell->text;
    }
    return has_content && (!column->media || (column->media & doc->medium));
}

void tare_doc_end_table(tare_doc *doc)
{
    tare_grid *grid = &doc->grid;

    if (!doc->out.failed && grid->cells.count > 0) {
        size_t left_out = (grid->cells_seen - grid->cells.count) / grid->column_count;
        for (size_t i = 0; i < grid->column_count; i++)
            grid->columns[i].is_shown = is_shown(doc, i);
        doc->renderer->table(doc, grid);
        if (left_out > 0)
            tare_doc_line(doc, TARE_MUTED, "And %zu more. The JSON has them all.", left_out);
    }
    tare_list_clear(&grid->cells, free);
    free(grid->columns);
    *grid = (tare_grid){0};
}
