#include "measure/git/kept_build.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/number.h"
#include "platform/system/mirror.h"

/* It has a line with the commit, and then the repository and the build command. It is there only
 * while the folder is whole. */
#define STATE_FILE ".tare-state"
#define WORKING_COPY "working copy"

enum {
    MOST_FOLDERS = 100,
    LARGEST_STATE = 1 << 20
};

typedef enum folder_fit {
    FIT_NONE, /* it is kept for the other side */
    FIT_EMPTY,
    FIT_STALE, /* of another build, whose caches could mislead this one */
    FIT_OTHER_COMMIT,
    FIT_EXACT
} folder_fit;

static folder_fit fit_of(const char *folder, const char *wanted)
{
    tare_buffer state = {0};
    folder_fit fit = FIT_STALE;

    if (tare_file_read(&state, tare_join(folder, STATE_FILE).text, LARGEST_STATE) == TARE_OK &&
        strcmp(strchrnul(state.text, '\n'), strchrnul(wanted, '\n')) == 0)
        fit = strcmp(state.text, wanted) == 0                            ? FIT_EXACT
              : *state.text == *WORKING_COPY || *wanted == *WORKING_COPY ? FIT_NONE
                                                                         : FIT_OTHER_COMMIT;
    tare_buffer_clear(&state);
    return fit;
}

/* Names of one length keep the sides' paths, and so their stacks, alike. */
static tare_status choose(folder_fit *best, tare_kept_build *self, const char *parent,
                          const char *wanted)
{
    *best = FIT_NONE;
    for (int i = 0; i < MOST_FOLDERS && *best != FIT_EXACT; i++) {
        char name[sizeof "tare-build-00"];
        tare_format(name, sizeof name, "tare-build-%02d", i);
        tare_path path = tare_join(parent, name);
        bool is_new = access(path.text, F_OK) != 0;
        if (is_new && *best != FIT_NONE)
            break;

        TARE_TRY(tare_make_parents(tare_join(path.text, STATE_FILE).text, false));
        int lock = open(path.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        folder_fit fit = lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0 ? FIT_NONE
                         : is_new                                        ? FIT_EMPTY
                                  : fit_of(path.text, wanted);
        if (fit > *best) {
            tare_kept_build_close(self);
            *self = (tare_kept_build){path, lock};
            *best = fit;
        } else if (lock >= 0) {
            close(lock);
        }
    }
    return *best != FIT_NONE
               ? TARE_OK
               : tare_fail(TARE_ERR_SYSTEM, "%s: none of %d folders for builds can be locked",
                           parent, MOST_FOLDERS);
}

static tare_status update(tare_kept_build *self, const char *keep_in, const char *state,
                          const char *tree)
{
    char parent[PATH_MAX];
    folder_fit fit;
    TARE_TRY(tare_make_parents(tare_join(keep_in, STATE_FILE).text, false));
    if (!realpath(keep_in, parent))
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot keep builds there: %s", keep_in,
                         strerror(errno));
    TARE_TRY(choose(&fit, self, parent, state));

    const char *folder = self->path.text;
    tare_path target = tare_join(folder, basename(tree)),
              manifest = tare_join(folder, ".tare-manifest");
    unlink(tare_join(folder, STATE_FILE).text);
    if (fit == FIT_STALE) {
        unlink(manifest.text);
        TARE_TRY(tare_remove_folder(target.text));
    }
    TARE_TRY(tare_file_replace(tare_join(folder, ".gitignore").text, "*\n", strlen("*\n")));
    TARE_TRY(tare_mirror_folder(tree, target.text, manifest.text));
    return tare_file_replace(tare_join(folder, STATE_FILE).text, state, strlen(state));
}

tare_status tare_kept_build_open(tare_kept_build *self, const tare_repository *repository,
                                 const char *commit, const char *tree)
{
    const tare_checkout_options *options = &repository->options;
    tare_buffer state = {0};

    tare_buffer_printf(&state, "%s\n%s/%s\n%s\n", commit ? commit : WORKING_COPY,
                       repository->top.text, repository->prefix.text,
                       options->build ? options->build : "");
    tare_status status =
        state.failed ? tare_fail_memory() : update(self, options->keep_in, state.text, tree);
    tare_buffer_clear(&state);
    return status;
}

void tare_kept_build_close(tare_kept_build *self)
{
    if (*self->path.text)
        close(self->lock);
    *self->path.text = '\0';
}
