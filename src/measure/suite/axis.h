/* An axis of a benchmark, from text such as "size=1Ki..1Mi*4". */
#ifndef TARE_MEASURE_SUITE_AXIS_H
#define TARE_MEASURE_SUITE_AXIS_H

#include "core/base/array.h"

enum {
    TARE_MOST_CASES = 100000
};

/* A zeroed one is empty. */
typedef struct tare_axis {
    char *name;
    tare_list values; /* of text; "4Ki" has become "4096" */
} tare_axis;

/* Clear it after a failure too. */
tare_status tare_axis_parse(tare_axis *axis, const char *text);
void tare_axis_clear(tare_axis *axis);

#endif
