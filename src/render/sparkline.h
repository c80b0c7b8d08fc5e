#ifndef TARE_RENDER_SPARKLINE_H
#define TARE_RENDER_SPARKLINE_H

#include <tare/changes.h>
#include <tare/units.h>

#include "core/base/buffer.h"

/* A bar for each value, or for each group of them if there are many. Outliers do not set the scale,
 * and neither does a range under 2% of the level. */
void tare_add_sparkline(tare_buffer *out, const double *values, size_t count,
                        const tare_changes *changes);

/* "4:05", or "1:04:05" */
tare_quantity tare_say_clock(double seconds);

/* A sparkline against time, blank before the first reading. Bars of bytes show peaks, and others
 * means. */
void tare_add_time_sparkline(tare_buffer *out, const tare_series *series, double from_s,
                             double to_s);

#endif
