#ifndef TARE_RENDER_SPARKLINE_H
#define TARE_RENDER_SPARKLINE_H

#include <tare/changes.h>

#include "core/base/buffer.h"

/* A bar for each value, or for each group of them if there are many. Outliers do not set the scale,
 * and neither does a range under 2% of the level. */
void tare_add_sparkline(tare_buffer *out, const double *values, size_t count,
                        const tare_changes *changes);

#endif
