/* The launcher's executable travels inside the library, so a static program, a wheel and a build
 * tree all have it without a search. */
#include "platform/system/launcher_start.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"

/* Written by cmake/embed.cmake. */
extern const unsigned char tare_launcher_image[];
extern const size_t tare_launcher_image_size;

/* Returns 0 or an errno. */
static int spawn(pid_t *out, const char *path, int channel)
{
    static char name[] = "tare-launcher";
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    /* Commands must not inherit the signals that the host ignores. Its own group keeps Ctrl-C
     * from reaching the launcher, and it starts with all signals blocked until it is ready. */
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn(out, path, &actions, &attributes, (char *[]){name, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int start_from_memory(pid_t *out, int channel)
{
    int image = memfd_create("tare-launcher", MFD_CLOEXEC);
    if (image < 0)
        return errno;

    char path[32];
    tare_format(path, sizeof path, "/proc/self/fd/%d", image);
    int error = tare_write_all(image, tare_launcher_image, tare_launcher_image_size)
                    ? spawn(out, path, channel)
                    : errno;
    close(image);
    return error;
}

/* For systems that forbid running memory files (vm.memfd_noexec). */
static int start_from_temporary_file(pid_t *out, int channel)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    tare_format(path, sizeof path, "%s/tare-launcher-XXXXXX", folder && *folder ? folder : "/tmp");
    int image = mkostemp(path, O_CLOEXEC);
    if (image < 0)
        return errno;

    bool written = tare_write_all(image, tare_launcher_image, tare_launcher_image_size) &&
                   fchmod(image, S_IRWXU) == 0;
    int error = written ? 0 : errno;
    close(image);
    if (written)
        error = spawn(out, path, channel);
    unlink(path);
    return error;
}

tare_status tare_launcher_start(pid_t *out, int channel)
{
    int error = start_from_memory(out, channel);

    if (error)
        error = start_from_temporary_file(out, channel);
    if (error)
        return tare_fail(TARE_ERR_SYSTEM,
                         "cannot start tare's launcher from memory or from TMPDIR: %s",
                         strerror(error));
    return TARE_OK;
}
