/* Charts as inline SVG. Everything is placed in percent, so that text keeps its size. */
#include <string.h>

#include "render/html/html.h"
#include "render/text.h"

enum {
    X_TICKS = 5, /* as many as fit on a phone */
    Y_TICKS = 6,
    CELL_TICKS = 4,
    PLOT_STEPS = 400,
    CELL_STEPS = 60,
    LONGEST_LABEL = 24,
    MOST_BOXES = 128
};
/* In percent of a plot, and of the narrowest cell. */
static const double label_height = 4.5, letter_width = 1.3, label_gap = 2, cell_letter_width = 7.5;

/* The first dots and labels of a plot, for later labels to keep clear of. */
typedef struct occupied {
    struct label_box {
        double left, right, middle;
    } boxes[MOST_BOXES];
    size_t count;
} occupied;

static double x_at(tare_line line, size_t index)
{
    return line.x ? line.x[index] : line.first + (double)index;
}

static double y_at(tare_line line, size_t index)
{
    return line.y[index] * (line.factor == 0 ? 1 : line.factor);
}

static void fit_scales(tare_chart *chart)
{
    for (size_t at = 0; at < chart->count; at++) {
        const tare_mark *mark = &chart->marks[at];
        bool is_dot = !mark->in_legend && (mark->shape == TARE_DOT || mark->shape == TARE_RING);
        tare_line line = is_dot ? (tare_line){&mark->x, &mark->y, 1} : mark->line;
        for (size_t i = 0; i < line.count; i++) {
            tare_scale_include(&chart->x, x_at(line, i));
            tare_scale_include(&chart->y, y_at(line, i));
        }
    }
    tare_scale_settle(&chart->x);
    tare_scale_settle(&chart->y);
}

/* Writes the text of an element that is open, and its closing tag. */
static void close_with(tare_buffer *out, const char *text, const char *tag)
{
    tare_html_text(out, text);
    tare_buffer_printf(out, "</%s>", tag);
}

static void add_title(tare_buffer *out, const tare_scale *scale)
{
    const char *unit = tare_scale_long_unit(scale);

    tare_html_text(out, scale->title);
    tare_buffer_add(out, unit && *scale->title ? ", in " : "");
    tare_html_text(out, unit);
    close_with(out, scale->is_log ? " (log scale)" : "", "text");
}

static void draw_axes(tare_buffer *out, const tare_chart *chart)
{
    double ticks[TARE_MOST_TICKS];

    for (size_t i = 0, count = tare_scale_ticks(ticks, Y_TICKS, &chart->y); i < count; i++) {
        double y = 100 - tare_scale_percent(&chart->y, ticks[i]);
        tare_buffer_printf(out,
                           "<line x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/><text x=\"-6\" "
                           "y=\"%.1f%%\" dy=\"4\" text-anchor=\"end\">",
                           y, y, y);
        close_with(out, tare_scale_tick_label(&chart->y, ticks[i]).text, "text");
    }
    for (size_t i = 0, count = tare_scale_ticks(ticks, X_TICKS, &chart->x); i < count; i++) {
        double x = tare_scale_percent(&chart->x, ticks[i]);
        tare_buffer_printf(out,
                           "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/><text x=\"%.1f%%\" "
                           "y=\"100%%\" dy=\"17\" text-anchor=\"middle\">",
                           x, x, x);
        close_with(out, tare_scale_tick_label(&chart->x, ticks[i]).text, "text");
    }
    tare_buffer_add(
        out,
        "<line class=\"zero\" x2=\"100%\" y1=\"100%\" y2=\"100%\"/><text x=\"-68\" y=\"-12\">");
    add_title(out, &chart->y);
    tare_buffer_add(out, "<text x=\"50%\" y=\"100%\" dy=\"36\" text-anchor=\"middle\">");
    add_title(out, &chart->x);
}

/* A long line is thinned to the extremes of each of `steps` columns. */
static void draw_line(tare_buffer *out, const tare_chart *chart, const tare_mark *mark, int steps)
{
    const tare_scale *x = &chart->x;
    tare_line line = mark->line;
    char move = 'M';

    tare_buffer_printf(out,
                       "<svg viewBox=\"0 0 1000 1000\" preserveAspectRatio=\"none\"><path "
                       "class=\"%s%s\" d=\"",
                       mark->shape == TARE_AREA ? "area " : "", tare_html_class(mark->style));
    for (size_t i = 0, end; i < line.count; i = end) {
        double column = floor(tare_scale_percent(x, x_at(line, i)) / 100 * steps);
        size_t least = i, greatest = i;
        for (end = i + 1; end < line.count && !isnan(line.y[end] + line.y[i]) &&
                          floor(tare_scale_percent(x, x_at(line, end)) / 100 * steps) == column;
             end++) {
            least = line.y[end] < line.y[least] ? end : least;
            greatest = line.y[end] > line.y[greatest] ? end : greatest;
        }

        size_t kept[] = {least < greatest ? least : greatest, least < greatest ? greatest : least};
        for (size_t k = least == greatest; k < 2 && !isnan(line.y[i]); k++, move = ' ')
            tare_buffer_printf(out, "%c%.0f %.0f", move,
                               10 * tare_scale_percent(x, x_at(line, kept[k])),
                               1000 - 10 * tare_scale_percent(&chart->y, y_at(line, kept[k])));
        move = isnan(line.y[i]) ? 'M' : ' ';
    }
    tare_buffer_add(out, "\"/></svg>");
}

static bool is_free(const occupied *taken, double left, double right, double middle)
{
    for (const struct label_box *box = taken->boxes; box < taken->boxes + taken->count; box++) {
        if (box->left < right && left < box->right && fabs(box->middle - middle) < label_height)
            return false;
    }
    return left > 0 && right < 100 && middle > 0 && middle < 99;
}

/* It tries both sides, ever further up and down, and is tied to its dot by a line. */
static void draw_label(tare_buffer *out, occupied *taken, double x, double y, const char *text)
{
    double width = letter_width * fmin(LONGEST_LABEL, (double)strlen(text)), left = x, middle = y;
    tare_buffer fitted = {0};
    bool is_right = true;

    for (int attempt = 0; attempt < 200; attempt++) {
        is_right = attempt % 2 == 0;
        left = is_right ? x + label_gap : x - label_gap - width;
        middle = y + (attempt % 4 < 2 ? -1 : 1) * floor(attempt / 4.0);
        if (is_free(taken, left, left + width, middle))
            break;
    }
    taken->boxes[taken->count++] = (struct label_box){left, left + width, middle};

    double end = is_right ? left : left + width;
    tare_buffer_printf(out,
                       "<line class=\"tie\" x1=\"%.1f%%\" y1=\"%.1f%%\" x2=\"%.1f%%\" "
                       "y2=\"%.1f%%\"/><text class=\"label\" x=\"%.1f%%\" y=\"%.1f%%\" dy=\"4\" "
                       "text-anchor=\"%s\"><tspan>",
                       x, y, end, middle, end, middle, is_right ? "start" : "end");
    tare_add_shortened(&fitted, text, LONGEST_LABEL);
    close_with(out, fitted.text, "tspan></text");
    out->failed |= fitted.failed;
    tare_buffer_clear(&fitted);
}

static void draw_mark(tare_buffer *out, const tare_chart *chart, const tare_mark *mark,
                      occupied *taken)
{
    double x = tare_scale_percent(&chart->x, mark->x),
           y = 100 - tare_scale_percent(&chart->y, mark->y);
    const char *style = tare_html_class(mark->style);

    if (mark->shape <= TARE_AREA) {
        draw_line(out, chart, mark, PLOT_STEPS);
    } else if (mark->shape == TARE_RULE) {
        tare_buffer_printf(
            out, "<line class=\"mark %s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"><title>", style,
            x, x);
        close_with(out, mark->text, "title></line");
    } else if (mark->shape == TARE_BAND) {
        tare_buffer_printf(out,
                           "<rect class=\"band\" width=\"%.1f%%\" height=\"100%%\"/><text "
                           "x=\"%.1f%%\" dx=\"6\" y=\"12\">",
                           x, x);
        close_with(out, mark->text, "text");
    } else if (mark->shape != TARE_LABEL) {
        tare_buffer_printf(out,
                           "<circle class=\"%s%s\" cx=\"%.1f%%\" cy=\"%.1f%%\" r=\"4\"><title>",
                           mark->shape == TARE_RING ? "hollow " : "", style, x, y);
        tare_html_text(out, mark->text);
        tare_buffer_add(out, *mark->text ? ": " : "");
        tare_html_text(out, tare_scale_label(&chart->x, mark->x).text);
        tare_buffer_add(out, ", ");
        close_with(out, tare_scale_label(&chart->y, mark->y).text, "title></circle");
        if (taken->count < MOST_BOXES)
            taken->boxes[taken->count++] = (struct label_box){x, x, y};
    } else if (taken->count < MOST_BOXES) {
        draw_label(out, taken, x, y, mark->text);
    }
}

static void draw_legend(tare_buffer *out, const tare_chart *chart)
{
    tare_buffer_add(out, "<ul class=\"legend\">");
    for (size_t at = 0; at < chart->count; at++) {
        const tare_mark *mark = &chart->marks[at];
        if (!mark->in_legend)
            continue;
        tare_buffer_printf(
            out,
            mark->shape == TARE_LINE || mark->shape == TARE_RULE
                ? "<li><svg><path class=\"%s%s\" d=\"M0 5H26\"/></svg>"
                : "<li><svg><circle class=\"%s%s\" cx=\"13\" cy=\"5\" r=\"4\"/></svg>",
            mark->shape == TARE_RING ? "hollow " : "", tare_html_class(mark->style));
        close_with(out, mark->text, "li");
    }
    tare_buffer_add(out, "</ul>");
}

void tare_svg_chart(tare_buffer *out, tare_chart *chart)
{
    occupied taken = {0};

    fit_scales(chart);
    tare_buffer_add(out, "\n<figure><figcaption>");
    close_with(out, chart->caption, "figcaption");
    tare_buffer_printf(out, "<div class=\"plot%s\"><svg role=\"img\" aria-label=\"",
                       chart->is_tall ? " tall" : "");
    tare_html_text(out, *chart->y.title ? chart->y.title : chart->caption);
    tare_buffer_add(out, " against ");
    tare_html_text(out, chart->x.title);
    tare_buffer_add(out, "\">");
    draw_axes(out, chart);
    /* Labels come last, so that they can avoid every dot. */
    for (int labels = 0; labels < 2; labels++) {
        for (size_t at = 0; at < chart->count; at++) {
            const tare_mark *mark = &chart->marks[at];
            if (!mark->in_legend && !isnan(mark->x + mark->y) &&
                (mark->shape == TARE_LABEL) == labels)
                draw_mark(out, chart, mark, &taken);
        }
    }
    tare_buffer_add(out, "</svg></div>");
    draw_legend(out, chart);
    tare_buffer_add(out, "</figure>");
}

void tare_svg_axis(tare_buffer *out, const tare_scale *scale)
{
    double ticks[TARE_MOST_TICKS], taken = -100;

    tare_buffer_add(out, "<svg>");
    for (size_t i = 0, count = tare_scale_ticks(ticks, CELL_TICKS, scale); i < count; i++) {
        double x = tare_scale_percent(scale, ticks[i]);
        tare_quantity label = tare_scale_tick_label(scale, ticks[i]);
        double half_width = cell_letter_width * (double)tare_text_width(label.text) / 2;
        if (x - half_width < taken)
            continue;
        taken = x + half_width;
        tare_buffer_printf(out, "<text x=\"%.1f%%\" y=\"14\" text-anchor=\"middle\">", x);
        close_with(out, label.text, "text");
    }
    tare_buffer_add(out, "</svg>");
}

/* A bar if the scale is from zero, and otherwise a dot. */
void tare_svg_range(tare_buffer *out, const tare_scale *scale, const tare_grid_cell *cell)
{
    bool is_bar = scale->kind == TARE_SCALE_FROM_ZERO, is_ratio = scale->kind == TARE_SCALE_RATIO;
    double x = tare_scale_percent(scale, cell->value), origin = tare_scale_percent(scale, is_ratio);
    const char *style = tare_html_class(cell->style);

    tare_buffer_add(out, "<svg aria-hidden=\"true\">");
    if (is_ratio)
        tare_buffer_printf(out,
                           "<line class=\"zero\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"-7\" y2=\"25\"/>",
                           origin, origin);
    if (is_bar && !isnan(cell->value))
        tare_buffer_printf(
            out, "<rect class=\"%s\" x=\"%.1f%%\" width=\"%.1f%%\" y=\"2\" height=\"14\"/>", style,
            fmin(origin, x), fabs(x - origin));
    if (cell->lower < cell->upper)
        tare_buffer_printf(
            out, "<line class=\"range %s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"9\" y2=\"9\"/>",
            is_bar ? "whisker" : style, tare_scale_percent(scale, cell->lower),
            tare_scale_percent(scale, cell->upper));
    if (!is_bar && !isnan(cell->value))
        tare_buffer_printf(out, "<circle class=\"%s\" cx=\"%.1f%%\" cy=\"9\" r=\"3.5\"/>", style,
                           x);
    tare_buffer_add(out, "</svg>");
}

void tare_svg_sparkline(tare_buffer *out, const tare_grid_cell *cell)
{
    tare_mark line = {TARE_LINE, cell->style, .line = {NULL, cell->values, cell->count}};
    tare_chart chart = {.x = {.kind = TARE_SCALE_COUNT}, .marks = &line, .count = 1};

    fit_scales(&chart);
    tare_buffer_add(out, "<svg aria-hidden=\"true\">");
    draw_line(out, &chart, &line, CELL_STEPS);
    tare_buffer_add(out, "</svg>");
}
