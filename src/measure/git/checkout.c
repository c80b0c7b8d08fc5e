#include "measure/git/checkout.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/seconds.h"
#include "measure/git/overlay.h"
#include "measure/git/python_environment.h"
#include "measure/git/revision.h"
#include "measure/git/worktree.h"
#include "platform/system/program.h"

tare_status tare_checkout_change_variable(tare_checkout *self, const char *format, ...)
{
    tare_list *list = &self->environment;
    tare_buffer text = {0};
    va_list arguments;
    char *change;
    TARE_TRY(tare_reserve(&list->items, &list->capacity, list->count + 2, sizeof *list->items));

    va_start(arguments, format);
    tare_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    TARE_TRY(tare_buffer_finish(&change, &text));
    list->items[list->count++] = change;
    list->items[list->count] = NULL;
    return TARE_OK;
}

tare_subprocess tare_checkout_subprocess(const tare_checkout *self, tare_repository *repository,
                                         const char *name)
{
    tare_subprocess subprocess = tare_repository_subprocess(repository, name, self->folder.text);

    subprocess.environment = tare_checkout_environment(self);
    return subprocess;
}

bool tare_checkout_has_built(const tare_checkout *self, const struct stat *file)
{
    return tare_changed_at_s(file) >= self->build_began_s &&
           tare_changed_at_s(file) <= self->build_ended_s;
}

static tare_status build(tare_checkout *self, tare_repository *repository)
{
    char name[100];
    tare_subprocess subprocess = tare_checkout_subprocess(self, repository, name);

    tare_format(name, sizeof name, "the build of %.60s", repository->progress.name);
    subprocess.show_output = repository->options.show_output;
    repository->progress.task = "building";
    self->build_began_s = tare_seconds(CLOCK_REALTIME_COARSE); /* which stamps files */

    tare_status status = tare_subprocess_run(
        NULL, &subprocess,
        (const char *const[]){TARE_DEFAULT_SHELL, "-c", repository->options.build, NULL});
    self->build_ended_s = tare_seconds(CLOCK_REALTIME);
    if (status == TARE_ERR_WORKLOAD && self->warnings.count > 0)
        tare_set_error("%s\n%s", tare_last_error(), (char *)self->warnings.items[0]);
    return status;
}

static tare_status write_tree(tare_checkout *self, tare_repository *repository, const char *top)
{
    const tare_checkout_options *options = &repository->options;
    tare_path folder = tare_join(top, repository->prefix.text);

    TARE_TRY(self->is_working_copy
                 ? tare_worktree_of_working_copy(repository, top)
                 : tare_worktree_of_commit(repository, top, self->commit.text, &self->warnings));
    TARE_TRY(tare_make_parents(folder.text, false));
    for (size_t i = 0; !self->is_working_copy && options->overlays && options->overlays[i]; i++)
        TARE_TRY(tare_overlay_files(repository, folder.text, options->overlays[i]));
    for (size_t i = 0; options->links && options->links[i]; i++)
        TARE_TRY(tare_link_files(repository, folder.text, options->links[i]));
    return TARE_OK;
}

/* Some builds take the project's name from its folder. */
static tare_status place_tree(tare_checkout *self, tare_repository *repository)
{
    const char *name = basename(repository->top.text);
    TARE_TRY(tare_temp_folder_open(&self->scratch));

    self->home = tare_join(self->scratch.path, "");
    TARE_TRY(write_tree(self, repository, tare_join(self->home.text, name).text));
    if (repository->options.keep_in) {
        TARE_TRY(tare_kept_build_open(&self->kept, repository,
                                      self->is_working_copy ? NULL : self->commit.text,
                                      tare_join(self->home.text, name).text));
        tare_temp_folder_close(&self->scratch);
        self->home = self->kept.path;
    }
    self->top = tare_join(self->home.text, name);
    self->folder = tare_join(self->top.text, repository->prefix.text);
    self->info = (tare_checkout_info){self->commit.text, self->folder.text};
    return TARE_OK;
}

/* ccache would otherwise miss, since each checkout has a path of its own. */
static tare_status set_variables(tare_checkout *self)
{
    for (const char *const *name = tare_git_variables; *name; name++)
        TARE_TRY(tare_checkout_change_variable(self, "%s", *name));
    TARE_TRY(tare_checkout_change_variable(self, "CCACHE_BASEDIR=%s", self->home.text));
    return tare_checkout_change_variable(self, "CCACHE_NOHASHDIR=1");
}

static tare_status fill(tare_checkout *self, const char *revision, const char *label,
                        const tare_checkout_options *options)
{
    tare_repository repository;
    TARE_TRY(tare_repository_open(&repository, options));

    repository.progress.name = label ? label : revision ? revision : "the working copy";
    self->is_working_copy = !revision;
    tare_format(self->place, sizeof self->place, "%s %s", revision ? "at" : "in",
                repository.progress.name);
    TARE_TRY(tare_resolve_revision(&self->commit, &repository, revision ? revision : "HEAD"));
    TARE_TRY(place_tree(self, &repository));
    TARE_TRY(set_variables(self));
    TARE_TRY(tare_make_python_environment(self, &repository));
    if (repository.options.build)
        TARE_TRY(build(self, &repository));
    return tare_guard_python_imports(self, &repository);
}

tare_status tare_checkout_open_as(tare_checkout **out, const char *revision, const char *label,
                                  const tare_checkout_options *options)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();

    tare_status status = fill(*out, revision, label, options);
    if (status != TARE_OK) {
        tare_checkout_close(*out);
        *out = NULL;
    }
    return status;
}

tare_status tare_checkout_open(tare_checkout **out, const char *revision,
                               const tare_checkout_options *options)
{
    TARE_REQUIRE(out);
    return tare_checkout_open_as(out, revision, NULL, options);
}

void tare_checkout_close(tare_checkout *checkout)
{
    if (!checkout)
        return;
    tare_temp_folder_close(&checkout->scratch);
    tare_kept_build_close(&checkout->kept);
    tare_list_clear(&checkout->environment, free);
    tare_list_clear(&checkout->warnings, free);
    tare_table_clear(&checkout->outside_files, free);
    free(checkout);
}

const tare_checkout_info *tare_checkout_get_info(const tare_checkout *checkout)
{
    return checkout ? &checkout->info : NULL;
}
