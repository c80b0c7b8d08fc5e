/* A Point's identity as one text, for looking it up. */
#ifndef TARE_CORE_MODEL_IDENTITY_H
#define TARE_CORE_MODEL_IDENTITY_H

#include <tare/point.h>

#include "core/base/buffer.h"

/* Equal exactly when the names, the scenarios and the tags, in any order, are. Stores keep these
 * texts, so their form must not change. */
void tare_add_identity(tare_buffer *out, const char *name, const char *scenario,
                       const tare_map *tags);
void tare_add_point_identity(tare_buffer *out, const tare_point *point);

#endif
