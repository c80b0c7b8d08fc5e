#include "data/formats/table/csv.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "data/formats/table/markdown_cell.h"
#include "data/formats/text.h"

enum {
    MOST_COLUMNS = 16384 /* as in spreadsheets */
};

static bool is_padding(const tare_csv *csv, char c)
{
    return (c == ' ' || c == '\t') && c != csv->separator;
}

/* Returns the text after the closing quote. */
static const char *take_quoted(tare_csv *csv, const char *text)
{
    for (text++;;) {
        size_t length = strcspn(text, "\"\n");
        bool is_literal = text[length] == '\n' || (text[length] && text[length + 1] == '"');
        tare_buffer_add_bytes(&csv->cells, text, length + is_literal);
        text += length;
        csv->has_open_quote = !*text;
        if (!is_literal)
            return text + !csv->has_open_quote;
        csv->next.line += *text == '\n';
        text += *text == '\n' ? 1 : 2;
    }
}

static tare_status take_cell(tare_csv *csv)
{
    const char *text = csv->next.text, ends[] = {csv->separator, '\n', '\0'};
    size_t offset = csv->cells.length;

    if (csv->count == MOST_COLUMNS)
        return tare_fail(TARE_ERR_FORMAT, "line %zu: past the limit of %d columns", csv->start.line,
                         MOST_COLUMNS);
    TARE_TRY(tare_reserve(&csv->offsets, &csv->capacity, csv->count + 1, sizeof offset));
    csv->offsets[csv->count++] = offset;
    while (is_padding(csv, *text))
        text++;
    if (csv->is_markdown)
        text = tare_take_markdown_cell(&csv->cells, text);
    else if (*text == '"')
        text = take_quoted(csv, text);

    size_t length = strcspn(text, ends);
    csv->next.text = text + length;
    while (length > 0 && is_padding(csv, text[length - 1]))
        length--;
    tare_buffer_add_bytes(&csv->cells, text, length);
    csv->filled = csv->cells.length > offset ? csv->count : csv->filled;
    tare_buffer_add_bytes(&csv->cells, "", 1);
    return csv->cells.failed ? tare_fail_memory() : TARE_OK;
}

bool tare_csv_is_rule(const char *line)
{
    size_t length = strspn(line, "|-:+ ");

    return length > 3 && (!line[length] || line[length] == '\n');
}

tare_status tare_csv_next(tare_csv *csv)
{
    do {
        csv->start = csv->next;
        csv->count = csv->filled = 0;
        csv->has_open_quote = false;
        csv->is_markdown =
            csv->separator == '|' && csv->start.text[strspn(csv->start.text, " ")] == '|';
        tare_buffer_rewind(&csv->cells);
        if (!*csv->next.text)
            return TARE_OK;
        do
            TARE_TRY(take_cell(csv));
        while (*csv->next.text == csv->separator && csv->next.text++);
        csv->has_line_end = *csv->next.text == '\n';
        csv->next.text += csv->has_line_end;
        csv->next.line++;
    } while (csv->filled == 0 || tare_csv_is_rule(csv->start.text));
    return TARE_OK;
}

const char *tare_csv_cell(const tare_csv *csv, size_t index)
{
    const char *cell = index < csv->count ? csv->cells.text + csv->offsets[index] : "";

    return cell + (cell[0] == '\'' && cell[1] && strchr("=+-@' \t\n", cell[1]));
}

void tare_csv_clear(tare_csv *csv)
{
    tare_buffer_clear(&csv->cells);
    free(csv->offsets);
    *csv = (tare_csv){0};
}
