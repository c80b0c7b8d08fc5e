/* A table as people save it: its header found, and each column's meaning settled by a look at all
 * of its cells. */
#ifndef TARE_DATA_FORMATS_TABLE_SHEET_H
#define TARE_DATA_FORMATS_TABLE_SHEET_H

#include "data/formats/date.h"
#include "data/formats/format.h"
#include "data/formats/table/cell.h"
#include "data/formats/table/csv.h"
#include "data/formats/table/heading.h"

typedef struct tare_column {
    char *title; /* as written */
    tare_heading heading;
    size_t numbers, texts;
    size_t near_numbers, dates, clock_times; /* among the texts */
    size_t point_line, comma_line;           /* the first to prove each decimal mark, or 0 */
    bool has_fractions, has_units, is_swept;
    char mark;
} tare_column;

typedef struct tare_sheet {
    tare_source *source;
    tare_csv row;
    tare_csv_position header, body;
    tare_column *columns;
    size_t width;
    tare_column *with_role[TARE_ROLES]; /* NULL where there is none */
    const tare_column *takes_unit;      /* from the column of units */
    const tare_file_format *format;
    /* Set by a format that explains its columns: */
    const char *scenario;
    bool has_one_row_each; /* so that rows of one name are different benchmarks */
    bool is_log;           /* so that all dates are of one Run, except in a history */
    bool has_date, has_day_first, has_month_first;
    size_t row_count, totals_line;
    size_t header_line; /* of the latest, where the header is repeated */
    bool is_markdown, is_truncated;
} tare_sheet;

/* Finds the header and the format. Close it even after a failure. */
tare_status tare_sheet_open(tare_sheet *sheet, tare_source *source);
void tare_sheet_close(tare_sheet *sheet);
/* Settles what each column holds. Numbers and roles need it. */
tare_status tare_infer_columns(tare_sheet *sheet);

/* The first column whose heading, without its unit, is one of `names`; or NULL. */
tare_column *tare_sheet_column(const tare_sheet *sheet, const char *names);
/* Whether there is a column for each of the names, which end in NULL. */
bool tare_sheet_has(const tare_sheet *sheet, const char *const *names);

/* Moves to the next row of data. At the end, row.count is 0 and the next call starts over. */
tare_status tare_sheet_next(tare_sheet *sheet);

/* The current row's cell, or "" if there is no such column. */
const char *tare_sheet_text(const tare_sheet *sheet, const tare_column *column);
const char *tare_sheet_text_of(const tare_sheet *sheet, tare_role role);
/* Refuses text, and what is ambiguous. */
tare_status tare_sheet_number(tare_cell *out, const tare_sheet *sheet, const tare_column *column);
/* "" if the row has none. */
tare_status tare_sheet_date(tare_timestamp *out, const tare_sheet *sheet);
bool tare_column_is_measured(const tare_column *column);
/* What a measured column's cell measures. It points into the sheet and the current row. */
tare_status tare_sheet_metric_spec(tare_metric_spec *out, const tare_sheet *sheet,
                                   const tare_column *column, const tare_cell *cell);

/* Of the cells that say which benchmark the row is of. With TARE_ROLE_MACHINE as the last role,
 * also of which Run. */
tare_id tare_sheet_identity(const tare_sheet *sheet, tare_role last);
/* Adds the current row, in a way that its separators and quotes do not change. */
void tare_sheet_digest_row(const tare_sheet *sheet, tare_digest *digest);

/* Puts the current line before the message of a failure. */
tare_status tare_sheet_locate_error(const tare_sheet *sheet, tare_status status);
/* Adds the warnings about the table as a whole. */
tare_status tare_sheet_warn(const tare_sheet *sheet, tare_run *run);

/* A step of opening. */
tare_status tare_sheet_find_header(tare_sheet *sheet);

#endif
