#ifndef TARE_ANALYZE_RANK_VIEW_H
#define TARE_ANALYZE_RANK_VIEW_H

#include "render/view.h"

/* Ranks the Run's own contenders, to free. NULL if standings were given, or it has none. */
tare_standings *tare_rank_content(tare_doc *doc, const tare_content *content,
                                  tare_rank_options options);

void tare_add_benchmark_label(tare_buffer *out, const tare_benchmark *benchmark);
void tare_write_scaling(tare_doc *doc, const tare_content *content);

#endif
