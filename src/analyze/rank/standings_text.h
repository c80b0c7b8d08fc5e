/* The words of standings that other views share. Nothing here is escaped. */
#ifndef TARE_ANALYZE_RANK_STANDINGS_TEXT_H
#define TARE_ANALYZE_RANK_STANDINGS_TEXT_H

#include <tare/rank.h>

#include "core/base/buffer.h"

void tare_add_benchmark_label(tare_buffer *out, const tare_benchmark *benchmark);
void tare_add_ranking_title(tare_buffer *title, const tare_ranking *ranking, bool is_score);
/* Such as "tied with the best", or "". */
const char *tare_rank_note(const tare_ranking *ranking, size_t index, bool any_noise);

#endif
