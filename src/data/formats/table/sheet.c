/* Walking a table's rows, and reading their cells. */
#include "data/formats/table/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/text.h"

static tare_status choose_format(tare_sheet *sheet)
{
    const char *wanted = sheet->source->options.format;

    for (const tare_file_format *const *each = tare_formats; *each; each++) {
        if ((!wanted || strcmp(wanted, (*each)->name) == 0) && (*each)->recognise_table &&
            (*each)->recognise_table(sheet)) {
            sheet->format = *each;
            return TARE_OK;
        }
    }
    return tare_fail(TARE_ERR_FORMAT, "it is not in the format '%s'", wanted);
}

tare_status tare_sheet_open(tare_sheet *sheet, tare_source *source)
{
    *sheet = (tare_sheet){.source = source, .scenario = "benchmark"};
    TARE_TRY(tare_sheet_find_header(sheet));
    sheet->row.next = sheet->body;
    return choose_format(sheet);
}

void tare_sheet_close(tare_sheet *sheet)
{
    for (size_t i = 0; i < sheet->width; i++)
        free(sheet->columns[i].title);
    free(sheet->columns);
    tare_csv_clear(&sheet->row);
}

tare_column *tare_sheet_column(const tare_sheet *sheet, const char *names)
{
    for (size_t i = 0; i < sheet->width; i++) {
        if (tare_is_one_of(sheet->columns[i].heading.name, names))
            return &sheet->columns[i];
    }
    return NULL;
}

bool tare_sheet_has(const tare_sheet *sheet, const char *const *names)
{
    while (*names && tare_sheet_column(sheet, *names))
        names++;
    return !*names;
}

tare_status tare_sheet_locate_error(const tare_sheet *sheet, tare_status status)
{
    return tare_source_locate_line(sheet->source, sheet->row.start.line, status);
}

/* As where files were joined, or a script writes its header every time. */
static bool repeats_header(const tare_sheet *sheet)
{
    for (size_t i = 0; i < sheet->width; i++) {
        if (strcmp(tare_csv_cell(&sheet->row, i), sheet->columns[i].title) != 0)
            return false;
    }
    return true;
}

static bool is_totals(const tare_sheet *sheet)
{
    const char *rest = sheet->row.next.text;
    size_t first = 0;

    while (!*tare_csv_cell(&sheet->row, first) && first < sheet->row.filled)
        first++;
    /* A benchmark may be called "total" too, but a spreadsheet's label has a capital. */
    const char *label = tare_csv_cell(&sheet->row, first);
    return !sheet->format->read_table && tare_lower(*label) != *label &&
           tare_is_one_of(label, "total|totals|grand total|sum|average") &&
           !rest[strspn(rest, ",;| \t\n")] && sheet->row.start.text != sheet->body.text;
}

/* Google Benchmark ends the row of a failure at its message, which is the tenth cell. */
static bool is_short(const tare_sheet *sheet)
{
    return sheet->row.count < sheet->width &&
           !(sheet->format == &tare_google_format && sheet->row.filled == 10);
}

/* Any text has lines with commas. Advice on quotes helps only if the rest is right. */
static bool looks_like_a_table(const tare_sheet *sheet)
{
    for (size_t i = 0; sheet->width > 1 && i < sheet->width; i++) {
        const tare_column *column = &sheet->columns[i];
        if (column->numbers > 0 || column->heading.role >= TARE_ROLE_TAG ||
            tare_known_unit(column->heading.unit))
            return true;
    }
    return false;
}

static tare_status classify_row(bool *is_data, tare_sheet *sheet)
{
    const tare_csv *row = &sheet->row;

    *is_data = false;
    if (sheet->is_markdown && row->count == 1) /* text around the table */
        return TARE_OK;
    if (row->has_open_quote && row->next.line - row->start.line > 1)
        return tare_fail(TARE_ERR_FORMAT, "a quote opens here and is never closed");
    if (row->has_open_quote || (!row->has_line_end && is_short(sheet)))
        sheet->is_truncated = true;
    else if (is_totals(sheet))
        sheet->totals_line = row->start.line;
    else if (repeats_header(sheet))
        sheet->header_line = row->start.line;
    else
        *is_data = !(*row->start.text == '#' && row->count < sheet->width);
    if (!*is_data || row->filled <= sheet->width)
        return TARE_OK;
    if (!looks_like_a_table(sheet))
        return tare_fail_on_format(TARE_ERR_FORMAT, TARE_UNKNOWN_FORMAT);
    return tare_fail(
        TARE_ERR_FORMAT,
        "%zu cells under the %zu headings of line %zu: put quotes around any cell that "
        "holds a '%c'",
        row->filled, sheet->width, sheet->header.line, row->separator);
}

tare_status tare_sheet_next(tare_sheet *sheet)
{
    for (bool is_data = false; !is_data;) {
        TARE_TRY(tare_check_interrupt());
        TARE_TRY(tare_csv_next(&sheet->row));
        if (sheet->row.count == 0) {
            sheet->row.next = sheet->body;
            sheet->header_line = 0;
            return TARE_OK;
        }
        TARE_TRY(tare_sheet_locate_error(sheet, classify_row(&is_data, sheet)));
    }
    return TARE_OK;
}

const char *tare_sheet_text(const tare_sheet *sheet, const tare_column *column)
{
    return column ? tare_csv_cell(&sheet->row, (size_t)(column - sheet->columns)) : "";
}

const char *tare_sheet_text_of(const tare_sheet *sheet, tare_role role)
{
    return tare_sheet_text(sheet, sheet->with_role[role]);
}

tare_status tare_sheet_number(tare_cell *out, const tare_sheet *sheet, const tare_column *column)
{
    const char *text = tare_sheet_text(sheet, column);

    *out = tare_read_cell(text, (char)(column ? column->mark : 0));
    /* Semicolons suggest a locale in which a point may group thousands. */
    if (out->kind == TARE_CELL_AMBIGUOUS && sheet->row.separator != ';' && !strchr(text, ','))
        *out = tare_read_cell(text, '.');
    if (column && out->kind == TARE_CELL_AMBIGUOUS)
        return tare_fail(TARE_ERR_FORMAT,
                         "'%.40s' under '%.60s' is ambiguous, since its mark may set off decimals "
                         "or thousands: add a 0 after the decimals of one such number, or remove "
                         "the marks between thousands",
                         text, column->title);
    if (column && out->kind == TARE_CELL_TEXT)
        return tare_fail(TARE_ERR_FORMAT,
                         "'%.40s' under '%.60s' is not a number: correct it or leave it empty, or "
                         "if the column holds no results, head it \"%s (tag)\"",
                         text, column->title, column->heading.name);
    return TARE_OK;
}

tare_status tare_sheet_date(tare_timestamp *out, const tare_sheet *sheet)
{
    const char *text = tare_sheet_text_of(sheet, TARE_ROLE_DATE);

    *out = tare_read_date(text, sheet->has_month_first ? TARE_MONTH_FIRST : TARE_DAY_FIRST);
    if (*text && !*out->text)
        return tare_fail(TARE_ERR_FORMAT,
                         "'%.40s' is not a date: write it as 2026-01-31, or head the column "
                         "\"%s (ignore)\"",
                         text, sheet->with_role[TARE_ROLE_DATE]->heading.name);
    if (*text && strspn(text, "0123456789") <= 2 &&
        sheet->has_day_first == sheet->has_month_first &&
        strcmp(out->text,
               tare_read_date(text, sheet->has_month_first ? TARE_DAY_FIRST : TARE_MONTH_FIRST)
                   .text) != 0)
        return tare_fail(TARE_ERR_FORMAT,
                         "the date '%.40s' is ambiguous, since the day or the month may come "
                         "first: write dates as 2026-01-31",
                         text);
    return TARE_OK;
}

bool tare_column_is_measured(const tare_column *column)
{
    return column->heading.role == TARE_ROLE_MEASURE || column->heading.role == TARE_ROLE_VALUE;
}

static const char *unit_of(const tare_sheet *sheet, const tare_column *column,
                           const tare_cell *cell)
{
    const char *beside =
        column == sheet->takes_unit ? tare_sheet_text_of(sheet, TARE_ROLE_UNIT) : "";

    if (*cell->unit)
        return cell->unit;
    if (*beside)
        return tare_known_unit(beside) ? tare_known_unit(beside) : beside;
    return column->heading.unit;
}

tare_status tare_sheet_metric_spec(tare_metric_spec *out, const tare_sheet *sheet,
                                   const tare_column *column, const tare_cell *cell)
{
    bool is_value = column->heading.role == TARE_ROLE_VALUE;
    const char *metric = is_value ? tare_sheet_text_of(sheet, TARE_ROLE_METRIC) : "";
    const char *direction = is_value || column == sheet->takes_unit
                                ? tare_sheet_text_of(sheet, TARE_ROLE_DIRECTION)
                                : "";

    *out = (tare_metric_spec){*metric ? metric : column->heading.name, unit_of(sheet, column, cell),
                              column->heading.direction};
    if (is_value && !*metric && strcmp(tare_unit_of(out->unit).base, "s") == 0)
        out->name = "time";
    if (*direction && !tare_read_direction(&out->direction, direction))
        return tare_fail(TARE_ERR_FORMAT, "the direction '%.40s' is not lower, higher or info",
                         direction);
    if (!*direction && !column->heading.has_direction)
        out->direction = tare_direction_of_unit(out->unit);
    /* Neither a missing value nor a row that leaves both cells empty defines the metric. */
    if (!*out->unit && !*direction && !column->heading.has_direction &&
        (cell->kind != TARE_CELL_NUMBER || (is_value && sheet->with_role[TARE_ROLE_DIRECTION])))
        out->unit = NULL;
    return TARE_OK;
}

tare_status tare_sheet_warn(const tare_sheet *sheet, tare_run *run)
{
    char text[300];

    for (size_t i = 0; i < sheet->width; i++) {
        const tare_column *column = &sheet->columns[i];
        if (column->heading.role != TARE_ROLE_IGNORED || column->clock_times == 0)
            continue;
        tare_format(text, sizeof text,
                    "Left out the column %s, which may hold times of day. If it holds durations, "
                    "give them in seconds.",
                    column->heading.name);
        TARE_TRY(tare_run_add_warning(run, text));
    }
    if (sheet->is_truncated)
        TARE_TRY(tare_run_add_warning(run, TARE_TRUNCATED));
    tare_format(text, sizeof text, "Left out line %zu, which looks like a row of totals.",
                sheet->totals_line);
    return sheet->totals_line ? tare_run_add_warning(run, text) : TARE_OK;
}

void tare_sheet_digest_row(const tare_sheet *sheet, tare_digest *digest)
{
    for (size_t i = 0; i < sheet->row.filled; i++) {
        const char *cell = tare_csv_cell(&sheet->row, i), *title = sheet->columns[i].title;
        tare_digest_add(digest, title, strnlen(title, sizeof sheet->columns->heading.name));
        tare_digest_add(digest, cell, strlen(cell));
    }
}

tare_id tare_sheet_identity(const tare_sheet *sheet, tare_role last)
{
    tare_digest digest = {0};

    for (size_t i = 0; i < sheet->row.filled; i++) {
        tare_role role = sheet->columns[i].heading.role;
        const char *cell = tare_csv_cell(&sheet->row, i);
        if (*cell && role >= TARE_ROLE_TAG && role <= last && role != TARE_ROLE_STATUS &&
            (role <= TARE_ROLE_METRIC || role >= TARE_ROLE_RUN))
            tare_digest_add(&digest, cell, strlen(cell));
    }
    return tare_digest_id(digest);
}
