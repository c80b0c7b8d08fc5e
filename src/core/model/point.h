#ifndef TARE_CORE_MODEL_POINT_H
#define TARE_CORE_MODEL_POINT_H

#include <tare/point.h>

#include "core/base/error.h"

tare_status tare_point_new(tare_point **out, const char *name, const char *scenario);
void tare_point_free(void *point);

bool tare_point_has_identity(const tare_point *point, const char *name, const char *scenario,
                             const tare_map *tags);

bool tare_point_is_in(const tare_point *point, const char *scenario);
/* "" if the Point lacks the tag. */
const char *tare_point_tag(const tare_point *point, const char *key);

tare_status tare_point_warn(tare_point *point, const char *format, ...) TARE_PRINTF(2);
tare_status tare_point_set_outcome(tare_point *point, tare_outcome outcome, const char *reason);
/* NaN if the Point lacks the metric. */
double tare_point_value(const tare_point *point, const char *name);
/* A metric with nothing but a value. */
tare_status tare_point_set_value(tare_point *point, const char *name, double value);

#endif
