/* A flame graph, with the callers on top. It is drawn without a script, and flame.js adds zooming
 * and searching. */
#include "render/html/html.h"

enum {
    ROW_PIXELS = 18
};

extern const unsigned char tare_asset_flame_js[];

void tare_doc_flame_graph(tare_doc *doc)
{
    tare_html_begin_block(doc);
    doc->flame = (tare_flame_graph){0};
    tare_buffer_add(&doc->out, "\n<div class=\"flame\" tabindex=\"0\">");
}

void tare_doc_flame_box(tare_doc *doc, tare_flame_box box, const char *format, ...)
{
    tare_buffer *out = &doc->out;
    double *starts = doc->flame.starts;
    if (box.depth >= TARE_MOST_FLAME_ROWS)
        return;

    TARE_TAKE_FORMAT(doc, format);
    tare_buffer_printf(out,
                       "\n<div class=\"%s\" style=\"left:%.4f%%;width:%.4f%%;top:%zupx\" title=\"",
                       tare_html_class(box.style), 100 * starts[box.depth], 100 * box.width,
                       box.depth * ROW_PIXELS);
    tare_html_text(out, doc->text.text);
    tare_buffer_add(out, "\">");
    tare_html_text(out, box.name);
    tare_buffer_add(out, "</div>");
    out->failed |= doc->text.failed;
    tare_buffer_clear(&doc->text);
    starts[box.depth + 1] = starts[box.depth];
    starts[box.depth] += box.width;
    doc->flame.rows = box.depth < doc->flame.rows ? doc->flame.rows : box.depth + 1;
}

void tare_doc_end_flame_graph(tare_doc *doc)
{
    tare_buffer_printf(&doc->out, "\n<p style=\"height:%zupx\"></p></div>\n<script>\n%s</script>",
                       doc->flame.rows * ROW_PIXELS, tare_asset_flame_js);
}
