/* The rows of a tool's tables, as cells by title. Runs of the tool that went to one file each have
 * their own header, and those may differ. */
#ifndef TARE_DATA_FORMATS_TABLE_RECORDS_H
#define TARE_DATA_FORMATS_TABLE_RECORDS_H

#include "data/formats/table/sheet.h"

typedef struct tare_records {
    tare_csv header, row;
    const char *key_title; /* which every header has */
    const char *above;     /* the text between the previous row and this one's header */
    tare_map cells;        /* those of the row that are not empty */
    bool begins_table, is_truncated;
} tare_records;

tare_records tare_records_of(const tare_sheet *sheet, const char *key_title);
/* Calls `read_row` at each row, and puts the line in its error. Lines of other text are passed
 * over. */
tare_status tare_records_read(tare_records *self, const tare_source *source,
                              tare_status (*read_row)(void *context), void *context);
/* Adds the row, in a way that its separators and quotes do not change. */
void tare_records_digest(const tare_records *self, tare_digest *digest);
void tare_records_clear(tare_records *self);

#endif
