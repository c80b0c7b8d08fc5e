#ifndef TARE_DATA_FORMATS_TABLE_MARKDOWN_CELL_H
#define TARE_DATA_FORMATS_TABLE_MARKDOWN_CELL_H

#include "core/base/buffer.h"

/* Adds what the cell that begins at `text` shows. Returns its end: a bar, or that of the line. */
const char *tare_take_markdown_cell(tare_buffer *out, const char *text);

#endif
