/* A suite's results, as a table. */
#ifndef TARE_MEASURE_SUITE_SUITE_TEXT_H
#define TARE_MEASURE_SUITE_SUITE_TEXT_H

#include <tare/run.h>

#include "render/terminal.h"

/* False, with nothing written, for any other Run. */
bool tare_write_suite(tare_screen *screen, const tare_run *run);

#endif
