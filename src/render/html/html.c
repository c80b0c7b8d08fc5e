/* A document as one HTML page. */
#include "render/html/html.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHARTS_SHOWN = 12 /* in a row; more are folded away */
};
/* Past this span, the smallest bars would vanish. */
static const double widest_for_bars = 200;

/* From assets/, by cmake/embed.cmake. */
extern const unsigned char tare_asset_page_html[], tare_asset_report_html[], tare_asset_style_css[],
    tare_asset_script_js[];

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

const char *tare_html_class(tare_style style)
{
    static const char *const classes[] = {"",   "",       "",      "soft",   "inconclusive",
                                          "",   "better", "worse", "failed", "s0",
                                          "s1", "s2",     "s3",    "s4",     "s5"};

    return classes[style];
}

void tare_html_end_charts(tare_doc *doc)
{
    if (doc->charts_in_a_row > 0)
        tare_buffer_add(&doc->out,
                        doc->charts_in_a_row > MOST_CHARTS_SHOWN ? "</div></details>" : "</div>");
    doc->charts_in_a_row = 0;
}

void tare_html_begin_block(tare_doc *doc)
{
    tare_html_end_charts(doc);
    if (doc->section)
        tare_buffer_printf(&doc->out, "\n<h2>%s</h2>", doc->section);
    doc->section = NULL;
}

static const char *const tags[] = {[TARE_PARAGRAPH] = "p",
                                   [TARE_HEADLINE] = "h1",
                                   [TARE_HEADING] = "h3",
                                   [TARE_WARNING] = "p",
                                   [TARE_LOG] = "p"};

static void begin_paragraph(tare_doc *doc, tare_style style)
{
    tare_html_begin_block(doc);
    tare_buffer_printf(&doc->out, "\n<%s class=\"%s\">", tags[doc->role],
                       doc->role == TARE_WARNING    ? "warning"
                       : doc->role == TARE_HEADLINE ? tare_html_class(style)
                                                    : "");
}

static void end_paragraph(tare_doc *doc)
{
    tare_buffer_printf(&doc->out, "</%s>", tags[doc->role]);
}

static void write_span(tare_doc *doc, tare_style style, const char *text)
{
    bool is_styled =
        (doc->role == TARE_PARAGRAPH || doc->role == TARE_LOG) && *tare_html_class(style);
    const char *tag = style == TARE_CODE ? "code" : is_styled ? "span" : NULL;

    if (tag)
        tare_buffer_printf(&doc->out, "<%s class=\"%s\">", tag, tare_html_class(style));
    tare_html_text(&doc->out, text);
    if (tag)
        tare_buffer_printf(&doc->out, "</%s>", tag);
}

/* Only a headline's first line is a heading. */
static void break_line(tare_doc *doc, size_t indent)
{
    (void)indent;
    tare_buffer_add(&doc->out, doc->role == TARE_HEADLINE ? "</h1>\n<p>" : "\n");
    doc->role = doc->role == TARE_HEADLINE ? TARE_PARAGRAPH : doc->role;
}

typedef struct page_column {
    const tare_grid_column *column;
    size_t index;
    tare_scale scale;
} page_column;

static int by_page_order(const void *a, const void *b)
{
    const page_column *left = a, *right = b;
    /* Unsigned, so that 0 comes last. */
    unsigned first = left->column->page_order - 1U, second = right->column->page_order - 1U;

    return first != second ? (first < second ? -1 : 1) : left->index < right->index ? -1 : 1;
}

static tare_scale fit_scale(const tare_grid *grid, size_t index)
{
    const tare_grid_column *column = &grid->columns[index];
    tare_scale scale = {"", column->unit ? column->unit : "",
                        column->type == TARE_RATIOS ? TARE_SCALE_RATIO : TARE_SCALE_FROM_ZERO};

    for (size_t row = 0; row < tare_grid_rows(grid); row++) {
        const tare_grid_cell *cell = tare_grid_at(grid, row, index);
        if (column->type == TARE_RATIOS)
            tare_scale_include_ratio(&scale, cell->value, cell->lower, cell->upper);
        else
            tare_scale_include(&scale, cell->value);
    }
    if (column->type == TARE_BARS && !column->is_linear && scale.low > 0 &&
        scale.high > widest_for_bars * scale.low)
        scale.kind = TARE_SCALE_AUTO;
    tare_scale_settle(&scale);
    return scale;
}

/* `cell` is NULL for the title. */
static void write_cell(tare_buffer *out, const page_column *each, const tare_grid_cell *cell)
{
    static const char *const classes[] = {"", "word", "number", "strip", "strip", "strip"};
    const tare_grid_column *column = each->column;

    tare_buffer_printf(out, "<t%c class=\"%s %s\"", cell ? 'd' : 'h', classes[column->type],
                       cell && column->type < TARE_SPARKLINES ? tare_html_class(cell->style) : "");
    if (cell && column->type == TARE_NUMBERS && isfinite(cell->value))
        tare_buffer_printf(out, " data-key=\"%.7g\"", cell->value);
    tare_buffer_add(out, ">");
    if (column->type >= TARE_BARS && !cell)
        tare_svg_axis(out, &each->scale);
    else if (column->type >= TARE_BARS)
        tare_svg_range(out, &each->scale, cell);
    else if (column->type == TARE_SPARKLINES && cell)
        tare_svg_sparkline(out, cell);
    else
        tare_html_text(out, cell ? cell->text : column->title);
    tare_buffer_add(out, cell ? "</td>" : "</th>");
}

static void write_table(tare_doc *doc, tare_grid *grid)
{
    page_column *shown = calloc(grid->column_count, sizeof *shown);
    size_t count = 0;
    doc->out.failed |= !shown;
    if (!shown)
        return;

    for (size_t i = 0; i < grid->column_count; i++) {
        if (grid->columns[i].is_shown)
            shown[count++] = (page_column){&grid->columns[i], i, fit_scale(grid, i)};
    }
    qsort(shown, count, sizeof *shown, by_page_order);
    tare_html_begin_block(doc);
    if (grid->fold)
        tare_buffer_printf(&doc->out, "<details><summary>%s</summary>", grid->fold);
    tare_buffer_add(&doc->out, "\n<div class=\"table\" tabindex=\"0\"><table><thead><tr>");
    for (size_t row = 0; row <= tare_grid_rows(grid); row++) {
        if (row > 0)
            tare_buffer_add(&doc->out, row == 1 ? "</tr></thead><tbody>\n<tr>" : "</tr>\n<tr>");
        for (const page_column *each = shown; each < shown + count; each++)
            write_cell(&doc->out, each, row > 0 ? tare_grid_at(grid, row - 1, each->index) : NULL);
    }
    tare_buffer_printf(&doc->out, "</tr></tbody></table></div>%s", grid->fold ? "</details>" : "");
    free(shown);
}

const tare_renderer tare_html_renderer = {begin_paragraph, end_paragraph, write_span, break_line,
                                          write_table};

void tare_html_chart(tare_doc *doc, tare_chart *chart)
{
    if (doc->charts_in_a_row == 0)
        tare_html_begin_block(doc);
    if (doc->charts_in_a_row == MOST_CHARTS_SHOWN)
        tare_buffer_add(&doc->out, "</div><details><summary>More charts</summary>");
    if (doc->charts_in_a_row == 0 || doc->charts_in_a_row == MOST_CHARTS_SHOWN)
        tare_buffer_add(&doc->out, "<div class=\"figures\">");
    doc->charts_in_a_row++;
    tare_svg_chart(&doc->out, chart);
}

/* `slots` is a name, its markup, and so on, to NULL. What is put in is not searched again. */
static void fill(tare_buffer *out, const unsigned char *template, const char *const *slots)
{
    const char *rest = (const char *)template;

    for (; *slots; slots += 2) {
        const char *slot = strstr(rest, slots[0]);
        tare_buffer_add_bytes(out, rest, (size_t)(slot - rest));
        tare_buffer_add(out, slots[1] ? slots[1] : "");
        rest = slot + strlen(slots[0]);
    }
    tare_buffer_add(out, rest);
}

tare_status tare_html_finish(char **out, tare_doc *doc, const char *title, bool is_fragment)
{
    tare_buffer report = {0}, whole = {0};

    tare_doc_section(doc, NULL);
    fill(is_fragment ? &whole : &report, tare_asset_report_html,
         (const char *[]){"{{style}}", (const char *)tare_asset_style_css, "{{body}}",
                          doc->out.text, "{{version}}", TARE_VERSION, "{{script}}",
                          (const char *)tare_asset_script_js, NULL});
    tare_html_text(&doc->text, title ? title : "tare report");
    if (!is_fragment)
        fill(&whole, tare_asset_page_html,
             (const char *[]){"{{title}}", doc->text.text, "{{report}}", report.text, NULL});
    whole.failed |= doc->out.failed || doc->text.failed || report.failed;
    tare_buffer_clear(&doc->out);
    tare_buffer_clear(&report);
    doc->out = whole;
    return tare_doc_finish(out, doc);
}
