#ifndef TARE_RENDER_POINT_TEXT_H
#define TARE_RENDER_POINT_TEXT_H

#include <tare/run.h>

#include "render/terminal.h"

/* A Point's heading and its metrics, one to a line. */
void tare_write_point(tare_screen *screen, const tare_run *run, const tare_point *point);

#endif
