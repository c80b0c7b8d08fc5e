/* Finding the commit that a change is to be compared with. docs/measure/ci.md has the rules. */
#ifndef TARE_MEASURE_CI_BASE_H
#define TARE_MEASURE_CI_BASE_H

#include "measure/git/revision_comparison.h"

/* `main_branch`, unless it is NULL, stands in for the repository's default branch. */
tare_status tare_find_base(tare_labelled_revision *out, tare_repository *repository,
                           const char *main_branch);

#endif
