/* Straight lines through consecutive values, by least squares. */
#ifndef TARE_CORE_STATS_LINE_FIT_H
#define TARE_CORE_STATS_LINE_FIT_H

#include <tare/base.h>

/* Built a value at a time, without the cancellation of raw sums. A zeroed line is empty. */
typedef struct tare_line_fit {
    double count, mean;
    double flat_error; /* the sum of squared deviations from the mean */
    double moment;     /* the sum of deviations times their distance from the middle */
} tare_line_fit;

static inline void tare_line_fit_add(tare_line_fit *line, double value)
{
    double surprise = value - line->mean;

    line->count++;
    line->mean += surprise / line->count;
    line->flat_error += surprise * (value - line->mean);
    line->moment += surprise * (line->count - 1) / 2;
}

static inline tare_line_fit tare_line_fit_through(const double *values, size_t count)
{
    tare_line_fit line = {0};

    for (size_t i = 0; i < count; i++)
        tare_line_fit_add(&line, values[i]);
    return line;
}

static inline double tare_line_fit_slope(const tare_line_fit *line)
{
    double n = line->count;

    return n > 1 ? 12 * line->moment / (n * (n * n - 1)) : 0;
}

/* From the first value's place to the last's. */
static inline double tare_line_fit_rise(const tare_line_fit *line)
{
    return tare_line_fit_slope(line) * (line->count - 1);
}

static inline double tare_line_fit_error(const tare_line_fit *line)
{
    return line->flat_error - tare_line_fit_slope(line) * line->moment;
}

#endif
