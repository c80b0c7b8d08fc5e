/* Writing the cells of CSV (RFC 4180), so that a spreadsheet takes none for a formula. */
#ifndef TARE_DATA_FORMATS_RUN_CSV_CELL_H
#define TARE_DATA_FORMATS_RUN_CSV_CELL_H

#include "core/base/buffer.h"

/* Ends in a comma. NULL is empty. */
void tare_csv_add_text(tare_buffer *out, const char *given);
/* What is not finite is empty. */
void tare_csv_add_number(tare_buffer *out, double number, const char *ending);

#endif
