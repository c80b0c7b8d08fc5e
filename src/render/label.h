#ifndef TARE_RENDER_LABEL_H
#define TARE_RENDER_LABEL_H

#include <tare/run.h>

#include "core/base/buffer.h"
#include "render/ratio.h"

/* "key=value, key=value", unescaped. */
void tare_add_pairs(tare_buffer *out, const tare_map *map);

/* Whether it adds to the name, which a tool's default does not. */
bool tare_is_scenario_shown(const char *name, const char *scenario);
/* A Point's name, with whatever else of its identity the name does not already show. Unescaped. */
void tare_add_label(tare_buffer *out, const tare_point *point);
void tare_add_label_of(tare_buffer *out, const char *name, const char *scenario,
                       const tare_map *tags);
/* Its id, time, commit and branch. Unescaped. */
void tare_add_run_label(tare_buffer *out, const tare_run_info *info);
/* A hash is shortened, and a name such as a tag is not. Nothing for NULL. Unescaped. */
void tare_add_commit(tare_buffer *out, const char *commit);

/* A metric's name as a title: "cpu_percent" is "CPU use", and "peak_rss_bytes" is "Peak RSS". */
tare_phrase tare_metric_title(const char *metric);

#endif
