/* Running one command or suite in two checkouts. */
#ifndef TARE_MEASURE_GIT_SIDES_H
#define TARE_MEASURE_GIT_SIDES_H

#include <tare/bisect.h>

/* Either of `names` may be NULL, for the name that the options give. */
tare_status tare_compare_sides(tare_run *run, const tare_revision_options *options,
                               const tare_checkout *const sides[2], const char *const names[2]);

#endif
