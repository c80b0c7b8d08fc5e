/* From what users call a commit to its id. A failure names the cause, such as a shallow clone. */
#ifndef TARE_MEASURE_GIT_REVISION_H
#define TARE_MEASURE_GIT_REVISION_H

#include "measure/git/repository.h"

tare_status tare_resolve_revision(tare_commit_id *out, tare_repository *repository,
                                  const char *revision);
tare_status tare_find_merge_base(tare_commit_id *out, tare_repository *repository, const char *one,
                                 const char *other);

/* Gives both ids. */
tare_status tare_require_ancestor(tare_commit_id out[2], tare_repository *repository,
                                  const char *older, const char *newer);

bool tare_is_shallow(tare_repository *repository);

#endif
