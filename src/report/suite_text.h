/* A suite's results, as a table. */
#ifndef TARE_REPORT_SUITE_TEXT_H
#define TARE_REPORT_SUITE_TEXT_H

#include <tare/run.h>

#include "report/terminal.h"

/* False, with nothing written, for any other Run. */
bool tare_write_suite(tare_screen *screen, const tare_run *run);

#endif
