/* hyperfine's tables in Markdown, AsciiDoc and Org, and its summary. */
#include <stdlib.h>
#include <string.h>

#include "core/base/unit.h"
#include "data/formats/run/hyperfine_export.h"
#include "render/text.h"

enum {
    RATIO_WIDTH = 18
};

typedef struct markup {
    const char *opening, *row_start, *after_name, *between, *row_end, *rule, *between_rows,
        *closing;
    void (*add_code)(tare_buffer *out, const char *text);
} markup;

/* A code span ends at as many backticks as began it. */
static void add_markdown_code(tare_buffer *out, const char *text)
{
    size_t longest = 0;

    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    tare_buffer_repeat(out, "`", longest + 1);
    tare_buffer_add(out, longest ? " " : "");
    for (; *text; text++)
        tare_buffer_printf(out, "%s%c", *text == '|' ? "\\" : "", *text);
    tare_buffer_add(out, longest ? " " : "");
    tare_buffer_repeat(out, "`", longest + 1);
}

/* AsciiDoc reads markup between backticks too. Character references are text in any case. */
static void add_asciidoc_code(tare_buffer *out, const char *text)
{
    tare_buffer_add(out, "`");
    for (const char *at = text; *at; at++) {
        bool is_inside_word = at > text && at[1] && !strchr(" _", at[-1]) && !strchr(" _", at[1]);
        if (strchr("`*#^~+{[:|\\&$(<", *at) || (*at == '_' && !is_inside_word))
            tare_buffer_printf(out, "&#%d;", *at);
        else
            tare_buffer_add_bytes(out, at, 1);
    }
    tare_buffer_add(out, "`");
}

/* Org has no escapes there. A word joiner keeps = from ending the text, and a look-alike stands
 * for the bar, which would end the cell. */
static void add_org_code(tare_buffer *out, const char *text)
{
    tare_buffer_add(out, "=");
    for (; *text; text++) {
        tare_buffer_add_bytes(out, *text == '|' ? "∣" : text, *text == '|' ? strlen("∣") : 1);
        if (*text == '=' && strchr(" -.,;:!?'\")}[\\", text[1]))
            tare_buffer_add(out, "\xe2\x81\xa0");
    }
    tare_buffer_add(out, "=");
}

static const markup markups[] = {
    [TARE_HYPERFINE_MARKDOWN] = {"", "| ", " | ", " | ", " |\n", "|:---|---:|---:|---:|---:|\n", "",
                                 "", add_markdown_code},
    [TARE_HYPERFINE_ASCIIDOC] = {"[cols=\"<,>,>,>,>\"]\n|===\n", "| ", " \n| ", " \n| ", " \n", "",
                                 "\n", "|===\n", add_asciidoc_code},
    [TARE_HYPERFINE_ORGMODE] = {"", "| ", "  |  ", " |  ", " |\n", "|--+--+--+--+--|\n", "", "",
                                add_org_code}};

static void add_name(tare_buffer *out, const tare_hyperfine_row *row,
                     void (*add)(tare_buffer *, const char *))
{
    tare_buffer visible = {0};

    tare_add_escaped(&visible, tare_point_get_info(row->point)->name);
    add(out, visible.text ? visible.text : "");
    out->failed |= visible.failed;
    tare_buffer_clear(&visible);
}

/* The ± is the deviation of one run's ratio, from those of both sides. It is no interval. */
static void add_ratio(tare_buffer *out, const tare_hyperfine_row *row,
                      const tare_hyperfine_row *reference)
{
    double ratio = row->time.mean / reference->time.mean;
    double deviation = ratio * hypot(row->time.stddev / row->time.mean,
                                     reference->time.stddev / reference->time.mean);

    tare_buffer_printf(out, "%.2f", ratio);
    if (row->position != reference->position && !isnan(deviation))
        tare_buffer_printf(out, " ± %.2f", deviation);
}

static void write_row(tare_buffer *out, const markup *form, const tare_hyperfine_row *row,
                      const tare_hyperfine_row *fastest, double unit_s)
{
    int decimals = unit_s == 1 ? 3 : 1;

    tare_buffer_printf(out, "%s%s", form->between_rows, form->row_start);
    add_name(out, row, form->add_code);
    tare_buffer_printf(out, "%s%.*f", form->after_name, decimals, row->time.mean / unit_s);
    if (!isnan(row->time.stddev))
        tare_buffer_printf(out, " ± %.*f", decimals, row->time.stddev / unit_s);
    tare_buffer_printf(out, "%s%.*f%s%.*f%s", form->between, decimals, row->time.min / unit_s,
                       form->between, decimals, row->time.max / unit_s, form->between);
    add_ratio(out, row, fastest);
    tare_buffer_add(out, form->row_end);
}

static void write_summary(tare_buffer *out, const tare_hyperfine_row *rows, size_t count,
                          const tare_hyperfine_row *reference)
{
    tare_buffer_add(out, "Relative mean times\n");
    for (size_t i = 0; i < count; i++) {
        size_t before = out->length;
        tare_buffer_add(out, "  ");
        add_ratio(out, &rows[i], reference);
        size_t width = out->failed ? 0 : tare_text_width(out->text + before);
        tare_buffer_repeat(out, " ", width < RATIO_WIDTH ? RATIO_WIDTH - width : 1);
        add_name(out, &rows[i], tare_buffer_add);
        tare_buffer_add(out, "\n");
    }
}

static int by_time(const void *a, const void *b)
{
    const tare_hyperfine_row *left = a, *right = b;

    if (left->time.mean != right->time.mean)
        return left->time.mean < right->time.mean ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

tare_status tare_write_hyperfine_table(tare_buffer *out, tare_hyperfine_row *rows, size_t count,
                                       const tare_hyperfine_options *options)
{
    tare_hyperfine_row first = rows[0], fastest = rows[0];
    const char *unit = options->time_unit       ? options->time_unit
                       : first.time.mean < 1e-3 ? "µs"
                       : first.time.mean < 1    ? "ms"
                                                : "s";
    double unit_s = tare_unit_ratio(unit, "s");
    if (isnan(unit_s))
        return tare_fail(TARE_ERR_ARGUMENT, "'%.20s' is not a unit of time", unit);

    for (size_t i = 1; i < count; i++)
        fastest = rows[i].time.mean < fastest.time.mean ? rows[i] : fastest;
    if (options->sorts_by_time)
        qsort(rows, count, sizeof *rows, by_time);
    if (options->format == TARE_HYPERFINE_SUMMARY) {
        write_summary(out, rows, count, options->first_is_reference ? &first : &fastest);
        return TARE_OK;
    }

    const markup *form = &markups[options->format];
    tare_buffer_printf(out, "%s%sCommand%sMean [%s]%sMin [%s]%sMax [%s]%sRelative%s%s",
                       form->opening, form->row_start, form->after_name, unit, form->between, unit,
                       form->between, unit, form->between, form->row_end, form->rule);
    for (size_t i = 0; i < count; i++)
        write_row(out, form, &rows[i], &fastest, unit_s);
    tare_buffer_add(out, form->closing);
    return TARE_OK;
}
