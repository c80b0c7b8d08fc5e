/* Asking git about a repository. Nothing here writes to one. */
#ifndef TARE_MEASURE_GIT_REPOSITORY_H
#define TARE_MEASURE_GIT_REPOSITORY_H

#include <tare/checkout.h>

#include "core/base/file.h"
#include "platform/system/subprocess.h"

typedef struct tare_commit_id {
    char text[65];
} tare_commit_id;

typedef struct tare_repository {
    tare_checkout_options options;
    tare_path top, prefix; /* the working copy, and the way from there to the folder given */
    tare_progress progress;
    double began_s;
    bool needs_variables; /* only GIT_DIR leads to it */
} tare_repository;

/* The variables by which git tells a hook of its repository, ending in NULL. Elsewhere they would
 * override the working directory. Those that carry configuration are not among them. */
extern const char *const tare_git_variables[];

tare_status tare_repository_open(tare_repository *self, const tare_checkout_options *options);

/* A subprocess that reports progress, and stops when the callback says to. */
tare_subprocess tare_repository_subprocess(tare_repository *self, const char *name,
                                           const char *directory);

/* Runs git in `folder`. `output` is as for a subprocess. */
#define TARE_GIT(output, self, folder, ...) \
    tare_git(output, self, folder, (const char *const[]){"git", __VA_ARGS__, NULL})
tare_status tare_git(tare_buffer *output, tare_repository *self, const char *folder,
                     const char *const *words);

/* Runs git for the commit that it prints. Both are TARE_ERR_NOT_FOUND if there is none, and leave
 * the message to the caller. */
tare_status tare_git_commit(tare_commit_id *out, tare_repository *self, const char *folder,
                            const char *const *words);
tare_status tare_repository_look_up(tare_commit_id *out, tare_repository *self, const char *folder,
                                    const char *revision);

#endif
