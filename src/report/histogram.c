/* The `time` samples of a few Points on one axis of a terminal, a line each. */
#include "render/view.h"

enum {
    MOST_ROWS = 16,
    FEWEST_SAMPLES = 5,
    BINS = 44,
    WIDEST_LABEL = 30
};

typedef struct histogram_row {
    tare_buffer label;
    const tare_metric *time;
} histogram_row;

typedef struct axis {
    double low, high;
    bool logarithmic;
} axis;

/* A few stragglers would squeeze everything else into one bin, so they are left off the axis. */
static bool fit_axis(axis *out, const histogram_row *rows, size_t count)
{
    static const double levels[] = {0, 0.25, 0.75, 0.95, 1};

    *out = (axis){INFINITY, -INFINITY, false};
    for (size_t i = 0; i < count; i++) {
        double at[TARE_COUNT_OF(levels)];
        if (tare_quantiles(at, rows[i].time->samples, rows[i].time->sample_count, levels,
                           TARE_COUNT_OF(levels)) != TARE_OK)
            return false;
        out->low = fmin(out->low, at[0]);
        out->high = fmax(out->high, fmin(at[4], fmax(at[3], at[2] + 3 * (at[2] - at[1]))));
    }
    out->logarithmic = out->low > 0 && out->high > 10 * out->low;
    return out->high > out->low && isfinite(out->high - out->low);
}

/* BINS itself counts what lies past the axis. */
static size_t bin_of(double value, axis range)
{
    double share = range.logarithmic
                       ? (log(value) - log(range.low)) / (log(range.high) - log(range.low))
                       : (value - range.low) / (range.high - range.low);

    return share > 1 ? BINS : (size_t)fmin(share * BINS, BINS - 1);
}

static void draw_row(tare_doc *doc, const tare_metric *time, axis range)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t counts[BINS + 1] = {0}, tallest = 1, end = 0;

    for (size_t i = 0; i < time->sample_count; i++) {
        size_t bin = bin_of(time->samples[i], range);
        if (++counts[bin] > tallest && bin < BINS)
            tallest = counts[bin];
        end = bin >= end ? bin + 1 : end;
    }
    for (size_t bin = 0; bin < end && bin < BINS; bin++)
        tare_buffer_add(&doc->text, bars[(counts[bin] * 8 + tallest - 1) / tallest]);
    tare_doc_add(doc, TARE_ACCENT, "");
    if (counts[BINS] > 0)
        tare_buffer_printf(&doc->text, " +%zu", counts[BINS]);
    tare_doc_line(doc, TARE_MUTED, "");
}

static void draw_axis(tare_doc *doc, axis range)
{
    tare_quantity low = tare_doc_format(doc, range.low, "s");
    tare_quantity high = tare_doc_format(doc, range.high, "s");
    const char *note = range.logarithmic ? " log " : "";
    size_t used =
        tare_text_width(low.text) + tare_text_width(high.text) + tare_text_width(note) + 2;
    size_t rule = used < BINS ? BINS - used : 0;

    tare_buffer_printf(&doc->text, "%s ", low.text);
    tare_buffer_repeat(&doc->text, "─", rule / 2);
    tare_buffer_add(&doc->text, note);
    tare_buffer_repeat(&doc->text, "─", rule - rule / 2);
    tare_buffer_printf(&doc->text, " %s", high.text);
    tare_doc_line(doc, TARE_MUTED, "");
}

static void draw_distributions(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    histogram_row rows[MOST_ROWS] = {0};
    size_t count = 0, width = 0;
    axis range;
    if (tare_run_point_count(run) > MOST_ROWS)
        return;

    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        histogram_row *next = &rows[count];
        next->time = tare_point_metric(point, "time");
        if (!next->time || next->time->sample_count < FEWEST_SAMPLES ||
            tare_is_covered(content, point))
            continue;
        tare_add_label(&next->label, point);
        doc->out.failed |= next->label.failed;
        if (!next->label.failed && tare_text_width(next->label.text) > width)
            width = tare_text_width(next->label.text);
        count++;
    }

    width = width < WIDEST_LABEL ? width : WIDEST_LABEL;
    if (!doc->out.failed && fit_axis(&range, rows, count)) {
        tare_doc_gap(doc);
        for (size_t i = 0; i < count; i++) {
            tare_add_fitted(&doc->text, rows[i].label.text, width);
            tare_doc_add(doc, TARE_PLAIN, "  ");
            draw_row(doc, rows[i].time, range);
        }
        tare_doc_add(doc, TARE_PLAIN, "%*s", (int)width + 2, "");
        draw_axis(doc, range);
    }
    for (size_t i = 0; i < count; i++)
        tare_buffer_clear(&rows[i].label);
}

const tare_view tare_histogram_view = {.media = TARE_TERMINAL, .write = draw_distributions};
