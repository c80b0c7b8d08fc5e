#include "render/sparkline.h"

#include <string.h>

#include "core/base/number.h"

enum {
    WIDEST = 30
};

static const double least_range = 0.02;

typedef struct bar {
    double height;
    bool is_outlier;
} bar;

/* The mean of the group's usual values. `outlier` is the position of the next in `changes`. */
static bar bar_of(const double *values, size_t from, size_t to, const tare_changes *changes,
                  size_t *outlier)
{
    long double sum = 0;
    size_t usual = 0;

    for (size_t i = from; i < to; i++) {
        if (*outlier < changes->outlier_count && changes->outliers[*outlier] == i) {
            ++*outlier;
        } else {
            sum += values[i];
            usual++;
        }
    }
    return usual ? (bar){(double)(sum / (long double)usual), false} : (bar){values[from], true};
}

void tare_add_sparkline(tare_buffer *out, const double *values, size_t count,
                        const tare_changes *changes)
{
    static const char *const glyphs[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t width = count < WIDEST ? count : WIDEST, outlier = 0;
    double low = NAN, high = NAN;
    bar bars[WIDEST];

    for (size_t i = 0; i < width; i++) {
        bars[i] = bar_of(values, i * count / width, (i + 1) * count / width, changes, &outlier);
        if (!bars[i].is_outlier) {
            low = fmin(low, bars[i].height);
            high = fmax(high, bars[i].height);
        }
    }
    double middle = low / 2 + high / 2;
    double half_range = fmax(high / 2 - low / 2, least_range / 2 * fabs(middle));
    for (size_t i = 0; i < width; i++) {
        double offset = bars[i].height == middle ? 0 : (bars[i].height - middle) / half_range;
        tare_buffer_add(out, glyphs[(size_t)fmax(0, fmin(3.999 + 4 * offset, 7))]);
    }
}

tare_quantity tare_say_clock(double seconds)
{
    tare_quantity out = {""};
    if (!(seconds >= 0 && seconds < 1e12))
        return out;

    long whole = (long)seconds;
    if (whole < 3600)
        tare_format(out.text, sizeof out.text, "%ld:%02ld", whole / 60, whole % 60);
    else
        tare_format(out.text, sizeof out.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                    whole % 60);
    return out;
}

void tare_add_time_sparkline(tare_buffer *out, const tare_series *series, double from_s,
                             double to_s)
{
    bool peaks = series->unit && strcmp(series->unit, "B") == 0;
    double heights[WIDEST] = {0}, counts[WIDEST] = {0};
    size_t first = WIDEST, end = 0;

    for (size_t i = 0; i < series->count; i++) {
        double value = series->values[i], place = (series->times[i] - from_s) / (to_s - from_s);
        if (!isfinite(value) || !(place >= 0))
            continue;
        size_t at = (size_t)fmin(WIDEST - 1, WIDEST * place);
        double share = 1 / ++counts[at];
        heights[at] = peaks ? fmax(heights[at], value) : heights[at] * (1 - share) + value * share;
        first = at < first ? at : first;
        end = at < end ? end : at + 1;
    }
    for (size_t at = first + 1; at < end; at++)
        heights[at] = counts[at] > 0 ? heights[at] : heights[at - 1];
    tare_buffer_repeat(out, " ", first);
    if (first < end) {
        tare_add_sparkline(out, heights + first, end - first, &(tare_changes){0});
        tare_buffer_repeat(out, " ", WIDEST - end);
    }
}
