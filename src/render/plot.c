#include "render/plot.h"

#include <string.h>

enum {
    X_TICKS = 5, /* as many as fit on a phone */
    Y_TICKS = 6,
    COLUMNS = 400,
    LONGEST_LABEL = 24
};
/* In percent. */
static const double label_height = 4.5, letter_width = 1.3, label_gap = 2;

const char *tare_line_style(size_t index)
{
    static const char *const styles[TARE_LINE_STYLES] = {"s0", "s1", "s2", "s3", "s4", "s5"};

    return styles[index % TARE_LINE_STYLES];
}

static double x_at(tare_line line, size_t index)
{
    return line.x ? line.x[index] : line.first + (double)index;
}

static double y_at(tare_line line, size_t index)
{
    return line.y[index] * (line.factor == 0 ? 1 : line.factor);
}

void tare_plot_include(tare_plot *plot, tare_line line)
{
    for (size_t i = 0; i < line.count; i++) {
        tare_scale_include(&plot->x, x_at(line, i));
        tare_scale_include(&plot->y, y_at(line, i));
    }
}

static double down(const tare_plot *plot, double y)
{
    return 100 - tare_scale_percent(&plot->y, y);
}

static void add_title(tare_buffer *out, const tare_scale *scale)
{
    const char *unit = tare_scale_long_unit(scale);

    tare_html_text(out, scale->title);
    tare_buffer_add(out, unit && *scale->title ? ", in " : "");
    tare_html_text(out, unit);
    tare_buffer_add(out, scale->is_log ? " (log scale)</text>" : "</text>");
}

static void draw_axes(const tare_plot *plot)
{
    double ticks[TARE_MOST_TICKS];
    tare_buffer *out = plot->out;

    for (size_t i = 0, count = tare_scale_ticks(ticks, Y_TICKS, &plot->y); i < count; i++) {
        double y = down(plot, ticks[i]);
        tare_buffer_printf(out,
                           "<line x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/><text x=\"-6\" "
                           "y=\"%.1f%%\" dy=\"4\" text-anchor=\"end\">",
                           y, y, y);
        tare_html_text(out, tare_scale_tick_label(&plot->y, ticks[i]).text);
        tare_buffer_add(out, "</text>");
    }
    for (size_t i = 0, count = tare_scale_ticks(ticks, X_TICKS, &plot->x); i < count; i++) {
        double x = tare_scale_percent(&plot->x, ticks[i]);
        tare_buffer_printf(out,
                           "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/><text x=\"%.1f%%\" "
                           "y=\"100%%\" dy=\"17\" text-anchor=\"middle\">",
                           x, x, x);
        tare_html_text(out, tare_scale_tick_label(&plot->x, ticks[i]).text);
        tare_buffer_add(out, "</text>");
    }
    tare_buffer_add(
        out,
        "<line class=\"zero\" x2=\"100%\" y1=\"100%\" y2=\"100%\"/><text x=\"-68\" y=\"-12\">");
    add_title(out, &plot->y);
    tare_buffer_add(out, "<text x=\"50%\" y=\"100%\" dy=\"36\" text-anchor=\"middle\">");
    add_title(out, &plot->x);
}

void tare_plot_open(tare_plot *plot, tare_buffer *caption)
{
    tare_scale_settle(&plot->x);
    tare_scale_settle(&plot->y);
    tare_buffer_add(plot->out, "\n<figure>");
    tare_html_take(plot->out, "figcaption", "", caption);
    tare_buffer_printf(plot->out, "<div class=\"plot%s\"><svg role=\"img\" aria-label=\"",
                       plot->is_tall ? " tall" : "");
    tare_html_text(plot->out, plot->y.title);
    tare_buffer_add(plot->out, " against ");
    tare_html_text(plot->out, plot->x.title);
    tare_buffer_add(plot->out, "\">");
    draw_axes(plot);
}

void tare_plot_close(tare_plot *plot)
{
    tare_buffer_add(plot->out, "</svg></div>");
    if (plot->legend.text)
        tare_buffer_printf(plot->out, "<ul class=\"legend\">%s</ul>", plot->legend.text);
    tare_buffer_add(plot->out, "</figure>");
    plot->out->failed |= plot->legend.failed;
    tare_buffer_clear(&plot->legend);
}

void tare_add_path(tare_buffer *out, const tare_scale *x, const tare_scale *y, tare_line line,
                   const char *style, int columns)
{
    char move = 'M';

    tare_buffer_printf(
        out, "<svg viewBox=\"0 0 1000 1000\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
        style);
    for (size_t i = 0, end; i < line.count; i = end) {
        double column = floor(tare_scale_percent(x, x_at(line, i)) / 100 * columns);
        size_t least = i, greatest = i;
        for (end = i + 1; end < line.count && !isnan(line.y[end] + line.y[i]) &&
                          floor(tare_scale_percent(x, x_at(line, end)) / 100 * columns) == column;
             end++) {
            least = line.y[end] < line.y[least] ? end : least;
            greatest = line.y[end] > line.y[greatest] ? end : greatest;
        }

        size_t kept[] = {least < greatest ? least : greatest, least < greatest ? greatest : least};
        for (size_t k = least == greatest; k < 2 && !isnan(line.y[i]); k++, move = ' ')
            tare_buffer_printf(out, "%c%.0f %.0f", move,
                               10 * tare_scale_percent(x, x_at(line, kept[k])),
                               1000 - 10 * tare_scale_percent(y, y_at(line, kept[k])));
        move = isnan(line.y[i]) ? 'M' : ' ';
    }
    tare_buffer_add(out, "\"/></svg>");
}

void tare_plot_line(tare_plot *plot, tare_line line, const char *style)
{
    tare_add_path(plot->out, &plot->x, &plot->y, line, style, COLUMNS);
}

void tare_plot_legend(tare_plot *plot, const char *style, bool is_dot, const char *text)
{
    tare_buffer_printf(&plot->legend,
                       is_dot ? "<li><svg><circle class=\"%s\" cx=\"13\" cy=\"5\" r=\"4\"/></svg>"
                              : "<li><svg><path class=\"%s\" d=\"M0 5H26\"/></svg>",
                       style);
    tare_html_text(&plot->legend, text);
    tare_buffer_add(&plot->legend, "</li>");
}

static void occupy(tare_plot *plot, double left, double right, double middle)
{
    if (plot->box_count == TARE_MOST_BOXES)
        return;
    plot->boxes[plot->box_count].left = left;
    plot->boxes[plot->box_count].right = right;
    plot->boxes[plot->box_count++].middle = middle;
}

void tare_plot_dot(tare_plot *plot, double x, double y, const char *style, const char *name)
{
    if (isnan(x + y))
        return;
    tare_buffer_printf(plot->out, "<circle class=\"%s\" cx=\"%.1f%%\" cy=\"%.1f%%\" r=\"4\">",
                       style, tare_scale_percent(&plot->x, x), down(plot, y));
    tare_html_printf(plot->out, "title", "", "%s%s%s, %s", name ? name : "", name ? ": " : "",
                     tare_scale_label(&plot->x, x).text, tare_scale_label(&plot->y, y).text);
    tare_buffer_add(plot->out, "</circle>");
    occupy(plot, tare_scale_percent(&plot->x, x), tare_scale_percent(&plot->x, x), down(plot, y));
}

static bool is_free(const tare_plot *plot, double left, double right, double middle)
{
    for (size_t i = 0; i < plot->box_count; i++) {
        if (plot->boxes[i].left < right && left < plot->boxes[i].right &&
            fabs(plot->boxes[i].middle - middle) < label_height)
            return false;
    }
    return left > 0 && right < 100 && middle > 0 && middle < 99;
}

/* It tries both sides, ever further up and down, and is tied to its dot by a line. */
void tare_plot_label(tare_plot *plot, double x, double y, const char *text)
{
    double across = tare_scale_percent(&plot->x, x), wanted = down(plot, y), place = wanted,
           left = across;
    double width = letter_width * fmin(LONGEST_LABEL, (double)strlen(text));
    bool is_right = true;
    if (isnan(x + y) || plot->box_count == TARE_MOST_BOXES)
        return;

    for (int attempt = 0; attempt < 200; attempt++) {
        is_right = attempt % 2 == 0;
        left = is_right ? across + label_gap : across - label_gap - width;
        place = wanted + (attempt % 4 < 2 ? -1 : 1) * floor(attempt / 4.0);
        if (is_free(plot, left, left + width, place))
            break;
    }
    occupy(plot, left, left + width, place);

    double end = is_right ? left : left + width;
    tare_buffer_printf(
        plot->out, "<line class=\"tie\" x1=\"%.1f%%\" y1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"%.1f%%\"/>",
        across, wanted, end, place);
    tare_buffer_printf(
        plot->out, "<text class=\"label\" x=\"%.1f%%\" y=\"%.1f%%\" dy=\"4\" text-anchor=\"%s\">",
        end, place, is_right ? "start" : "end");
    tare_html_printf(plot->out, "tspan", "", "%.*s", LONGEST_LABEL, text);
    tare_buffer_add(plot->out, "</text>");
}

void tare_plot_mark(tare_plot *plot, double x, const char *style, const char *tip)
{
    double across = tare_scale_percent(&plot->x, x);

    tare_buffer_printf(plot->out,
                       "<line class=\"mark %s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\">", style,
                       across, across);
    tare_html_element(plot->out, "title", "", tip);
    tare_buffer_add(plot->out, "</line>");
}

void tare_plot_band(tare_plot *plot, double from, double to, const char *label)
{
    double left = tare_scale_percent(&plot->x, from);

    tare_buffer_printf(plot->out,
                       "<rect class=\"band\" x=\"%.1f%%\" width=\"%.1f%%\" height=\"100%%\"/><text "
                       "x=\"%.1f%%\" dx=\"6\" y=\"12\">",
                       left, tare_scale_percent(&plot->x, to) - left,
                       tare_scale_percent(&plot->x, to));
    tare_html_text(plot->out, label);
    tare_buffer_add(plot->out, "</text>");
}
