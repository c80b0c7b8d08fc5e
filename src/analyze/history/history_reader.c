/* A history from a table with a row for each point in time, or from any Runs. */
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/model/history.h"
#include "data/formats/folder.h"
#include "data/formats/table/sheet.h"

/* A Run or a row, to be put in order of time. */
typedef struct moment {
    double when;
    size_t order;
    tare_run *run;
    tare_csv_position row;
} moment;

typedef struct loader {
    tare_history *history;
    moment *moments;
    size_t count, capacity;
    tare_buffer warnings;
    const char *path;
    tare_trend **trends; /* of a table's columns */
} loader;

enum {
    MOST_MOMENTS = 5000000
};

static double seconds_of(const char *timestamp)
{
    return (double)tare_instant_of(timestamp) / 1e6;
}

static tare_status add_moment(loader *state, moment added)
{
    if (state->count == MOST_MOMENTS)
        return tare_fail(TARE_ERR_FORMAT, "past the limit of 5 million points in time");
    TARE_TRY(tare_reserve(&state->moments, &state->capacity, state->count + 1, sizeof added));
    added.order = state->count;
    state->moments[state->count++] = added;
    return TARE_OK;
}

static int oldest_first(const void *first, const void *second)
{
    const moment *a = first, *b = second;

    if (a->when != b->when)
        return a->when < b->when ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Returns whether two fall at one time. Where some have no time, the file's order stands. */
static bool sort_moments(loader *state)
{
    bool has_tie = false;

    for (size_t i = 0; i < state->count; i++) {
        if (isnan(state->moments[i].when))
            return false;
    }
    if (state->count > 1)
        qsort(state->moments, state->count, sizeof *state->moments, oldest_first);
    for (size_t i = 1; i < state->count; i++)
        has_tie |= state->moments[i].when == state->moments[i - 1].when;
    return has_tie;
}

static void note_warnings(loader *state, const char *path, const tare_run *run)
{
    for (size_t i = 0; tare_run_warning_at(run, i); i++)
        tare_buffer_printf(&state->warnings, "%s: %s\n", path, tare_run_warning_at(run, i));
}

static tare_status keep_found(void *context, const tare_found_run *found, tare_run **run)
{
    loader *state = context;

    if (found->error) {
        tare_buffer_printf(&state->warnings, "%s\n", found->error);
        return TARE_OK;
    }
    note_warnings(state, found->path, *run);
    double when = seconds_of(tare_run_get_info(*run)->timestamp);
    TARE_TRY(add_moment(state, (moment){.when = when, .run = *run}));
    *run = NULL;
    return TARE_OK;
}

static tare_status keep_run(void *context, tare_run **run)
{
    return keep_found(context, &(tare_found_run){.path = ((loader *)context)->path}, run);
}

static tare_status add_runs(loader *state)
{
    sort_moments(state);
    for (size_t i = 0; i < state->count; i++) {
        TARE_TRY(tare_history_add_run(state->history, state->moments[i].run));
        tare_run_free(state->moments[i].run);
        state->moments[i].run = NULL;
    }
    return TARE_OK;
}

static tare_status list_row(loader *state, const tare_sheet *sheet)
{
    const tare_column *index = sheet->with_role[TARE_ROLE_INDEX];
    tare_timestamp date;
    TARE_TRY(tare_sheet_date(&date, sheet));

    double when = *date.text ? seconds_of(date.text) : NAN;
    if (index && !*date.text)
        when = tare_read_cell(tare_sheet_text(sheet, index), '.').value;
    return add_moment(state, (moment){.when = when, .row = sheet->row.start});
}

static tare_status append_cell(loader *state, const tare_sheet *sheet, size_t index, size_t run)
{
    const tare_column *column = &sheet->columns[index];
    const char *name = column->heading.name;
    tare_trend **trend = &state->trends[index];
    tare_metric_spec spec;
    tare_cell cell, lower, upper;

    TARE_TRY(tare_sheet_number(&cell, sheet, column));
    if (!isfinite(cell.value))
        return TARE_OK;
    TARE_TRY(tare_sheet_metric_spec(&spec, sheet, column, &cell));
    if (!*trend)
        TARE_TRY(tare_history_open_trend(
            trend, state->history, &(tare_trend){.name = name, .scenario = "", .metric = name}));

    tare_unit unit = tare_unit_of(spec.unit ? spec.unit : "");
    if ((*trend)->count > 0 && strcmp((*trend)->unit, unit.base) != 0)
        return tare_fail(TARE_ERR_FORMAT, "'%.40s' is not in the unit of the others under '%.60s'",
                         tare_sheet_text(sheet, column), column->title);
    TARE_TRY(tare_trend_define(*trend, unit.base, spec.direction));

    bool is_value = column->heading.role == TARE_ROLE_VALUE;
    TARE_TRY(tare_sheet_number(&lower, sheet, is_value ? sheet->with_role[TARE_ROLE_LOWER] : NULL));
    TARE_TRY(tare_sheet_number(&upper, sheet, is_value ? sheet->with_role[TARE_ROLE_UPPER] : NULL));
    return tare_trend_append(*trend, run, cell.value * unit.factor, lower.value * unit.factor,
                             upper.value * unit.factor);
}

static tare_status append_row(loader *state, const tare_sheet *sheet, size_t run)
{
    const char *commit = tare_sheet_text_of(sheet, TARE_ROLE_COMMIT);
    const char *branch = tare_sheet_text_of(sheet, TARE_ROLE_BRANCH);
    const char *id = tare_sheet_text_of(sheet, sheet->with_role[TARE_ROLE_RUN] ? TARE_ROLE_RUN
                                                                               : TARE_ROLE_INDEX);
    tare_timestamp date;
    char number[24];

    TARE_TRY(tare_sheet_date(&date, sheet));
    tare_format(number, sizeof number, "%zu", run);
    tare_run_info info = {sizeof info, *id ? id : number,
                          *date.text ? date.text : sheet->source->modified.text,
                          *commit ? commit : NULL, *branch ? branch : NULL};
    TARE_TRY(tare_history_begin_run(state->history, &info));
    for (size_t i = 0; i < sheet->row.filled; i++) {
        if (tare_column_is_measured(&sheet->columns[i]))
            TARE_TRY(append_cell(state, sheet, i, run));
    }
    return TARE_OK;
}

static tare_status note_sheet_warnings(loader *state, const tare_sheet *sheet)
{
    tare_run *holder;
    TARE_TRY(tare_run_new(&holder));

    tare_status status = tare_sheet_warn(sheet, holder);
    note_warnings(state, state->path, holder);
    tare_run_free(holder);
    return status;
}

/* Sets `is_series` unless the rows are benchmarks: they have names, or differ by tags at one time.
 */
static tare_status read_series(bool *is_series, loader *state, tare_sheet *sheet)
{
    tare_column *const *with_role = sheet->with_role;

    /* A series whose first column is whole seconds looks the same as a sweep of Triton. */
    if (sheet->format->read_table && sheet->format != &tare_triton_format)
        return TARE_OK;
    TARE_TRY(tare_infer_columns(sheet));
    if (with_role[TARE_ROLE_NAME] || with_role[TARE_ROLE_METRIC])
        return TARE_OK;
    for (size_t i = 0; i < sheet->row_count; i++) {
        TARE_TRY(tare_sheet_next(sheet));
        TARE_TRY(tare_sheet_locate_error(sheet, list_row(state, sheet)));
    }
    if (sort_moments(state) && with_role[TARE_ROLE_TAG]) {
        state->count = 0;
        return TARE_OK;
    }

    *is_series = true;
    state->trends = calloc(sheet->width, sizeof(tare_trend *));
    if (!state->trends)
        return tare_fail_memory();
    for (size_t i = 0; i < state->count; i++) {
        sheet->row.next = state->moments[i].row;
        TARE_TRY(tare_csv_next(&sheet->row));
        TARE_TRY(tare_sheet_locate_error(sheet, append_row(state, sheet, i)));
    }
    return note_sheet_warnings(state, sheet);
}

static tare_status read_source(loader *state, tare_source *source)
{
    bool is_series = false;

    source->is_history = true;
    if (tare_source_is_table(source)) {
        tare_sheet sheet;
        tare_status status = tare_sheet_open(&sheet, source);
        if (status == TARE_OK)
            status = read_series(&is_series, state, &sheet);
        tare_sheet_close(&sheet);
        TARE_TRY(tare_source_locate_error(source, status));
    }
    if (is_series)
        return TARE_OK;
    TARE_TRY(tare_source_read(source, keep_run, state));
    return add_runs(state);
}

static tare_status load(loader *state, const tare_read_options *options)
{
    TARE_TRY(tare_history_new(&state->history));
    if (tare_is_folder(state->path)) {
        TARE_TRY(tare_folder_read(state->path, options, keep_found, state));
        if (state->count == 0 && state->warnings.text)
            return tare_fail(TARE_ERR_FORMAT, "%.*s", (int)strcspn(state->warnings.text, "\n"),
                             state->warnings.text);
        return add_runs(state);
    }

    tare_source source;
    tare_status status = tare_source_open(&source, state->path, options);
    if (status == TARE_OK)
        status = read_source(state, &source);
    tare_source_close(&source);
    return status;
}

tare_status tare_history_load_with(tare_history **out, char **warnings, const char *path,
                                   const tare_read_options *options)
{
    loader state = {.path = path};
    if (warnings)
        *warnings = NULL;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);

    tare_status status = load(&state, options);
    if (status == TARE_OK && warnings)
        status = tare_buffer_finish(warnings, &state.warnings);
    for (size_t i = 0; i < state.count; i++)
        tare_run_free(state.moments[i].run);
    free(state.moments);
    free(state.trends);
    tare_buffer_clear(&state.warnings);
    if (status == TARE_OK)
        *out = state.history;
    else
        tare_history_free(state.history);
    return status;
}

tare_status tare_history_load(tare_history **out, const char *path)
{
    return tare_history_load_with(out, NULL, path, NULL);
}
