#include "render/markup.h"

#include <string.h>
#include <tare/report.h>

#include "core/base/unit.h"

void tare_html_text(tare_buffer *out, const char *text)
{
    char *visible;

    out->failed |= tare_escape_for_terminal(&visible, text ? text : "") != TARE_OK;
    for (const char *at = visible; at && *at;) {
        size_t plain = strcspn(at, "<>&\"'");
        tare_buffer_add_bytes(out, at, plain);
        at += plain;
        if (*at)
            tare_buffer_printf(out, "&#%d;", *at++);
    }
    tare_free(visible);
}

void tare_html_element(tare_buffer *out, const char *tag, const char *style, const char *text)
{
    tare_buffer_printf(out, *style ? "<%s class=\"%s\">" : "<%s%s>", tag, style);
    tare_html_text(out, text);
    tare_buffer_printf(out, "</%s>", tag);
}

void tare_html_take(tare_buffer *out, const char *tag, const char *style, tare_buffer *text)
{
    tare_html_element(out, tag, style, text->text);
    out->failed |= text->failed;
    tare_buffer_clear(text);
}

void tare_html_printf(tare_buffer *out, const char *tag, const char *style, const char *format, ...)
{
    tare_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    tare_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    tare_html_take(out, tag, style, &text);
}

void tare_html_sentence(tare_buffer *out, const char *tag, const char *style, char *sentence)
{
    bool is_quoted = false;

    tare_buffer_printf(out, "<%s class=\"%s\">", tag, style);
    for (const char *part; (part = strsep(&sentence, "`")); is_quoted = !is_quoted) {
        if (is_quoted)
            tare_html_element(out, "code", "", part);
        else
            tare_html_text(out, part);
    }
    tare_buffer_printf(out, "</%s>", tag);
}

void tare_html_table_open(tare_buffer *out)
{
    tare_buffer_add(out, "\n<div class=\"table\" tabindex=\"0\"><table><thead><tr>");
}

void tare_html_headings(tare_buffer *out, const char *const *headings)
{
    for (; *headings; headings++)
        tare_html_element(out, "th", **headings == '#' ? "number" : "",
                          *headings + (**headings == '#'));
}

void tare_html_row(tare_buffer *out, size_t index)
{
    tare_buffer_add(out, index == 0 ? "</tr></thead><tbody>\n<tr>" : "</tr>\n<tr>");
}

void tare_html_number(tare_buffer *out, double key, const char *text)
{
    if (!isfinite(key)) {
        tare_buffer_add(out, "<td></td>");
        return;
    }
    tare_buffer_printf(out, "<td class=\"number\" data-key=\"%.7g\">", key);
    tare_html_text(out, text);
    tare_buffer_add(out, "</td>");
}

void tare_html_quantity(tare_buffer *out, double value, const char *unit)
{
    tare_unit base = tare_unit_of(unit ? unit : "");

    tare_html_number(out, value * base.factor,
                     tare_format_quantity(value * base.factor, base.base).text);
}

void tare_html_table_close(tare_buffer *out, size_t total)
{
    tare_buffer_add(out, "</tr></tbody></table></div>\n");
    if (total > TARE_MOST_ROWS)
        tare_html_printf(out, "p", "soft", "The first %d rows of %zu. The JSON has them all.",
                         TARE_MOST_ROWS, total);
}

void tare_html_left_out(tare_buffer *out, size_t total, size_t most)
{
    if (total > most)
        tare_html_printf(out, "p", "soft", "%zu more %s not drawn, to keep the page quick.",
                         total - most, total - most == 1 ? "is" : "are");
}
