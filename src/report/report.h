/* What the views of plain results share. */
#ifndef TARE_REPORT_REPORT_H
#define TARE_REPORT_REPORT_H

#include "render/view.h"

/* `time`, or else its first primary metric, or else its first. NULL without any. */
const tare_metric *tare_main_metric(const tare_run *run, const tare_point *point);

/* The headline of a Run that no other view has one for. */
bool tare_write_summary(tare_doc *doc, const tare_content *content);

#endif
