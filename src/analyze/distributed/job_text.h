/* The merged ranks of distributed jobs. */
#ifndef TARE_ANALYZE_DISTRIBUTED_JOB_TEXT_H
#define TARE_ANALYZE_DISTRIBUTED_JOB_TEXT_H

#include <tare/run.h>

#include "render/terminal.h"

bool tare_is_merged_job(const tare_run *run);

/* Who holds the job up, or which rank is missing, in a sentence. Nothing for one rank. Unescaped.
 */
void tare_add_straggler(tare_buffer *out, const tare_point *point);

/* False, with nothing written, for any other Run. */
bool tare_write_job(tare_screen *screen, const tare_run *run);

#endif
