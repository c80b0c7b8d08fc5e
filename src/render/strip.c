#include "render/plot.h"
#include "render/terminal.h"

enum {
    TICKS = 4,
    COLUMNS = 60
};
/* In percent of the narrowest strip. */
static const double letter_width = 7.5;

void tare_strip_axis(tare_buffer *out, tare_scale *scale)
{
    double ticks[TARE_MOST_TICKS], taken = -100;

    tare_scale_settle(scale);
    tare_buffer_add(out, "<th class=\"strip\"><svg>");
    for (size_t i = 0, count = tare_scale_ticks(ticks, TICKS, scale); i < count; i++) {
        double place = tare_scale_percent(scale, ticks[i]);
        tare_quantity label = tare_scale_tick_label(scale, ticks[i]);
        double half_width = letter_width * (double)tare_text_width(label.text) / 2;
        if (place - half_width < taken)
            continue;
        taken = place + half_width;
        tare_buffer_printf(out, "<text x=\"%.1f%%\" y=\"14\" text-anchor=\"middle\">", place);
        tare_html_text(out, label.text);
        tare_buffer_add(out, "</text>");
    }
    tare_buffer_add(out, "</svg></th>");
}

void tare_strip_value(tare_buffer *out, const tare_scale *scale, double value, double lower,
                      double upper, const char *style)
{
    bool is_bar = scale->kind == TARE_SCALE_FROM_ZERO, is_ratio = scale->kind == TARE_SCALE_RATIO;
    double place = tare_scale_percent(scale, value), origin = tare_scale_percent(scale, is_ratio);

    tare_buffer_add(out, "<td class=\"strip\"><svg aria-hidden=\"true\">");
    if (is_ratio)
        tare_buffer_printf(out,
                           "<line class=\"zero\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"-7\" y2=\"25\"/>",
                           origin, origin);
    if (is_bar && !isnan(value))
        tare_buffer_printf(
            out, "<rect class=\"%s\" x=\"%.1f%%\" width=\"%.1f%%\" y=\"2\" height=\"14\"/>", style,
            fmin(origin, place), fabs(place - origin));
    if (lower < upper)
        tare_buffer_printf(
            out, "<line class=\"range %s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"9\" y2=\"9\"/>",
            is_bar ? "" : style, tare_scale_percent(scale, lower),
            tare_scale_percent(scale, upper));
    if (!is_bar && !isnan(value))
        tare_buffer_printf(out, "<circle class=\"%s\" cx=\"%.1f%%\" cy=\"9\" r=\"3.5\"/>", style,
                           place);
    tare_buffer_add(out, "</svg></td>");
}

void tare_strip_line(tare_buffer *out, tare_line line, const char *style)
{
    tare_plot extent = {.x = {.kind = TARE_SCALE_COUNT}};

    tare_plot_include(&extent, line);
    tare_scale_settle(&extent.x);
    tare_scale_settle(&extent.y);
    tare_buffer_add(out, "<td class=\"strip\"><svg aria-hidden=\"true\">");
    tare_add_path(out, &extent.x, &extent.y, line, style, COLUMNS);
    tare_buffer_add(out, "</svg></td>");
}
