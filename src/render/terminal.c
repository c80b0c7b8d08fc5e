/* A document as text for a terminal, in ANSI colours if asked. */
#include "render/renderer.h"
#include "render/text.h"

/* A cell wider than a column may be ends its line, since names often differ only in the middle. */
enum {
    WIDEST_COLUMN = 72,
    WIDEST_CELL = 300
};

static void write_span(tare_doc *doc, tare_style style, const char *text)
{
    static const char *const codes[TARE_BACKGROUND + 1] = {
        [TARE_MUTED] = "2",    [TARE_UNSURE] = "33",   [TARE_STRONG] = "1", [TARE_BETTER] = "1;32",
        [TARE_WORSE] = "1;31", [TARE_FAILED] = "1;31", [TARE_ACCENT] = "36"};
    bool is_styled = doc->options.color && codes[style] && *text;

    if (is_styled)
        tare_buffer_printf(&doc->out, "\033[%sm", codes[style]);
    tare_add_escaped(&doc->out, text);
    tare_buffer_add(&doc->out, is_styled ? "\033[0m" : "");
}

static void begin_paragraph(tare_doc *doc, tare_style style)
{
    (void)style;
    write_span(doc, TARE_UNSURE, doc->role == TARE_WARNING ? "warning: " : "");
}

static void break_line(tare_doc *doc, size_t indent)
{
    tare_buffer_printf(&doc->out, "\n%*s", (int)indent, "");
}

static void end_paragraph(tare_doc *doc)
{
    break_line(doc, 0);
}

/* Also drops a line that is only indentation. */
static void end_row(tare_buffer *out)
{
    while (out->length > 0 && out->text[out->length - 1] == ' ')
        out->text[--out->length] = '\0';
    if (out->length > 0 && out->text[out->length - 1] != '\n')
        tare_buffer_add(out, "\n");
}

/* Row 0 has the titles. */
static const char *text_at(const tare_grid *grid, size_t row, size_t column)
{
    return row == 0 ? grid->columns[column].title : tare_grid_at(grid, row - 1, column)->text;
}

static void write_row(tare_doc *doc, const tare_grid *grid, size_t row)
{
    size_t indent = 0;

    for (size_t i = 0; i < grid->column_count; i++) {
        const tare_grid_column *column = &grid->columns[i];
        if (!column->is_shown)
            continue;
        size_t width = tare_text_width(text_at(grid, row, i));
        size_t gap = width < column->width ? column->width - width : 0;
        tare_buffer fitted = {0};
        tare_add_fitted(&fitted, text_at(grid, row, i), width < WIDEST_CELL ? width : WIDEST_CELL);
        tare_buffer_repeat(&doc->out, " ", column->type == TARE_NUMBERS ? gap : 0);
        write_span(doc, row == 0 ? TARE_MUTED : tare_grid_at(grid, row - 1, i)->style,
                   fitted.text ? fitted.text : "");
        tare_buffer_repeat(&doc->out, " ", (column->type == TARE_NUMBERS ? 0 : gap) + 2);
        doc->out.failed |= fitted.failed;
        tare_buffer_clear(&fitted);
        indent += column->width + 2;
        if (width > column->width) {
            end_row(&doc->out);
            tare_buffer_repeat(&doc->out, " ", indent);
        }
    }
    end_row(&doc->out);
}

static void write_table(tare_doc *doc, tare_grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t widest = 1;
        for (size_t row = grid->is_list; row <= tare_grid_rows(grid); row++) {
            size_t width = tare_text_width(text_at(grid, row, i));
            widest = width > widest && width <= WIDEST_COLUMN ? width : widest;
        }
        grid->columns[i].width = grid->columns[i].width ? grid->columns[i].width : widest;
    }
    for (size_t row = grid->is_list; row <= tare_grid_rows(grid); row++)
        write_row(doc, grid, row);
}

const tare_renderer tare_terminal_renderer = {begin_paragraph, end_paragraph, write_span,
                                              break_line, write_table};
