/* A folder that a checkout is built in, and that outlasts it so that the next build is incremental.
 * Several lie side by side, and each serves one checkout at a time. */
#ifndef TARE_MEASURE_GIT_KEPT_BUILD_H
#define TARE_MEASURE_GIT_KEPT_BUILD_H

#include "measure/git/repository.h"

/* A zeroed one is closed. */
typedef struct tare_kept_build {
    tare_path path;
    int lock;
} tare_kept_build;

/* Takes the free folder that is likely to need the least building, and mirrors `tree` into it under
 * the same name. `commit` is NULL for the working copy. Close it after a failure too. */
tare_status tare_kept_build_open(tare_kept_build *self, const tare_repository *repository,
                                 const char *commit, const char *tree);
void tare_kept_build_close(tare_kept_build *self);

#endif
