#ifndef TARE_MEASURE_GIT_REVISION_COMPARISON_H
#define TARE_MEASURE_GIT_REVISION_COMPARISON_H

#include "measure/git/repository.h"
#include "measure/git/sides.h"

typedef struct tare_labelled_revision {
    char revision[1024]; /* empty for the working copy */
    char label[160];     /* for messages; empty if that is the revision */
} tare_labelled_revision;

tare_status tare_label_merge_base(tare_labelled_revision *out, tare_repository *repository,
                                  const char *branch, const char *other);

/* Builds both, and compares the second with the first. */
tare_status tare_compare_revisions(tare_run *run, const tare_labelled_revision revisions[2],
                                   const tare_sides_plan *plan);

#endif
