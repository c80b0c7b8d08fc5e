/* A first pass over a table, which settles what no single cell can: which columns hold results,
 * the decimal mark, and the order of day and month. */
#include <string.h>

#include "core/base/unit.h"
#include "data/formats/table/sheet.h"
#include "data/formats/text.h"

static void inspect_date(tare_sheet *sheet, const char *text)
{
    bool as_day = *tare_read_date(text, TARE_DAY_FIRST).text;
    bool as_month = *tare_read_date(text, TARE_MONTH_FIRST).text;

    sheet->has_day_first |= as_day && !as_month;
    sheet->has_month_first |= as_month && !as_day;
}

/* Only ISO dates and those with a time count, since "1.2.26" may be a version. */
static void inspect_text(tare_column *column, const char *text, const tare_cell *cell)
{
    bool has_time = strchr(text, ':'), is_iso = strspn(text, "0123456789") == 4 && text[4] == '-';

    column->texts++;
    column->near_numbers += cell->has_decimals;
    column->dates += (has_time || is_iso) && (*tare_read_date(text, TARE_DAY_FIRST).text ||
                                              *tare_read_date(text, TARE_MONTH_FIRST).text);
    column->clock_times += has_time && !text[strspn(text, "0123456789:.")] &&
                           strspn(strchr(text, ':') + 1, "0123456789") == 2;
}

static void inspect_cell(tare_sheet *sheet, tare_column *column)
{
    const char *text = tare_sheet_text(sheet, column);
    tare_cell cell = tare_read_cell(text, '.');
    size_t *proof = cell.mark == '.' ? &column->point_line : &column->comma_line;

    if (cell.kind == TARE_CELL_TEXT)
        inspect_text(column, text, &cell);
    if ((column->heading.role == TARE_ROLE_DATE || column->dates > 0) &&
        strspn(text, "0123456789") <= 2)
        inspect_date(sheet, text);
    if (cell.kind != TARE_CELL_NUMBER)
        return;
    column->numbers++;
    column->has_fractions |= cell.value != floor(cell.value);
    column->has_units |= *cell.unit != '\0';
    if (cell.mark && !*proof)
        *proof = sheet->row.start.line;
}

static tare_status inspect_rows(tare_sheet *sheet)
{
    for (;; sheet->row_count++) {
        TARE_TRY(tare_sheet_next(sheet));
        if (sheet->row.count == 0)
            return TARE_OK;
        for (size_t i = 0; i < sheet->width && i < sheet->row.filled; i++)
            inspect_cell(sheet, &sheet->columns[i]);
    }
}

/* For a column whose heading says nothing. What differs between runs of one benchmark must not
 * become a tag, which would keep them from matching. */
static tare_role role_of_cells(const tare_sheet *sheet, const tare_column *column)
{
    if (column->numbers == 0 && column->texts == 0)
        return TARE_ROLE_IGNORED;
    if (column->numbers + column->near_numbers >= column->texts)
        return TARE_ROLE_MEASURE;
    if (column->dates == column->texts)
        return sheet->has_date ? TARE_ROLE_IGNORED : TARE_ROLE_DATE;
    return column->clock_times == column->texts ? TARE_ROLE_IGNORED : TARE_ROLE_TAG;
}

/* Without a "value" column, headings such as "lower" and "unit" are ordinary columns. */
static tare_role settle_role(const tare_sheet *sheet, const tare_column *column, bool has_value)
{
    tare_role role = column->heading.role;

    if (!has_value && role == TARE_ROLE_COUNT)
        return TARE_ROLE_TAG;
    if (!has_value && role >= TARE_ROLE_LOWER && role <= TARE_ROLE_STDDEV)
        return column->numbers > 0 ? TARE_ROLE_MEASURE : TARE_ROLE_IGNORED;
    if (role >= TARE_ROLE_NAME && sheet->with_role[role])
        return role >= TARE_ROLE_RUN ? TARE_ROLE_IGNORED : TARE_ROLE_TAG;
    if (role == TARE_ROLE_UNDECIDED ||
        (role == TARE_ROLE_MEASURE && column->numbers == 0 && column->texts > 0 &&
         !tare_known_unit(column->heading.unit)))
        return role_of_cells(sheet, column);
    return role;
}

static tare_heading *heading_named(const tare_sheet *sheet, const char *names)
{
    tare_column *column = tare_sheet_column(sheet, names);

    return column ? &column->heading : NULL;
}

/* Returns whether a column is the table's "value". A mean time beside its deviation is one, and a
 * bare "time" beside a value only says when. */
static bool find_value(tare_sheet *sheet)
{
    tare_heading *value = heading_named(sheet, "value"), *time = heading_named(sheet, "time");
    tare_heading *mean = heading_named(sheet, "mean|avg|average");

    if (value && value->role == TARE_ROLE_VALUE) {
        if (time && time->role == TARE_ROLE_UNDECIDED)
            time->role = TARE_ROLE_INDEX;
        return true;
    }
    if (time || !mean || !heading_named(sheet, "stddev|stdev|std") ||
        strcmp(tare_unit_of(mean->unit).base, "s") != 0)
        return false;
    mean->role = TARE_ROLE_VALUE;
    return true;
}

static void settle_roles(tare_sheet *sheet)
{
    tare_column *end = sheet->columns + sheet->width;
    bool has_value = find_value(sheet);

    for (tare_column *column = sheet->columns; column < end; column++)
        sheet->has_date |= column->heading.role == TARE_ROLE_DATE;
    for (tare_column *column = sheet->columns; column < end; column++) {
        tare_heading *heading = &column->heading;
        bool is_spread = heading->role >= TARE_ROLE_LOWER && heading->role <= TARE_ROLE_STDDEV;
        heading->role = settle_role(sheet, column, has_value);
        sheet->has_date |= heading->role == TARE_ROLE_DATE;
        heading->has_direction |= is_spread; /* and so stays "info" */
        if (!sheet->with_role[heading->role])
            sheet->with_role[heading->role] = column;
        /* A column of units applies to "value", or else to the nearest measured column before it.
         */
        if (heading->role == TARE_ROLE_VALUE ||
            (!has_value && heading->role == TARE_ROLE_MEASURE && !*heading->unit &&
             (!sheet->takes_unit || !sheet->with_role[TARE_ROLE_UNIT])))
            sheet->takes_unit = column;
    }
}

static bool holds_numbers(const tare_sheet *sheet, const tare_column *column)
{
    tare_role role = column->heading.role;

    return tare_column_is_measured(column) ||
           (role >= TARE_ROLE_LOWER && role <= TARE_ROLE_STDDEV) ||
           (sheet->format->read_table && role != TARE_ROLE_TAG && column->numbers > 0);
}

/* A column's own numbers decide, then those of the others. */
static void settle_marks(tare_sheet *sheet)
{
    tare_column *end = sheet->columns + sheet->width;
    bool has_points = false, has_commas = false;

    for (tare_column *column = sheet->columns; column < end; column++) {
        if (!holds_numbers(sheet, column))
            continue;
        has_points |= column->point_line > 0;
        has_commas |= column->comma_line > 0;
    }
    for (tare_column *column = sheet->columns; column < end; column++) {
        bool is_proved = column->point_line || column->comma_line;
        bool point = is_proved ? column->point_line > 0 : has_points;
        bool comma = is_proved ? column->comma_line > 0 : has_commas;
        column->mark = sheet->source->options.decimal_mark;
        if (!column->mark && point != comma)
            column->mark = point ? '.' : ',';
    }
}

static tare_status check_names(const tare_sheet *sheet)
{
    tare_map seen = {0};
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < sheet->width; i++) {
        const tare_column *column = &sheet->columns[i];
        const char *earlier = tare_map_get(&seen, column->heading.name);
        if (column->heading.role != TARE_ROLE_TAG && !tare_column_is_measured(column))
            continue;
        status = earlier
                     ? tare_fail(TARE_ERR_FORMAT,
                                 "line %zu: the columns '%.60s' and '%.60s' are both named "
                                 "'%s': rename one",
                                 sheet->header.line, earlier, column->title, column->heading.name)
                     : tare_map_set(&seen, column->heading.name, column->title);
    }
    tare_map_clear(&seen);
    return status;
}

static tare_status replace_heading(tare_sheet *sheet, const char *text)
{
    tare_heading given = tare_read_heading(text);

    for (size_t i = 0; i < sheet->width; i++) {
        tare_heading *heading = &sheet->columns[i].heading;
        if (strcmp(heading->name, given.name) != 0)
            continue;
        if (!*given.unit)
            memcpy(given.unit, heading->unit, sizeof given.unit);
        *heading = given;
        return TARE_OK;
    }
    return tare_fail(TARE_ERR_FORMAT, "the table has no column '%s'", given.name);
}

/* The user's headings come last, so that they win. */
static tare_status explain_columns(tare_sheet *sheet)
{
    const tare_read_options *options = &sheet->source->options;

    if (sheet->format->explain_columns)
        sheet->format->explain_columns(sheet);
    for (size_t i = 0; i < options->column_count; i++)
        TARE_TRY(replace_heading(sheet, options->columns[i]));
    return TARE_OK;
}

tare_status tare_infer_columns(tare_sheet *sheet)
{
    bool has_numbers = false, has_known_heading = false;

    for (size_t i = 0; i < sheet->width; i++)
        has_known_heading |= sheet->columns[i].heading.role >= TARE_ROLE_NAME;
    TARE_TRY(inspect_rows(sheet));
    TARE_TRY(explain_columns(sheet));
    settle_roles(sheet);
    settle_marks(sheet);
    for (size_t i = 0; i < sheet->width; i++)
        has_numbers |= sheet->columns[i].numbers > 0;
    if (!has_known_heading && !has_numbers &&
        !(sheet->is_truncated && sheet->row_count == 0 && sheet->width > 2))
        return tare_fail_on_format(TARE_ERR_FORMAT, TARE_UNKNOWN_FORMAT);
    if (sheet->row_count == 0)
        return tare_fail(TARE_ERR_FORMAT, "line %zu: the header has no complete rows below it%s",
                         sheet->header.line, sheet->is_truncated ? ": the file is truncated" : "");
    if (sheet->format->read_table)
        return TARE_OK;
    if (!sheet->with_role[TARE_ROLE_MEASURE] && !sheet->with_role[TARE_ROLE_VALUE])
        return tare_fail(TARE_ERR_FORMAT,
                         "line %zu: no column of the table holds results: give one a heading such "
                         "as \"time (ms)\"",
                         sheet->header.line);
    return check_names(sheet);
}
