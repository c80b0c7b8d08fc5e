#ifndef TARE_REPORT_CHECK_TEXT_H
#define TARE_REPORT_CHECK_TEXT_H

#include <tare/report.h>

#include "report/terminal.h"

/* Whether the Run is what tare_check gives. */
bool tare_is_check(const tare_run *run);

/* For a terminal or a pull request, as the screen says. */
void tare_write_check(tare_screen *screen, const tare_run *run, const tare_report_options *options);

#endif
