/* A document as GitHub-flavoured Markdown. */
#include <string.h>

#include "render/renderer.h"
#include "render/text.h"

static bool is_alphanumeric(char character)
{
    return (character >= '0' && character <= '9') ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

/* A zero-width space after @ and # keeps a name from notifying people or linking to issues. */
static void add_escaped(tare_buffer *out, const char *text, const char *end)
{
    for (const char *at = text; at < end; at++) {
        bool inside_word =
            *at == '_' && at > text && is_alphanumeric(at[-1]) && is_alphanumeric(at[1]);
        tare_buffer_add(out, strchr("\\`*_[]<>|&~$#", *at) && !inside_word ? "\\" : "");
        tare_buffer_add_bytes(out, at, 1);
        tare_buffer_add(out, *at == '@' || *at == '#' ? "&#8203;" : "");
    }
}

/* Emphasis must not begin or end with a space, and indentation would start a code block. */
static void write_span(tare_doc *doc, tare_style style, const char *text)
{
    bool is_bold = style >= TARE_STRONG && style <= TARE_FAILED && doc->role != TARE_HEADLINE;
    tare_buffer visible = {0};

    tare_add_escaped(&visible, text);
    if (visible.text && style == TARE_CODE) {
        tare_buffer_printf(&doc->out, "`%s`", visible.text);
    } else if (visible.text) {
        const char *begin = visible.text + strspn(visible.text, " "),
                   *end = visible.text + visible.length;
        while (end > begin && end[-1] == ' ')
            end--;
        tare_buffer_add(&doc->out, begin > visible.text ? " " : "");
        tare_buffer_add(&doc->out, is_bold && begin < end ? "**" : "");
        add_escaped(&doc->out, begin, end);
        tare_buffer_printf(&doc->out, "%s%s", is_bold && begin < end ? "**" : "", end);
    }
    doc->out.failed |= visible.failed;
    tare_buffer_clear(&visible);
}

static void begin_paragraph(tare_doc *doc, tare_style style)
{
    (void)style;
    tare_doc_gap(doc);
    tare_buffer_add(&doc->out, doc->role == TARE_HEADLINE  ? "### "
                               : doc->role >= TARE_WARNING ? "> "
                                                           : "");
}

static void end_paragraph(tare_doc *doc)
{
    tare_buffer_add(&doc->out, "\n");
}

/* Only a headline's first line is a heading. */
static void break_line(tare_doc *doc, size_t indent)
{
    (void)indent;
    tare_buffer_add(&doc->out, doc->role == TARE_HEADLINE ? "\n\n"
                               : doc->role == TARE_LOG    ? "<br>"
                                                          : " ");
}

static void write_table(tare_doc *doc, tare_grid *grid)
{
    tare_doc_gap(doc);
    /* The titles, the rule under them, and then the rows. */
    for (size_t line = 0; line < tare_grid_rows(grid) + 2; line++) {
        for (size_t i = 0; i < grid->column_count; i++) {
            const tare_grid_column *column = &grid->columns[i];
            const tare_grid_cell *cell = line < 2 ? NULL : tare_grid_at(grid, line - 2, i);
            if (column->is_shown && line == 1) {
                tare_buffer_add(&doc->out, column->type == TARE_NUMBERS ? "|--:" : "|:--");
            } else if (column->is_shown) {
                tare_buffer_add(&doc->out, "| ");
                write_span(doc, cell ? cell->style : TARE_PLAIN, cell ? cell->text : column->title);
                tare_buffer_add(&doc->out, " ");
            }
        }
        tare_buffer_add(&doc->out, "|\n");
    }
}

const tare_renderer tare_markdown_renderer = {begin_paragraph, end_paragraph, write_span,
                                              break_line, write_table};
