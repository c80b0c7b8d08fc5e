/* The tables of Triton's perf_report, saved as CSV or printed: the swept arguments, and then a
 * column for each provider. Later versions add the unit to its title, as in "cuBLAS (TFLOPS)". */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/table/sheet.h"
#include "data/formats/text.h"

/* pandas makes the arguments floats, along with the results. */
static bool is_whole_float(const char *cell)
{
    const char *point = cell + strspn(cell, "0123456789");

    return point > cell && tare_starts_with(point, ".0") && !point[1 + strspn(point + 1, "0")];
}

static bool is_all_whole(const tare_sheet *sheet, size_t column)
{
    tare_csv row = {sheet->body, sheet->row.separator};
    bool is_whole = true;

    while (is_whole && tare_csv_next(&row) == TARE_OK && row.count > 0)
        is_whole = is_whole_float(tare_csv_cell(&row, column));
    tare_csv_clear(&row);
    return is_whole;
}

static bool recognise_table(const tare_sheet *sheet)
{
    for (size_t i = 0; i < sheet->width; i++) {
        tare_role role = sheet->columns[i].heading.role;
        if (role >= TARE_ROLE_NAME && role != TARE_ROLE_COUNT)
            return false;
    }
    return sheet->width > 1 && !*sheet->columns->heading.unit &&
           !tare_is_one_of(sheet->columns->heading.name, "time|iter|epoch|seed") &&
           tare_is_digit(sheet->body.text[strspn(sheet->body.text, "\n")]) &&
           is_all_whole(sheet, 0);
}

static const char *label_of(const char *title)
{
    const char *label = title + strlen(title);

    for (int depth = 0; label > title && (depth > 0 || (!*label && label[-1] == ')'));) {
        label--;
        depth += (*label == ')') - (*label == '(');
    }
    return label;
}

/* All providers have the same label. The brackets of "Torch (jit)" are part of its name. */
static bool has_labels(const tare_sheet *sheet)
{
    const tare_column *last = &sheet->columns[sheet->width - 1];
    const char *label = label_of(last->title), *unit = last->heading.unit;

    return *label && (tare_known_unit(unit) || tare_is_rate(unit) ||
                      (sheet->width > 1 && strcmp(label, label_of(last[-1].title)) == 0));
}

/* Without labels, arguments are the whole numbers in front, whose names are in one letter case. */
static size_t count_arguments(const tare_sheet *sheet)
{
    size_t count = 1;

    for (; count + 1 < sheet->width; count++) {
        const char *title = sheet->columns[count].title;
        bool is_mixed = strpbrk(title, "abcdefghijklmnopqrstuvwxyz") &&
                        strpbrk(title, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (has_labels(sheet) ? *label_of(title) != '\0' : is_mixed || !is_all_whole(sheet, count))
            break;
    }
    return count;
}

static tare_status read_result(tare_run_builder *builder, tare_entry *entry,
                               const tare_sheet *sheet, const tare_column *column)
{
    const char *label = has_labels(sheet) ? label_of(column->title) : strchr(column->title, 0);
    tare_heading heading = tare_read_heading(label);
    int length =
        (int)(label - column->title) - (*label && label > column->title && label[-1] == ' ');
    tare_cell cell;

    tare_format(heading.name, sizeof heading.name, "%.*s", length, column->title);
    TARE_TRY(tare_sheet_number(&cell, sheet, column));
    return tare_builder_value(
        builder, entry,
        (tare_metric_spec){heading.name, heading.unit, tare_direction_of_unit(heading.unit)},
        cell.value);
}

static tare_status read_row(tare_run_builder *builder, const tare_sheet *sheet, const char *name,
                            size_t arguments)
{
    tare_entry *entry;

    tare_sheet_digest_row(sheet, &builder->digest);
    for (size_t i = 0; i < arguments; i++) {
        const char *cell = tare_csv_cell(&sheet->row, i);
        double number = tare_read_cell(cell, '.').value;
        TARE_TRY(tare_map_set(&builder->tags, sheet->columns[i].title,
                              isfinite(number) ? tare_format_exactly(number).text : cell));
    }
    TARE_TRY(tare_builder_new_entry(&entry, builder, name, "benchmark"));
    for (size_t i = arguments; i < sheet->width; i++)
        TARE_TRY(read_result(builder, entry, sheet, &sheet->columns[i]));
    return TARE_OK;
}

static tare_status read_rows(tare_run_builder *builder, tare_sheet *sheet, const char *name)
{
    size_t arguments = count_arguments(sheet);

    for (;;) {
        TARE_TRY(tare_sheet_next(sheet));
        if (sheet->row.count == 0)
            return tare_sheet_warn(sheet, builder->run);
        TARE_TRY(tare_sheet_locate_error(sheet, read_row(builder, sheet, name, arguments)));
    }
}

static tare_status read_table(tare_sheet *sheet)
{
    tare_run_builder builder;
    tare_status status = tare_builder_open(&builder, sheet->source, "triton");

    if (status == TARE_OK)
        status = read_rows(&builder, sheet, "benchmark");
    if (status == TARE_OK)
        status = tare_builder_deliver(&builder);
    tare_builder_close(&builder);
    return status;
}

/* A printed table has "NAME:" above its header, and numbers its rows. */
static bool begins_printed(const char *line)
{
    const char *header = tare_next_line(line), *row = tare_next_line(header);

    return header - line >= 2 && header[-2] == ':' && *header == ' ' && tare_starts_with(row, "0 ");
}

static bool recognise_text(const char *line)
{
    while (*line && !begins_printed(line))
        line = tare_next_line(line);
    return *line;
}

/* Cells are right-aligned, and at least two spaces apart. */
static void add_with_tabs(tare_buffer *out, const char *line)
{
    line += strcspn(line, " \n");
    for (line += strspn(line, " "); *line && *line != '\n'; line++) {
        size_t spaces = strspn(line, " ");
        tare_buffer_add_bytes(out, spaces > 1 ? "\t" : line, 1);
        line += spaces > 1 ? spaces - 1 : 0;
    }
    tare_buffer_add(out, "\n");
}

static tare_status read_printed(tare_run_builder *builder, const char *title)
{
    tare_source table = {.name = builder->source->name, .options.format = "csv"};
    const char *line = tare_next_line(title);
    tare_sheet sheet = {0};
    bool is_abridged = false;
    char name[256];

    tare_format(name, sizeof name, "%.*s", (int)(line - title) - 2, title);
    add_with_tabs(&table.text, line);
    for (line = tare_next_line(line); *line != ' ' && line[strspn(line, "0123456789.")] == ' ';
         line = tare_next_line(line)) {
        is_abridged |= *line == '.';
        if (*line != '.')
            add_with_tabs(&table.text, line);
    }

    tare_status status = table.text.failed ? tare_fail_memory() : tare_sheet_open(&sheet, &table);
    if (status == TARE_OK)
        status = read_rows(builder, &sheet, *name ? name : "benchmark");
    if (status == TARE_OK && is_abridged)
        status = tare_run_add_warning(
            builder->run, "The printed table leaves out rows at its '...'. Its CSV has them all.");
    tare_sheet_close(&sheet);
    tare_source_close(&table);
    return status == TARE_OK ? status
                             : tare_fail(status, "in the table '%s': %s", name, tare_last_error());
}

static tare_status read_text(tare_source *source)
{
    tare_run_builder builder;
    tare_status status = tare_builder_open(&builder, source, "triton");

    for (const char *line = source->text.text; status == TARE_OK && *line;
         line = tare_next_line(line))
        status = begins_printed(line) ? read_printed(&builder, line) : TARE_OK;
    if (status == TARE_OK)
        status = tare_builder_deliver(&builder);
    tare_builder_close(&builder);
    return status;
}

const tare_file_format tare_triton_format = {
    "triton", .recognise_table = recognise_table, .read_table = read_table,
    .recognise_text = recognise_text, .read_text = read_text};
