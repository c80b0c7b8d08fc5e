#ifndef TARE_RENDER_HISTOGRAM_H
#define TARE_RENDER_HISTOGRAM_H

#include <tare/run.h>

#include "render/terminal.h"

/* Draws the `time` samples of a Run's Points on one axis, a line each. Draws nothing for a Run
 * with none, or with too many Points to take in at a glance. */
void tare_draw_distributions(tare_screen *screen, const tare_run *run);

#endif
