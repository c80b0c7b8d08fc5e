#include "data/formats/tools/hyperfine.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "data/formats/text.h"

bool tare_is_hyperfine_table(const tare_sheet *sheet)
{
    if (!tare_sheet_has(sheet, (const char *[]){"command", "mean", NULL}))
        return false;
    if (*tare_sheet_column(sheet, "mean")->heading.unit)
        return sheet->is_markdown && tare_sheet_has(sheet, (const char *[]){"min", "max", NULL});
    return tare_sheet_has(sheet, (const char *[]){"stddev", "user", "system", NULL});
}

static void explain(tare_column *column)
{
    tare_heading *heading = &column->heading;

    if (tare_starts_with(column->title, "parameter_")) {
        *heading = (tare_heading){.role = TARE_ROLE_TAG};
        strncat(heading->name, column->title + strlen("parameter_"), sizeof heading->name - 1);
    } else if (tare_is_one_of(heading->name, "mean")) {
        char title[sizeof heading->unit + 16];
        tare_format(title, sizeof title, "value (%s)", *heading->unit ? heading->unit : "s");
        *heading = tare_read_heading(title);
    } else if (tare_is_one_of(heading->name, "user|system")) {
        *heading = tare_read_heading(*heading->name == 'u' ? "user_time (s, info)"
                                                           : "system_time (s, info)");
    } else if (tare_is_one_of(heading->name, "median|min|max|relative")) {
        heading->role = TARE_ROLE_IGNORED;
    }
}

void tare_explain_hyperfine_table(tare_sheet *sheet)
{
    sheet->scenario = "command";
    sheet->has_one_row_each = true;
    for (size_t i = 0; i < sheet->width; i++)
        explain(&sheet->columns[i]);
}

static bool is_asciidoc(const char *text)
{
    return strstr(text, "|===\n| Command");
}

bool tare_is_hyperfine_markup(const char *text)
{
    return strstr(text, " Mean [") && (is_asciidoc(text) || strstr(text, "|\n|--+--+--+--"));
}

/* Undoes what hyperfine's and tare's exports do to keep a name text. */
static void add_name(tare_buffer *out, const char *name, const char *end)
{
    tare_buffer_add(out, "| ");
    while (name < end) {
        char *after = NULL, character = *name;
        long code = *end == '`' && tare_starts_with(name, "&#") ? strtol(name + 2, &after, 10) : 0;
        if (code > ' ' && code < 0x7f && *after == ';') {
            character = (char)code;
            name = after + 1;
        } else if (tare_starts_with(name, "\\|")) {
            character = '|';
            name += 2;
        } else if (*end == '=' && tare_starts_with(name, "∣")) {
            character = '|';
            name += strlen("∣");
        } else if (*end == '=' && tare_starts_with(name, "\u2060")) {
            name += strlen("\u2060");
            continue;
        } else {
            name++;
        }
        tare_buffer_printf(out, "%s%c", strchr("\\|`*&", character) ? "\\" : "", character);
    }
}

/* AsciiDoc has a line for each cell, and an empty one between rows. */
static void add_as_markdown(tare_buffer *out, const char *line, bool has_cell_lines)
{
    size_t length = strcspn(line, "\n");
    bool has_name = tare_starts_with(line, has_cell_lines ? "| `" : "| =");
    const char *end = has_name ? memrchr(line + 3, line[2], length - 3) : NULL;

    if (*line != '|' || tare_starts_with(line, "|===")) {
        tare_buffer_add(out, "\n");
        return;
    }
    if (end)
        add_name(out, line + 3, end);
    tare_buffer_printf(out, "%.*s%s", (int)(line + length - (end ? end + 1 : line)),
                       end ? end + 1 : line, has_cell_lines ? "" : "\n");
}

tare_status tare_read_hyperfine_markup(tare_source *source)
{
    bool has_cell_lines = is_asciidoc(source->text.text);
    tare_buffer markdown = {0};

    for (const char *line = source->text.text; *line; line = tare_next_line(line))
        add_as_markdown(&markdown, line, has_cell_lines);
    return tare_source_read_as(source, &markdown, tare_table_format.read_text);
}
