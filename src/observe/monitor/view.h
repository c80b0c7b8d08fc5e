#ifndef TARE_OBSERVE_MONITOR_VIEW_H
#define TARE_OBSERVE_MONITOR_VIEW_H

#include "render/view.h"

/* For text: a Point's series, one to a line and on one time axis, and then its alerts. */
void tare_write_timeline(tare_doc *doc, const tare_point *point);

#endif
