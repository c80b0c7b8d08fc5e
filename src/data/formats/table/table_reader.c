/* Runs from a table of one's own, with a column for each metric or a row for each. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/json/record_reader.h"
#include "data/formats/table/settings.h"
#include "data/formats/text.h"

enum {
    MOST_RUNS = 1000000
};

typedef struct table_reader {
    tare_sheet sheet;
    const tare_column *name;    /* or NULL */
    const tare_column *run_key; /* what tells one Run from another, or NULL */
    tare_table builders;
} table_reader;

static void free_builder(void *builder)
{
    tare_builder_close(builder);
    free(builder);
}

/* Dates tell Runs apart if some benchmark comes back on another date. Otherwise they only say when
 * each row of one Run was measured. */
static tare_status find_whether_dates_recur(bool *recurs, tare_sheet *sheet)
{
    tare_map dates = {0};
    tare_status status;

    while ((status = tare_sheet_next(sheet)) == TARE_OK && sheet->row.count > 0 && !*recurs) {
        tare_id identity = tare_sheet_identity(sheet, TARE_ROLE_METRIC);
        const char *date = tare_sheet_text_of(sheet, TARE_ROLE_DATE);
        const char *before = tare_map_get(&dates, identity.text);
        *recurs = before && strcmp(before, date) != 0;
        if (!before && (status = tare_map_set(&dates, identity.text, date)) != TARE_OK)
            break;
    }
    sheet->row.next = sheet->body;
    tare_map_clear(&dates);
    return status;
}

static tare_status choose_keys(table_reader *state)
{
    tare_column *const *with_role = state->sheet.with_role;
    const tare_column *run = with_role[TARE_ROLE_RUN];
    bool recurs = false;

    state->name = with_role[TARE_ROLE_NAME];
    for (size_t i = 0; !state->name && i < state->sheet.width; i++) {
        const tare_column *column = &state->sheet.columns[i];
        if (column->heading.role == TARE_ROLE_TAG && column->texts > 0)
            state->name = column;
    }
    /* In a wide table, runs that are merely numbered are repetitions. */
    if (run && (run->texts > 0 || with_role[TARE_ROLE_METRIC] || with_role[TARE_ROLE_DATE] ||
                with_role[TARE_ROLE_COMMIT]))
        state->run_key = run;
    else
        state->run_key = with_role[TARE_ROLE_COMMIT];
    if (state->run_key || !with_role[TARE_ROLE_DATE] ||
        (state->sheet.is_log && !state->sheet.source->is_history))
        return TARE_OK;
    TARE_TRY(find_whether_dates_recur(&recurs, &state->sheet));
    state->run_key = recurs ? with_role[TARE_ROLE_DATE] : NULL;
    return TARE_OK;
}

static tare_status begin_run(tare_run_builder *builder, tare_sheet *sheet)
{
    const char *id = tare_sheet_text_of(sheet, TARE_ROLE_RUN);
    const char *machine = tare_sheet_text_of(sheet, TARE_ROLE_MACHINE);
    tare_timestamp date;

    TARE_TRY(tare_builder_open(builder, sheet->source, sheet->format->name));
    TARE_TRY(tare_sheet_date(&date, sheet));
    TARE_TRY(tare_builder_describe(builder, date.text, tare_sheet_text_of(sheet, TARE_ROLE_COMMIT),
                                   tare_sheet_text_of(sheet, TARE_ROLE_BRANCH)));
    if (*machine)
        TARE_TRY(tare_map_set(tare_run_environment(builder->run), "machine", machine));
    if (!*id)
        return TARE_OK;
    /* Only tare's own export has ids that no other file will use for another Run. */
    if (sheet->with_role[TARE_ROLE_TAGS] && sheet->with_role[TARE_ROLE_DATE])
        return tare_builder_set_id(builder, id);
    return tare_map_set(tare_run_metadata(builder->run), "run", id);
}

static tare_status find_builder(tare_run_builder **out, table_reader *state)
{
    const tare_sheet *sheet = &state->sheet;
    const char *parts[] = {
        tare_sheet_text(sheet, state->run_key), tare_sheet_text_of(sheet, TARE_ROLE_COMMIT),
        tare_sheet_text_of(sheet, TARE_ROLE_BRANCH), tare_sheet_text_of(sheet, TARE_ROLE_MACHINE)};
    tare_digest digest = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++)
        tare_digest_add(&digest, parts[i], strlen(parts[i]));
    tare_id key = tare_digest_id(digest);
    *out = tare_table_get(&state->builders, key.text);
    if (*out)
        return TARE_OK;
    if (state->builders.count == MOST_RUNS)
        return tare_fail(TARE_ERR_FORMAT, "past the limit of a million Runs");
    TARE_TRY(tare_table_put(&state->builders, key.text, calloc(1, sizeof **out), free_builder));
    *out = tare_table_get(&state->builders, key.text);
    return begin_run(*out, &state->sheet);
}

static tare_status read_tags(tare_map *tags, const char *text)
{
    tare_json *object;
    if (*text != '{')
        return *text ? tare_map_set(tags, "tags", text) : TARE_OK;

    tare_status status = tare_json_parse(&object, text, strlen(text), TARE_JSON_MOST_DEPTH);
    for (tare_json_member at = tare_json_first(object); at.key && status == TARE_OK;
         at = tare_json_next(at))
        status = tare_map_put_value(tags, at.key, at.value);
    tare_json_free(object);
    return status == TARE_OK ? status : tare_fail(status, "in the tags, %s", tare_last_error());
}

/* One gap in a column makes pandas write 8 as 8.0, which is the same setting. */
static tare_status set_tag(tare_map *tags, const char *key, const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    char whole[24];

    if (digits == 0 || digits >= sizeof whole || strcmp(cell + digits, ".0") != 0)
        return tare_map_set(tags, key, cell);
    tare_format(whole, sizeof whole, "%.*s", (int)digits, cell);
    return tare_map_set(tags, key, whole);
}

static tare_status find_entry(tare_entry **out, const table_reader *state,
                              tare_run_builder *builder)
{
    const tare_sheet *sheet = &state->sheet;
    const char *scenario = sheet->scenario;
    const char *name = state->name ? tare_sheet_text(sheet, state->name) : "benchmark";

    if (!*name && !sheet->with_role[TARE_ROLE_TAGS])
        return tare_fail(TARE_ERR_FORMAT, "the row has no name under '%.60s': give it one",
                         state->name->title);
    for (size_t i = 0; i < sheet->row.filled; i++) {
        const tare_column *column = &sheet->columns[i];
        const char *cell = tare_csv_cell(&sheet->row, i);
        if (*cell && column->heading.role == TARE_ROLE_TAG && column != state->name)
            TARE_TRY(set_tag(&builder->tags, column->heading.name, cell));
    }
    TARE_TRY(read_tags(&builder->tags, tare_sheet_text_of(sheet, TARE_ROLE_TAGS)));
    if (sheet->with_role[TARE_ROLE_SCENARIO])
        scenario = tare_sheet_text_of(sheet, TARE_ROLE_SCENARIO);
    return sheet->has_one_row_each ? tare_builder_new_entry(out, builder, name, scenario)
                                   : tare_builder_entry(out, builder, name, scenario);
}

static tare_status read_spread(tare_metric *summary, const tare_sheet *sheet, const char *unit)
{
    double count, *fields[] = {&summary->lower, &summary->upper, &count, &summary->stddev};

    for (size_t i = 0; i < TARE_COUNT_OF(fields); i++) {
        const tare_column *column = sheet->with_role[TARE_ROLE_LOWER + i];
        tare_cell cell;
        TARE_TRY(tare_sheet_number(&cell, sheet, column));
        const char *own = *cell.unit || !column ? cell.unit : column->heading.unit;
        *fields[i] = cell.value * (*own && unit ? tare_unit_ratio(own, unit) : 1);
    }
    summary->n = tare_count_of(count);
    return TARE_OK;
}

static tare_status read_measure(const tare_sheet *sheet, tare_run_builder *builder,
                                tare_entry *entry, const tare_column *column)
{
    tare_metric summary = TARE_METRIC_INIT;
    bool is_value = column->heading.role == TARE_ROLE_VALUE;
    tare_metric_spec spec;
    tare_cell cell;

    TARE_TRY(tare_sheet_number(&cell, sheet, column));
    if (cell.kind == TARE_CELL_EMPTY && is_value && !*tare_sheet_text_of(sheet, TARE_ROLE_METRIC))
        return TARE_OK;
    TARE_TRY(tare_sheet_metric_spec(&spec, sheet, column, &cell));
    if (spec.unit && !*spec.unit && strcmp(spec.name, "time") == 0 &&
        !sheet->with_role[TARE_ROLE_TAGS])
        return tare_fail(TARE_ERR_FORMAT,
                         "the time '%.40s' has no unit: head its column like \"%s (ms)\"",
                         tare_sheet_text(sheet, column), column->heading.name);
    if (is_value)
        TARE_TRY(read_spread(&summary, sheet, spec.unit));
    summary.value = cell.value;
    summary.stddev = isnan(cell.deviation) ? summary.stddev : cell.deviation;
    if (cell.kind == TARE_CELL_EMPTY || summary.n > 0 || !isnan(summary.lower) ||
        !isnan(summary.stddev))
        return tare_builder_summary(builder, entry, spec, &summary);
    return tare_builder_sample(builder, entry, spec, cell.value);
}

static tare_status read_row(table_reader *state)
{
    const tare_sheet *sheet = &state->sheet;
    const char *status = tare_sheet_text_of(sheet, TARE_ROLE_STATUS);
    tare_run_builder *builder;
    tare_entry *entry;

    TARE_TRY(find_builder(&builder, state));
    tare_sheet_digest_row(sheet, &builder->digest);
    TARE_TRY(find_entry(&entry, state, builder));
    if (tare_is_one_of(status, "skipped|skip"))
        return tare_entry_end(entry, TARE_OUTCOME_SKIPPED, NULL);
    if (tare_is_one_of(status, "failed|fail|failure|error|timeout|oom|crashed"))
        return tare_entry_end(entry, TARE_OUTCOME_FAILED,
                              tare_is_one_of(status, "failed") ? NULL : status);
    for (size_t i = 0; i < sheet->width && i < sheet->row.count; i++) {
        if (tare_column_is_measured(&sheet->columns[i]))
            TARE_TRY(read_measure(sheet, builder, entry, &sheet->columns[i]));
    }
    return TARE_OK;
}

static tare_status read_all(table_reader *state, tare_source *source)
{
    tare_sheet *sheet = &state->sheet;

    TARE_TRY(tare_sheet_open(sheet, source));
    if (sheet->format->read_table)
        return sheet->format->read_table(sheet);
    TARE_TRY(tare_infer_columns(sheet));
    TARE_TRY(tare_find_settings(sheet));
    TARE_TRY(choose_keys(state));
    for (size_t i = 0; i < sheet->row_count; i++) {
        TARE_TRY(tare_sheet_next(sheet));
        TARE_TRY(tare_sheet_locate_error(sheet, read_row(state)));
    }
    for (size_t i = 0; i < state->builders.count; i++) {
        tare_run_builder *builder = tare_table_at(&state->builders, i);
        builder->may_be_empty = state->builders.count > 1;
        TARE_TRY(tare_builder_finish(builder));
        TARE_TRY(tare_warn_of_settings(sheet, builder->run));
        if (i + 1 == state->builders.count) {
            builder->has_id &= !sheet->is_truncated; /* a part must not pass for the whole */
            TARE_TRY(tare_sheet_warn(sheet, builder->run));
        }
        TARE_TRY(tare_builder_deliver(builder));
    }
    return TARE_OK;
}

static tare_status read_table(tare_source *source)
{
    table_reader state = {0};
    tare_status status = read_all(&state, source);

    tare_table_clear(&state.builders, free_builder);
    tare_sheet_close(&state.sheet);
    return status;
}

static bool takes_any(const tare_sheet *sheet)
{
    (void)sheet;
    return true;
}

const tare_file_format tare_table_format = {"csv", .recognise_table = takes_any,
                                            .read_text = read_table};
