/* The mean of values that come in groups, such as the tokens of texts. Those of one group are
 * alike, so an interval counts groups. */
#ifndef TARE_ML_DAMAGE_GROUPED_MEAN_H
#define TARE_ML_DAMAGE_GROUPED_MEAN_H

#include <tare/stats.h>

#include "core/base/array.h"

enum {
    TARE_FEWEST_GROUPS = 5 /* with fewer, stretches of the values stand in for them */
};

/* A zeroed one is empty. */
typedef struct tare_grouped {
    tare_doubles values, ends; /* how many values there were at the end of each group */
} tare_grouped;

/* Does nothing for an empty group. */
tare_status tare_grouped_end(tare_grouped *sample);
void tare_grouped_clear(tare_grouped *sample);

/* At 95%. The estimate is NaN without values, and the bounds are with one. */
tare_interval tare_grouped_mean(const tare_grouped *sample);
/* Of values that are not negative, and have a long tail. */
tare_interval tare_grouped_positive_mean(const tare_grouped *sample);
/* Of zeros and ones. */
tare_interval tare_grouped_proportion(const tare_grouped *sample);

#endif
