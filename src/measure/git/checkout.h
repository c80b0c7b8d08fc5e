#ifndef TARE_MEASURE_GIT_CHECKOUT_H
#define TARE_MEASURE_GIT_CHECKOUT_H

#include "core/base/array.h"
#include "core/base/table.h"
#include "measure/git/kept_build.h"
#include "platform/system/temp_folder.h"

struct tare_checkout {
    tare_checkout_info info;
    tare_temp_folder scratch;
    tare_kept_build kept;
    tare_commit_id commit;
    bool is_working_copy, has_python;
    char place[200]; /* "at v1", or "in the working copy" */
    tare_path home;  /* the one of those two that has the tree, at `top` */
    tare_path top, folder;
    tare_list environment;
    tare_list warnings;
    double build_began_s, build_ended_s; /* on CLOCK_REALTIME; 0 without a build */
    tare_table outside_files;            /* see shared_build.h */
};

/* `label`, unless it is NULL, stands for the revision in messages. */
tare_status tare_checkout_open_as(tare_checkout **out, const char *revision, const char *label,
                                  const tare_checkout_options *options);

/* Whether the file was written while its build ran. */
bool tare_checkout_has_built(const tare_checkout *self, const struct stat *file);

/* The changes for its build and for what runs in it, as a tare_command takes them. */
static inline const char *const *tare_checkout_environment(const tare_checkout *self)
{
    return (const char *const *)self->environment.items;
}
tare_status tare_checkout_change_variable(tare_checkout *self, const char *format, ...)
    TARE_PRINTF(2);

/* A subprocess in its folder, with its environment. */
tare_subprocess tare_checkout_subprocess(const tare_checkout *self, tare_repository *repository,
                                         const char *name);

#endif
