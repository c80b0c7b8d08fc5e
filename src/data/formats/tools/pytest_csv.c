/* What `pytest-benchmark compare --csv` writes. Its times are in seconds, and --columns may have
 * left out any of them. */
#include <string.h>

#include "data/formats/text.h"
#include "data/formats/tools/pytest.h"

static const struct {
    const char *title;
    tare_metric_spec spec;
} figures[] = {{"mean", {"time", "s", TARE_DIRECTION_LOWER}},
               {"median", {"median_time", "s", TARE_DIRECTION_LOWER}},
               {"min", {"min_time", "s", TARE_DIRECTION_LOWER}},
               {"ops", {"ops", "ops/s", TARE_DIRECTION_HIGHER}},
               {"max", {"max_time", "s", TARE_DIRECTION_LOWER}}};

bool tare_is_pytest_csv(const tare_sheet *sheet)
{
    const char *first_row = sheet->body.text + strspn(sheet->body.text, "\n");

    for (size_t i = 1; i < sheet->width; i++) {
        if (!tare_starts_with(sheet->columns[i].title, "param:") &&
            !tare_is_one_of(sheet->columns[i].title,
                            "min|max|mean|stddev|median|iqr|outliers|ops|rounds|iterations"))
            return false;
    }
    return strcmp(sheet->columns->title, "name") == 0 &&
           (tare_sheet_has(sheet, (const char *[]){"iqr", "outliers", NULL}) ||
            memmem(first_row, strcspn(first_row, "\n"), ".py::", strlen(".py::")));
}

/* Parameters may hold "::" too. */
static const char *name_within(const char *full_name)
{
    const char *colon = memrchr(full_name, ':', strcspn(full_name, "["));

    return colon ? colon + 1 : full_name;
}

static tare_status read_figure(tare_run_builder *builder, tare_entry *entry,
                               const tare_sheet *sheet)
{
    size_t chosen = 0;
    while (chosen < TARE_COUNT_OF(figures) && !tare_sheet_column(sheet, figures[chosen].title))
        chosen++;
    if (chosen == TARE_COUNT_OF(figures))
        return tare_fail(TARE_ERR_FORMAT,
                         "it has no time: add mean to pytest-benchmark's --columns");

    tare_metric summary = TARE_METRIC_INIT;
    tare_cell value, deviation, rounds;
    TARE_TRY(tare_sheet_number(&value, sheet, tare_sheet_column(sheet, figures[chosen].title)));
    TARE_TRY(tare_sheet_number(&deviation, sheet, tare_sheet_column(sheet, "stddev")));
    TARE_TRY(tare_sheet_number(&rounds, sheet, tare_sheet_column(sheet, "rounds")));
    summary.value = value.value;
    summary.stddev = chosen == 0 ? deviation.value : NAN;
    summary.n = tare_count_of(rounds.value);
    return tare_builder_summary(builder, entry, figures[chosen].spec, &summary);
}

static tare_status read_row(tare_run_builder *builder, const tare_sheet *sheet)
{
    const char *full_name = tare_sheet_text(sheet, sheet->columns), *name = name_within(full_name);
    tare_entry *entry;

    tare_sheet_digest_row(sheet, &builder->digest);
    TARE_TRY(tare_pytest_tag_path(&builder->tags, full_name, name));
    for (size_t i = 1; !strchr(name, '[') && i < sheet->width; i++) {
        const tare_column *column = &sheet->columns[i];
        if (tare_starts_with(column->title, "param:") && *tare_sheet_text(sheet, column))
            TARE_TRY(tare_map_set(&builder->tags, column->title + strlen("param:"),
                                  tare_sheet_text(sheet, column)));
    }
    if (tare_builder_find(builder, name, "benchmark"))
        return tare_fail(
            TARE_ERR_FORMAT,
            "'%.100s' is listed again, and nothing says which saved run a row is from: "
            "read the saved JSON files instead",
            full_name);
    TARE_TRY(tare_builder_entry(&entry, builder, name, "benchmark"));
    return read_figure(builder, entry, sheet);
}

static tare_status read_all(tare_run_builder *builder, tare_sheet *sheet)
{
    TARE_TRY(tare_infer_columns(sheet));
    TARE_TRY(tare_builder_open(builder, sheet->source, sheet->format->name));
    for (size_t i = 0; i < sheet->row_count; i++) {
        TARE_TRY(tare_sheet_next(sheet));
        TARE_TRY(tare_sheet_locate_error(sheet, read_row(builder, sheet)));
    }
    TARE_TRY(tare_sheet_warn(sheet, builder->run));
    return tare_builder_deliver(builder);
}

tare_status tare_read_pytest_csv(tare_sheet *sheet)
{
    tare_run_builder builder = {0};
    tare_status status = read_all(&builder, sheet);

    tare_builder_close(&builder);
    return status;
}
