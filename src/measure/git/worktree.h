/* Filling a folder from a repository and its submodules. It gets a .git of its own that borrows the
 * repository's objects, so a build can ask git what it is. Unlike `git worktree`, that leaves no
 * record in the repository. */
#ifndef TARE_MEASURE_GIT_WORKTREE_H
#define TARE_MEASURE_GIT_WORKTREE_H

#include "core/base/array.h"
#include "measure/git/repository.h"

/* `warnings` gets a sentence for each submodule that had to stay empty. */
tare_status tare_worktree_of_commit(tare_repository *repository, const char *target,
                                    const char *commit, tare_list *warnings);
tare_status tare_worktree_of_working_copy(tare_repository *repository, const char *target);

#endif
