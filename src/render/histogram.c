#include "render/histogram.h"

#include <tare/stats.h>
#include <tare/units.h>

#include "render/label.h"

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

static void draw_row(tare_screen *screen, const tare_metric *time, axis range)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t counts[BINS + 1] = {0}, tallest = 1, end = 0;
    tare_buffer line = {0};

    for (size_t i = 0; i < time->sample_count; i++) {
        size_t bin = bin_of(time->samples[i], range);
        if (++counts[bin] > tallest && bin < BINS)
            tallest = counts[bin];
        end = bin >= end ? bin + 1 : end;
    }
    for (size_t bin = 0; bin < end && bin < BINS; bin++)
        tare_buffer_add(&line, bars[(counts[bin] * 8 + tallest - 1) / tallest]);
    tare_screen_take(screen, TARE_CYAN, &line);
    if (counts[BINS] > 0)
        tare_buffer_printf(&line, " +%zu", counts[BINS]);
    tare_screen_take(screen, TARE_DIM, &line);
}

static void draw_axis(tare_screen *screen, axis range)
{
    tare_quantity low = tare_format_quantity(range.low, "s");
    tare_quantity high = tare_format_quantity(range.high, "s");
    const char *note = range.logarithmic ? " log " : "";
    size_t used =
        tare_text_width(low.text) + tare_text_width(high.text) + tare_text_width(note) + 2;
    size_t rule = used < BINS ? BINS - used : 0;
    tare_buffer line = {0};

    tare_buffer_printf(&line, "%s ", low.text);
    tare_buffer_repeat(&line, "─", rule / 2);
    tare_buffer_add(&line, note);
    tare_buffer_repeat(&line, "─", rule - rule / 2);
    tare_buffer_printf(&line, " %s", high.text);
    tare_screen_take(screen, TARE_DIM, &line);
}

void tare_draw_distributions(tare_screen *screen, const tare_run *run)
{
    histogram_row rows[MOST_ROWS] = {0};
    size_t count = 0, width = 0;
    axis range;
    if (tare_run_point_count(run) > MOST_ROWS)
        return;

    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        histogram_row *next = &rows[count];
        next->time = tare_point_metric(point, "time");
        if (!next->time || next->time->sample_count < FEWEST_SAMPLES)
            continue;
        tare_add_label(&next->label, point);
        screen->out.failed |= next->label.failed;
        if (!next->label.failed && tare_text_width(next->label.text) > width)
            width = tare_text_width(next->label.text);
        count++;
    }

    width = width < WIDEST_LABEL ? width : WIDEST_LABEL;
    if (!screen->out.failed && fit_axis(&range, rows, count)) {
        tare_buffer_add(&screen->out, "\n");
        for (size_t i = 0; i < count; i++) {
            tare_add_fitted(&screen->out, rows[i].label.text, width);
            tare_buffer_add(&screen->out, "  ");
            draw_row(screen, rows[i].time, range);
            tare_buffer_add(&screen->out, "\n");
        }
        tare_buffer_repeat(&screen->out, " ", width + 2);
        draw_axis(screen, range);
        tare_buffer_add(&screen->out, "\n");
    }
    for (size_t i = 0; i < count; i++)
        tare_buffer_clear(&rows[i].label);
}
