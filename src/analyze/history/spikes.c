/* A Hampel filter whose scale follows the noise along the series. */
#include "analyze/history/spikes.h"

#include <string.h>

#include "core/stats/sample.h"

enum {
    STRETCH = 24, /* values that share one estimate of the noise */
    LONGEST_CHANCE_RUN = 12
};

static const double spike_deviations = 3.5;
/* Below this, in a series scaled to a range of 1, a difference is rounding. */
static const double rounding = 1e-12;

static double move_quantile(const double *values, size_t count, double level, double *scratch)
{
    for (size_t i = 1; i < count; i++)
        scratch[i - 1] = fabs(values[i] - values[i - 1]);
    return tare_select_quantile(scratch, count - 1, level);
}

/* Two in three differences of normal values are within 1.368 deviations. */
double tare_noise_deviation(const double *values, size_t count, double *scratch)
{
    return move_quantile(values, count, 2.0 / 3, scratch) / 1.368;
}

double tare_lasting_move(const double *values, size_t index, double sign)
{
    const double *at = values + index;

    return fmin(sign * at[0], sign * at[1]) - fmax(sign * at[-1], sign * at[-2]);
}

/* From the median, so that a patch with more spikes than others does not pass for noisier. */
static double local_deviation(const double *values, size_t count, double *scratch)
{
    return move_quantile(values, count, 0.5, scratch) / 0.954;
}

/* Takes `leaving` out of a sorted window and puts `entering` in. */
static void slide(double *sorted, size_t width, double leaving, double entering)
{
    size_t at = 0;

    while (sorted[at] != leaving)
        at++;
    for (; at > 0 && sorted[at - 1] > entering; at--)
        sorted[at] = sorted[at - 1];
    for (; at + 1 < width && sorted[at + 1] < entering; at++)
        sorted[at] = sorted[at + 1];
    sorted[at] = entering;
}

/* Keeps every run of more than `radius` values, also at the ends. */
static void running_median(double *out, const double *values, size_t count, size_t radius,
                           double *window)
{
    size_t width = 2 * radius + 1;

    memcpy(window, values, width * sizeof *window);
    tare_sort(window, width);
    for (size_t i = 0; i < count; i++) {
        if (i > radius && i + radius < count)
            slide(window, width, values[i - radius - 1], values[i + radius]);
        out[i] = window[radius];
    }
}

/* Returns the share of values that were spikes on the commoner side. */
static double filter(double *out, const double *values, size_t count, size_t radius,
                     double *scratch)
{
    double overall = tare_noise_deviation(values, count, scratch);
    size_t stretches = count < STRETCH ? 1 : count / STRETCH, spikes[2] = {0, 0};

    running_median(out, values, count, radius, scratch);
    for (size_t stretch = 0; stretch < stretches; stretch++) {
        size_t from = stretch * count / stretches, to = (stretch + 1) * count / stretches;
        double local = stretches > 1 ? local_deviation(values + from, to - from, scratch) : 0;
        double limit = fmax(spike_deviations * fmax(overall, local), rounding);
        for (size_t i = from; i < to; i++) {
            if (fabs(values[i] - out[i]) > limit)
                spikes[values[i] > out[i]]++;
            else
                out[i] = values[i];
        }
    }
    /* One burst says nothing of how often spikes come. */
    return fmax(0, fmax((double)spikes[0], (double)spikes[1]) - (double)radius) / (double)count;
}

size_t tare_remove_spikes(double *out, const double *values, size_t count, size_t min_size,
                          double *scratch)
{
    double rate = filter(out, values, count, min_size - 1, scratch);
    size_t run = min_size;

    while (run < LONGEST_CHANCE_RUN && 2 * (run + 1) <= count &&
           (double)count * pow(4 * rate, (double)run) / 12 > 0.01)
        run++;
    if (run > min_size)
        filter(out, values, count, run - 1, scratch);
    return run;
}
