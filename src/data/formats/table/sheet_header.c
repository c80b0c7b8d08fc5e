/* Finding a table's separator and its header, below any title or log. */
#include <stdlib.h>
#include <string.h>

#include "data/formats/table/sheet.h"
#include "data/formats/text.h"

enum {
    LONGEST_PREAMBLE = 100, /* rows */
    FAMILIAR = 3,           /* the scores of headings */
    PLAUSIBLE = 2
};

static bool has_numbers(const tare_csv *row)
{
    for (size_t i = 0; i < row->filled; i++) {
        tare_cell_kind kind = tare_read_cell(tare_csv_cell(row, i), '.').kind;
        if (kind == TARE_CELL_NUMBER)
            return true;
    }
    return false;
}

/* A header has many cells, some of them familiar. */
static size_t score_as_header(const tare_csv *row)
{
    size_t score = 0;

    for (size_t i = 0; i < row->filled; i++) {
        const char *cell = tare_csv_cell(row, i);
        tare_heading heading = tare_read_heading(cell);
        if (*heading.name && !tare_known_unit(cell))
            score += heading.role > TARE_ROLE_IGNORED ? FAMILIAR : PLAUSIBLE;
        else
            score += *cell != '\0';
    }
    return score;
}

typedef struct header_line {
    tare_csv_position start;
    size_t score, count;
    char separator;
} header_line;

/* Such a header, with results below it, is no part of a preamble. */
static bool is_certain(const tare_csv *row)
{
    bool has_unit = false;

    for (size_t i = 0; i < row->filled; i++)
        has_unit |= tare_known_unit(tare_read_heading(tare_csv_cell(row, i)).unit) != NULL;
    return row->count > 1 && (has_unit || tare_csv_is_rule(row->next.text));
}

static tare_status find_candidate(header_line *best, const char *text, char separator)
{
    tare_csv row = {.next = {text, 1}, .separator = separator};
    tare_status status = TARE_OK;
    bool is_below_certain = false;

    for (size_t i = 0; i < LONGEST_PREAMBLE; i++) {
        status = tare_csv_next(&row);
        if (status != TARE_OK || row.count == 0 ||
            (is_below_certain && row.count == best->count && has_numbers(&row)))
            break;

        size_t score =
            row.filled * FAMILIAR > best->score && !has_numbers(&row) ? score_as_header(&row) : 0;
        is_below_certain = score > best->score && is_certain(&row);
        if (score > best->score)
            *best = (header_line){row.start, score, row.count, separator};
    }
    tare_csv_clear(&row);
    return status;
}

/* A row's names may hold another separator, and then look like headings. */
static bool is_row_of(const header_line *later, const header_line *header)
{
    tare_csv row = {.next = later->start, .separator = header->separator};
    bool is_row = header->count > 1 && later->start.line > header->start.line &&
                  tare_csv_next(&row) == TARE_OK && row.count == header->count && has_numbers(&row);

    tare_csv_clear(&row);
    return is_row;
}

static tare_status choose_header(tare_sheet *sheet)
{
    static const char separators[] = ",;\t|";
    header_line found[sizeof separators - 1] = {0}, best = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(found); i++) {
        tare_status status = find_candidate(&found[i], sheet->source->text.text, separators[i]);
        if (status == TARE_ERR_MEMORY || (status != TARE_OK && !found[0].score))
            return status;
    }
    for (size_t i = 0; i < TARE_COUNT_OF(found); i++) {
        bool is_row = false;
        for (size_t k = 0; k < TARE_COUNT_OF(found); k++)
            is_row |= is_row_of(&found[i], &found[k]);
        best = !is_row && found[i].score > best.score ? found[i] : best;
    }
    if (best.score == 0)
        return tare_fail(TARE_ERR_FORMAT,
                         "the table has no header: add a first line such as \"name,time (ms)\" or "
                         "\"index,value\"");
    sheet->header = best.start;
    /* A tab leaves the decimal commas of a single column alone. */
    sheet->row.separator = (char)(best.count > 1 ? best.separator : '\t');
    return TARE_OK;
}

static tare_status read_titles(tare_sheet *sheet)
{
    sheet->row.next = sheet->header;
    TARE_TRY(tare_csv_next(&sheet->row));
    sheet->is_markdown = sheet->row.is_markdown;
    sheet->columns = calloc(sheet->row.filled + 1, sizeof *sheet->columns);
    if (!sheet->columns)
        return tare_fail_memory();
    while (sheet->width < sheet->row.filled) {
        const char *title = tare_csv_cell(&sheet->row, sheet->width);
        tare_column *column = &sheet->columns[sheet->width++];
        *column = (tare_column){.title = strdup(title), .heading = tare_read_heading(title)};
        if (!column->title)
            return tare_fail_memory();
    }
    return TARE_OK;
}

/* Some tables give their units in a row of their own. */
static tare_status read_units_row(tare_sheet *sheet)
{
    bool has_unit = false;

    sheet->body = sheet->row.next;
    TARE_TRY(tare_csv_next(&sheet->row));
    for (size_t i = 0; i < sheet->row.filled; i++) {
        tare_heading words = {0};
        tare_heading_qualify(&words, tare_csv_cell(&sheet->row, i));
        if (i < sheet->width && sheet->columns[i].heading.role == TARE_ROLE_UNIT && *words.unit)
            return TARE_OK;
        has_unit |= tare_known_unit(words.unit) || tare_is_rate(words.unit);
    }
    if (!has_unit || has_numbers(&sheet->row))
        return TARE_OK;
    for (size_t i = 0; i < sheet->width; i++) {
        tare_heading *heading = &sheet->columns[i].heading;
        if (tare_read_cell(tare_csv_cell(&sheet->row, i), '.').kind == TARE_CELL_TEXT)
            tare_heading_qualify(heading, tare_csv_cell(&sheet->row, i));
    }
    sheet->body = sheet->row.next;
    return TARE_OK;
}

tare_status tare_sheet_find_header(tare_sheet *sheet)
{
    TARE_TRY(choose_header(sheet));
    TARE_TRY(read_titles(sheet));
    return read_units_row(sheet);
}
