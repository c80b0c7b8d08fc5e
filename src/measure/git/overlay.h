/* What a checkout takes from the working copy, whatever its commit. Paths are relative to the
 * folder that the repository was opened at, of which `folder` is the counterpart. */
#ifndef TARE_MEASURE_GIT_OVERLAY_H
#define TARE_MEASURE_GIT_OVERLAY_H

#include "measure/git/repository.h"

/* Replaces the files that match the pathspec with the working copy's. */
tare_status tare_overlay_files(tare_repository *repository, const char *folder,
                               const char *pathspec);

/* Links to what the working copy has at `path` and the checkout lacks. */
tare_status tare_link_files(const tare_repository *repository, const char *folder,
                            const char *path);

#endif
