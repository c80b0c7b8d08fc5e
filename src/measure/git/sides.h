/* Running one command, or suites, in two checkouts. */
#ifndef TARE_MEASURE_GIT_SIDES_H
#define TARE_MEASURE_GIT_SIDES_H

#include <tare/bisect.h>

typedef struct tare_sides_plan {
    tare_revision_options options;
    size_t suite_count; /* how many `options.suite` has, if there is one */
} tare_sides_plan;

/* As tare_checkout_open, but close it after a failure too. `label` stands for the revision in
 * messages, and may be NULL. */
tare_status tare_side_open(tare_checkout **out, const char *revision, const char *label,
                           const tare_sides_plan *plan);

/* With `names_revisions`, a side's name is followed by its revision, as in "./bench at v1". An
 * error begins with the side that it came from. */
tare_status tare_compare_sides(tare_run *run, const tare_sides_plan *plan,
                               const tare_checkout *const sides[2], bool names_revisions);

#endif
