#include "measure/git/repository.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/seconds.h"

const char *const tare_git_variables[] = {"GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                          "GIT_COMMON_DIR",
                                          "GIT_DIR",
                                          "GIT_GRAFT_FILE",
                                          "GIT_IMPLICIT_WORK_TREE",
                                          "GIT_INDEX_FILE",
                                          "GIT_OBJECT_DIRECTORY",
                                          "GIT_PREFIX",
                                          "GIT_SHALLOW_FILE",
                                          "GIT_WORK_TREE",
                                          NULL};

static bool keep_waiting(void *context)
{
    tare_repository *self = context;

    self->progress.elapsed_s = tare_now_s() - self->began_s;
    return !self->options.progress ||
           self->options.progress(self->options.progress_context, &self->progress);
}

tare_subprocess tare_repository_subprocess(tare_repository *self, const char *name,
                                           const char *directory)
{
    return (tare_subprocess){
        .name = name, .directory = directory, .keep_waiting = keep_waiting, .context = self};
}

tare_status tare_git(tare_buffer *output, tare_repository *self, const char *folder,
                     const char *const *words)
{
    tare_subprocess subprocess = tare_repository_subprocess(self, "git", folder);

    if (!self->needs_variables || (*self->top.text && strcmp(folder, self->top.text) != 0))
        subprocess.environment = tare_git_variables;
    tare_status status = tare_subprocess_run(output, &subprocess, words);
    return status == TARE_ERR_WORKLOAD ? TARE_ERR_SYSTEM : status;
}

tare_status tare_repository_open(tare_repository *self, const tare_checkout_options *options)
{
    tare_buffer lines = {0};

    *self = (tare_repository){.options = TARE_CHECKOUT_OPTIONS_INIT,
                              .progress = {.name = "",
                                           .remaining_s = NAN,
                                           .time_s = NAN,
                                           .ratio = NAN,
                                           .task = "checking out"},
                              .began_s = tare_now_s()};
    TARE_TRY(tare_options_copy(&self->options, sizeof self->options, options));

    const char *folder = self->options.repository ? self->options.repository : ".";
    const char *const locate[] = {"git", "rev-parse", "--show-toplevel", "--show-prefix", NULL};
    tare_status status = tare_git(&lines, self, folder, locate);
    self->needs_variables = status == TARE_ERR_SYSTEM && getenv("GIT_DIR");
    if (self->needs_variables)
        status = tare_git(&lines, self, folder, locate);
    if (status == TARE_ERR_SYSTEM)
        return tare_fail(status, "cannot find a git working copy at '%.200s': %s", folder,
                         tare_last_error());
    TARE_TRY(status);

    char *rest = lines.text;
    self->top = tare_join("", strsep(&rest, "\n"));
    tare_format(self->prefix.text, sizeof self->prefix.text, "%s", rest ? strsep(&rest, "\n") : "");
    tare_buffer_clear(&lines);
    return TARE_OK;
}

tare_status tare_git_commit(tare_commit_id *out, tare_repository *self, const char *folder,
                            const char *const *words)
{
    tare_buffer line = {0};
    tare_status status = tare_git(&line, self, folder, words);

    if (status == TARE_ERR_SYSTEM || (status == TARE_OK && *line.text == '^'))
        status = TARE_ERR_NOT_FOUND;
    if (status == TARE_OK)
        tare_format(out->text, sizeof out->text, "%.*s", (int)strcspn(line.text, "\n"), line.text);
    tare_buffer_clear(&line);
    return status;
}

tare_status tare_repository_look_up(tare_commit_id *out, tare_repository *self, const char *folder,
                                    const char *revision)
{
    char wanted[1024];

    tare_format(wanted, sizeof wanted, "%.1000s^{commit}", revision);
    return tare_git_commit(out, self, folder,
                           (const char *const[]){"git", "rev-parse", "--verify", "--quiet",
                                                 "--end-of-options", wanted, NULL});
}
