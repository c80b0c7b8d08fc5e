/* Google Benchmark's CSV. */
#include "data/formats/table/sheet.h"
#include "data/formats/text.h"
#include "data/formats/tools/google.h"

typedef struct google_csv_reader {
    tare_sheet *sheet;
    tare_run_builder builder;
    tare_google_reader google;
    tare_csv ahead;
    const tare_column *name, *iterations, *time_unit, *error_occurred, *error_message;
} google_csv_reader;

static tare_status begin_row(google_csv_reader *state)
{
    const tare_sheet *sheet = state->sheet;
    const char *unit = tare_sheet_text(sheet, state->time_unit);
    tare_google_row row = {.name = tare_sheet_text(sheet, state->name),
                           .time_unit = state->time_unit ? unit : NULL,
                           .iterations =
                               tare_read_cell(tare_sheet_text(sheet, state->iterations), '.').value,
                           .message = tare_sheet_text(sheet, state->error_message)};

    if (tare_is_one_of(tare_sheet_text(sheet, state->error_occurred), "true"))
        row.outcome = TARE_OUTCOME_FAILED;
    else if (*row.message || *tare_sheet_text(sheet, state->error_occurred))
        row.outcome = TARE_OUTCOME_SKIPPED;
    state->google.table = sheet->header_line;
    state->ahead.next = sheet->row.next;
    TARE_TRY(tare_csv_next(&state->ahead));
    if (state->ahead.count > 0 && (state->ahead.has_line_end || !sheet->is_truncated))
        row.next_name = tare_csv_cell(&state->ahead, (size_t)(state->name - sheet->columns));
    return tare_google_begin_row(&state->google, &row);
}

static tare_status read_row(google_csv_reader *state)
{
    const tare_sheet *sheet = state->sheet;

    TARE_TRY(begin_row(state));
    tare_sheet_digest_row(sheet, &state->builder.digest);
    for (size_t i = 0; i < sheet->width && i < sheet->row.filled; i++) {
        const tare_column *column = &sheet->columns[i];
        bool is_standard = tare_is_one_of(column->heading.name,
                                          "real_time|cpu_time|bytes_per_second|items_per_second");
        const char *key = is_standard ? column->heading.name : column->title;
        tare_cell cell;

        if (!tare_google_wants(&state->google, key) || !*tare_sheet_text(sheet, column) ||
            (!is_standard && column->texts > column->numbers))
            continue;

        TARE_TRY(tare_sheet_number(&cell, sheet, column));
        TARE_TRY(tare_google_add(&state->google, key, cell.value));
    }
    return TARE_OK;
}

static tare_status read_all(google_csv_reader *state)
{
    tare_sheet *sheet = state->sheet;

    TARE_TRY(tare_infer_columns(sheet));
    TARE_TRY(tare_builder_open(&state->builder, sheet->source, "google-benchmark"));
    TARE_TRY(
        tare_google_read_context(&state->builder, sheet->source->text.text, sheet->header.text));
    for (;;) {
        TARE_TRY(tare_sheet_next(sheet));
        if (sheet->row.count == 0)
            break;
        /* Shorter rows are what the program printed between the results. */
        if (sheet->row.count >= 4)
            TARE_TRY(tare_sheet_locate_error(sheet, read_row(state)));
    }
    TARE_TRY(tare_sheet_warn(sheet, state->builder.run));
    return tare_builder_deliver(&state->builder);
}

/* With units in its headings, it is somebody's own table. */
bool tare_is_google_csv(const tare_sheet *sheet)
{
    return tare_sheet_has(sheet,
                          (const char *[]){"name", "iterations", "real_time", "cpu_time", NULL}) &&
           !*tare_sheet_column(sheet, "real_time")->heading.unit;
}

tare_status tare_read_google_csv(tare_sheet *sheet)
{
    google_csv_reader state = {.sheet = sheet,
                               .google.builder = &state.builder,
                               .ahead.separator = sheet->row.separator,
                               .name = tare_sheet_column(sheet, "name"),
                               .iterations = tare_sheet_column(sheet, "iterations"),
                               .time_unit = tare_sheet_column(sheet, "time_unit"),
                               .error_occurred = tare_sheet_column(sheet, "error_occurred"),
                               .error_message = tare_sheet_column(sheet, "error_message")};
    tare_status status = read_all(&state);

    tare_csv_clear(&state.ahead);
    tare_builder_close(&state.builder);
    return status;
}
