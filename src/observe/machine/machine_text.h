/* The Points of tare_measure_machine, with what each figure means and the advice that follows. */
#ifndef TARE_OBSERVE_MACHINE_MACHINE_TEXT_H
#define TARE_OBSERVE_MACHINE_MACHINE_TEXT_H

#include <tare/run.h>

#include "render/terminal.h"

/* False, with nothing written, for any other Point. */
bool tare_write_machine_point(tare_screen *screen, const tare_run *run, const tare_point *point);

#endif
