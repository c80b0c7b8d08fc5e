#include "data/formats/table/records.h"

#include <string.h>

#include "data/formats/text.h"

tare_records tare_records_of(const tare_sheet *sheet, const char *key_title)
{
    return (tare_records){.header.separator = sheet->row.separator,
                          .row = {{sheet->source->text.text, 1}, sheet->row.separator},
                          .key_title = key_title};
}

static bool is_header(const tare_records *self)
{
    for (size_t i = 0; i < self->row.filled; i++) {
        if (tare_is_one_of(tare_csv_cell(&self->row, i), self->key_title))
            return !self->row.is_markdown || tare_csv_is_rule(self->row.next.text) ||
                   self->header.count == 0;
    }
    return false;
}

static tare_status take_cells(tare_records *self)
{
    if (self->row.count != self->header.count && self->row.filled != self->header.filled)
        return tare_fail(TARE_ERR_FORMAT, "line %zu: %zu cells under the %zu headings of line %zu",
                         self->row.start.line, self->row.filled - self->row.is_markdown,
                         self->header.filled - self->header.is_markdown, self->header.start.line);

    tare_map_clear(&self->cells);
    for (size_t i = 0; i < self->header.filled; i++) {
        const char *title = tare_csv_cell(&self->header, i), *cell = tare_csv_cell(&self->row, i);
        if (*title && *cell)
            TARE_TRY(tare_map_set(&self->cells, title, cell));
    }
    return TARE_OK;
}

/* At the end, row.count is 0. */
static tare_status next_row(tare_records *self)
{
    const tare_csv *row = &self->row;

    self->above = row->next.text;
    for (self->begins_table = false;;) {
        TARE_TRY(tare_csv_next(&self->row));
        if (row->count == 0)
            return TARE_OK;
        if (is_header(self)) {
            self->header.next = row->start;
            self->begins_table = true;
            TARE_TRY(tare_csv_next(&self->header));
        } else if (self->header.count == 0 || row->is_markdown != self->header.is_markdown) {
            continue;
        } else if (row->has_open_quote || (!row->has_line_end && row->count < self->header.count)) {
            self->is_truncated = true;
        } else if (row->is_markdown || 2 * row->count > self->header.count) {
            return take_cells(self);
        }
    }
}

tare_status tare_records_read(tare_records *self, const tare_source *source,
                              tare_status (*read_row)(void *context), void *context)
{
    for (;;) {
        TARE_TRY(next_row(self));
        if (self->row.count == 0)
            return TARE_OK;
        TARE_TRY(tare_source_locate_line(source, self->row.start.line, read_row(context)));
    }
}

void tare_records_digest(const tare_records *self, tare_digest *digest)
{
    const char *title;

    for (size_t i = 0; (title = tare_map_key_at(&self->cells, i)); i++) {
        const char *cell = tare_map_get(&self->cells, title);
        tare_digest_add(digest, title, strlen(title));
        tare_digest_add(digest, cell, strlen(cell));
    }
}

void tare_records_clear(tare_records *self)
{
    tare_csv_clear(&self->header);
    tare_csv_clear(&self->row);
    tare_map_clear(&self->cells);
}
