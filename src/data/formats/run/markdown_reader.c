#include "data/formats/run/markdown_reader.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/table/markdown_cell.h"
#include "data/formats/table/records.h"
#include "data/formats/text.h"

typedef struct markdown_reader {
    tare_source *source;
    tare_records records;
    tare_run_builder builder;
    tare_buffer text;
} markdown_reader;

bool tare_is_own_markdown(const tare_sheet *sheet)
{
    const char *text = sheet->source->text.text;

    return sheet->is_markdown && tare_starts_with(text + strspn(text, "\n"), "Run ") &&
           tare_sheet_has(sheet, (const char *[]){"benchmark", "metric", "value", NULL});
}

/* Ends `text` at `mark`, and returns what followed; or NULL. */
static char *split_at(char *text, const char *mark)
{
    char *found = text ? strstr(text, mark) : NULL;

    if (found)
        *found = '\0';
    return found ? found + strlen(mark) : NULL;
}

/* "Run ID, DATE, commit HASH on BRANCH" is the last line above the table. */
static tare_status begin_run(markdown_reader *self)
{
    if (self->builder.run)
        TARE_TRY(tare_builder_deliver(&self->builder));
    TARE_TRY(tare_builder_open(&self->builder, self->source, "markdown"));

    for (const char *line = self->records.above; line < self->records.header.start.text;
         line = tare_next_line(line)) {
        if (!tare_starts_with(line, "Run "))
            continue;
        tare_buffer_rewind(&self->text);
        tare_take_markdown_cell(&self->text, line);
        if (self->text.failed)
            return tare_fail_memory();
        tare_digest_add(&self->builder.digest, self->text.text, self->text.length);
        char *date = split_at(self->text.text, ", "), *branch = split_at(date, " on ");
        char *commit = split_at(date, ", commit ");
        TARE_TRY(tare_builder_describe(&self->builder, date, commit, branch));
    }
    return tare_run_add_warning(self->builder.run,
                                "Markdown has rounded values, and lacks samples, most scenarios "
                                "and directions. Export JSON to keep them.");
}

/* "NAME [KEY=VALUE, KEY=VALUE]" */
static tare_status find_entry(tare_entry **out, markdown_reader *self)
{
    tare_buffer_rewind(&self->text);
    tare_buffer_add(&self->text, tare_map_text(&self->records.cells, "Benchmark"));
    if (self->text.failed)
        return tare_fail_memory();

    char *name = self->text.text, *tags = strrchr(name, '[');
    if (tags && tags > name && tags[-1] == ' ' && strchr(tags, '=') && tare_ends_with(tags, "]")) {
        name[self->text.length - 1] = tags[-1] = '\0';
        for (char *key = tags + 1, *next; key; key = next) {
            next = split_at(key, ", ");
            const char *value = split_at(key, "=");
            TARE_TRY(tare_map_set(&self->builder.tags, key, value ? value : ""));
        }
    }
    return tare_builder_entry(out, &self->builder, name, "benchmark");
}

/* Undoes tare_format_quantity, as for "1.500 M items/s". */
static double read_quantity(const char **unit, const char *text)
{
    static const char prefixes[] = "kMGT";
    char *end;
    double value = tare_read_double(text, &end);

    *unit = end + strspn(end, " ");
    const char *prefix = **unit ? strchr(prefixes, **unit) : NULL;
    if (prefix && tare_is_one_of(*unit + 1, " items/s|FLOP/s|Hz")) {
        *unit += 1 + ((*unit)[1] == ' ');
        value *= pow(1000, (double)(prefix - prefixes + 1));
    }

    tare_unit base = tare_unit_of(*unit);
    *unit = base.base;
    return end > text ? value * base.factor : NAN;
}

static tare_status read_metric(markdown_reader *self, tare_entry *entry, const char *name)
{
    const tare_map *cells = &self->records.cells;
    tare_metric summary = TARE_METRIC_INIT;
    const char *unit;
    char bounds[100];

    tare_format(bounds, sizeof bounds, "%s", tare_map_text(cells, "Interval"));
    const char *upper = split_at(bounds, " to ");
    summary.lower = read_quantity(&unit, bounds);
    summary.upper = read_quantity(&unit, upper ? upper : "");
    summary.n = tare_count_of(read_quantity(&unit, tare_map_text(cells, "Samples")));
    summary.value = read_quantity(&unit, tare_map_text(cells, "Value"));
    return tare_builder_summary(
        &self->builder, entry,
        (tare_metric_spec){name, isnan(summary.value) ? NULL : unit, tare_direction_of_unit(unit)},
        &summary);
}

static tare_status read_row(void *context)
{
    markdown_reader *self = context;
    const tare_map *cells = &self->records.cells;
    const char *metric = tare_map_get(cells, "Metric"), *value = tare_map_text(cells, "Value");
    tare_entry *entry;

    TARE_TRY(self->records.begins_table ? begin_run(self) : TARE_OK);
    tare_records_digest(&self->records, &self->builder.digest);
    TARE_TRY(find_entry(&entry, self));
    if (metric)
        return read_metric(self, entry, metric);
    if (!tare_is_one_of(value, "failed|skipped"))
        return TARE_OK;
    return tare_entry_end(entry, *value == 'f' ? TARE_OUTCOME_FAILED : TARE_OUTCOME_SKIPPED,
                          tare_map_get(cells, "Note"));
}

static tare_status read_all(markdown_reader *self)
{
    TARE_TRY(tare_records_read(&self->records, self->source, read_row, self));
    if (!self->builder.run)
        return tare_fail(TARE_ERR_FORMAT, "it holds no results");
    if (self->records.is_truncated)
        TARE_TRY(tare_run_add_warning(self->builder.run, TARE_TRUNCATED));
    return tare_builder_deliver(&self->builder);
}

tare_status tare_read_own_markdown(tare_sheet *sheet)
{
    markdown_reader self = {sheet->source, tare_records_of(sheet, "Metric")};
    tare_status status = read_all(&self);

    tare_records_clear(&self.records);
    tare_builder_close(&self.builder);
    tare_buffer_clear(&self.text);
    return status;
}
