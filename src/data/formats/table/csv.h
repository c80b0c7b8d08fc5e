/* Rows of separated cells: RFC 4180, with any separator and with spaces around the cells. */
#ifndef TARE_DATA_FORMATS_TABLE_CSV_H
#define TARE_DATA_FORMATS_TABLE_CSV_H

#include "core/base/buffer.h"

typedef struct tare_csv_position {
    const char *text; /* decoded, and zero-terminated */
    size_t line;
} tare_csv_position;

/* Starts zeroed but for the first two fields. The rest describe the current row. */
typedef struct tare_csv {
    tare_csv_position next;
    char separator;
    tare_csv_position start;
    size_t count;  /* of cells; 0 at the end of the text */
    size_t filled; /* up to the last cell that is not empty */
    bool has_line_end, has_open_quote;
    bool is_markdown; /* it begins with a bar, and so has escapes instead of quotes */
    tare_buffer cells;
    size_t *offsets, capacity;
} tare_csv;

/* Such as |---|---|. */
bool tare_csv_is_rule(const char *line);
/* Moves to the next row that is neither empty nor a rule. */
tare_status tare_csv_next(tare_csv *csv);
/* "" past the last. The apostrophe that keeps a spreadsheet from running a cell is dropped. */
const char *tare_csv_cell(const tare_csv *csv, size_t index);
void tare_csv_clear(tare_csv *csv);

#endif
