#include "render/sparkline.h"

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
