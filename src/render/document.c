/* A document's life, its sections and its paragraphs. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/unit.h"
#include "render/renderer.h"

tare_status tare_doc_open(tare_doc *doc, char **out, const tare_report_options *options)
{
    TARE_REQUIRE(out);
    *out = NULL;
    *doc = (tare_doc){.options = TARE_REPORT_OPTIONS_INIT};
    TARE_TRY(tare_options_copy(&doc->options, sizeof doc->options, options));
    if (doc->options.time_unit && isnan(tare_unit_ratio(doc->options.time_unit, "s")))
        return tare_fail(TARE_ERR_ARGUMENT, "'%.20s' is not a unit of time",
                         doc->options.time_unit);
    doc->medium = doc->options.markdown ? TARE_MARKDOWN : TARE_TERMINAL;
    doc->renderer = doc->options.markdown ? &tare_markdown_renderer : &tare_terminal_renderer;
    return TARE_OK;
}

void tare_doc_open_page(tare_doc *doc)
{
    *doc = (tare_doc){TARE_PAGE, {.everything = true}, .renderer = &tare_html_renderer};
}

tare_status tare_doc_finish(char **out, tare_doc *doc)
{
    tare_buffer_clear(&doc->text);
    return tare_buffer_finish(out, &doc->out);
}

tare_quantity tare_doc_format(const tare_doc *doc, double value, const char *unit)
{
    const char *wanted = doc->options.time_unit;
    if (!wanted || !unit || strcmp(unit, "s") != 0 || isnan(value))
        return tare_format_quantity(value, unit);

    tare_quantity number = tare_format_quantity(value * tare_unit_ratio("s", wanted), ""), whole;
    tare_format(whole.text, sizeof whole.text, "%s %s", number.text, wanted);
    return whole;
}

void tare_doc_section(tare_doc *doc, const char *title)
{
    if (doc->items_left_out > 0)
        tare_doc_line(doc, TARE_MUTED, "%zu more %s not drawn, to keep the page quick.",
                      doc->items_left_out, doc->items_left_out == 1 ? "is" : "are");
    tare_html_end_charts(doc);
    doc->section = title;
    doc->items = doc->items_left_out = 0;
}

bool tare_doc_has_room(tare_doc *doc, size_t most)
{
    bool has_room = doc->medium != TARE_PAGE || doc->items < most;

    ++*(has_room ? &doc->items : &doc->items_left_out);
    return has_room;
}

char *tare_doc_take_text(tare_doc *doc)
{
    char *text = NULL;

    doc->out.failed |= tare_buffer_finish(&text, &doc->text) != TARE_OK;
    return text;
}

static void add_span(tare_doc *doc, tare_style style, const char *text)
{
    if (!*text)
        return;
    if (!doc->in_paragraph)
        doc->renderer->begin(doc, style);
    doc->in_paragraph = true;
    doc->renderer->span(doc, style, text);
}

/* `breaks` is "\n" to keep newlines, or "". A terminal shows backticks as they are. */
static void add_text(tare_doc *doc, tare_style style, const char *breaks, size_t indent)
{
    const char *quotes = style == TARE_PROSE && doc->medium != TARE_TERMINAL ? "`" : "";
    char *text = tare_doc_take_text(doc);

    for (char *rest = text, *line; (line = strsep(&rest, breaks));) {
        bool is_quoted = false;
        for (const char *part; (part = strsep(&line, quotes)); is_quoted = !is_quoted)
            add_span(doc, is_quoted ? TARE_CODE : style, part);
        if (rest && doc->in_paragraph)
            doc->renderer->line_break(doc, indent);
    }
    free(text);
}

static void end_paragraph(tare_doc *doc, tare_style style, const char *breaks, size_t indent)
{
    add_text(doc, style, breaks, indent);
    if (doc->in_paragraph)
        doc->renderer->end(doc);
    doc->in_paragraph = false;
    doc->role = TARE_PARAGRAPH;
}

void tare_doc_add(tare_doc *doc, tare_style style, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    add_text(doc, style, "", 0);
}

void tare_doc_line(tare_doc *doc, tare_style style, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    end_paragraph(doc, style, "", 0);
}

void tare_doc_lines(tare_doc *doc, tare_style style, size_t indent, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    end_paragraph(doc, style, "\n", indent);
}

void tare_doc_headline(tare_doc *doc, tare_style style, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    doc->role = TARE_HEADLINE;
    end_paragraph(doc, style, "", 0);
}

void tare_doc_heading(tare_doc *doc, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    doc->role = TARE_HEADING;
    tare_doc_gap(doc);
    end_paragraph(doc, TARE_STRONG, "", 0);
}

void tare_doc_warning(tare_doc *doc, const char *format, ...)
{
    TARE_TAKE_FORMAT(doc, format);
    doc->role = TARE_WARNING;
    end_paragraph(doc, TARE_PLAIN, "\n", 2);
}

void tare_doc_gap(tare_doc *doc)
{
    tare_buffer *out = &doc->out;

    if (doc->medium != TARE_PAGE && out->length > 1 && out->text[out->length - 2] != '\n')
        tare_buffer_add(out, "\n");
}
