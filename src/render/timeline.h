/* Series and events on a terminal. */
#ifndef TARE_RENDER_TIMELINE_H
#define TARE_RENDER_TIMELINE_H

#include <tare/point.h>
#include <tare/units.h>

#include "render/terminal.h"

/* "4:05", or "1:04:05" */
tare_quantity tare_say_clock(double seconds);

/* A sparkline against time, blank before the first reading. Bars of bytes show peaks, and others
 * means. */
void tare_add_time_sparkline(tare_buffer *out, const tare_series *series, double from_s,
                             double to_s);

/* A Point's series, one to a line and on one time axis, and then its alerts. */
void tare_write_timeline(tare_screen *screen, const tare_point *point);

#endif
