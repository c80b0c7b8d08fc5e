/* A comparison in words. */
#ifndef TARE_RENDER_SENTENCE_H
#define TARE_RENDER_SENTENCE_H

#include <tare/run.h>

#include "core/base/buffer.h"

/* "CPU time" for "cpu_time". Not escaped. */
const char *tare_metric_words(const char *metric);

/* One sentence to a line, without a final newline. Names in it are escaped. */
void tare_add_verdict(tare_buffer *out, const tare_run *run, const tare_comparison *comparison);

/* For a second metric under a headline that has named both sides: "CPU time: 3% more (…)." */
void tare_add_side_note(tare_buffer *out, const tare_comparison *comparison);

#endif
