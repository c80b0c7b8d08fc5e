#ifndef TARE_MEASURE_RUNNER_SPEED_RANK_VIEW_H
#define TARE_MEASURE_RUNNER_SPEED_RANK_VIEW_H

#include "render/document.h"

/* The sides of a ranked comparison, fastest first. Nothing for any other Run. */
void tare_write_speed_ranks(tare_doc *doc, const tare_run *run);

#endif
