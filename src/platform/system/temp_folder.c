#include "platform/system/temp_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/number.h"

/* The cleaner waits for a line. If the socket closes without one, we were killed, so it gives our
 * other children a moment to exit. Builds leave read-only folders, such as Go's modules. */
static char duty[] = "trap '' HUP INT TERM; read -r _ || sleep 1; "
                     "rm -rf -- \"$0\" || { chmod -R u+rwX -- \"$0\"; rm -rf -- \"$0\"; }";

/* Returns 0 or an errno. */
static int start_cleaner(tare_temp_folder *scratch, int input)
{
    char shell[] = "/bin/sh", option[] = "-c";
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn(&scratch->cleaner, shell, &actions, &attributes,
                            (char *[]){shell, option, duty, scratch->path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

tare_status tare_temp_folder_open(tare_temp_folder *scratch)
{
    const char *given = getenv("TMPDIR"), *parent = given && *given ? given : "/tmp";
    char absolute[PATH_MAX];
    int ends[2];

    *scratch = (tare_temp_folder){0};
    if (realpath(parent, absolute))
        tare_format(scratch->path, sizeof scratch->path, "%s/tare-XXXXXX", absolute);
    if (!*scratch->path || !mkdtemp(scratch->path))
        return tare_fail(TARE_ERR_SYSTEM, "cannot make a folder in %s: %s", parent,
                         strerror(errno));

    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!error) {
        error = start_cleaner(scratch, ends[1]);
        close(ends[1]);
        scratch->line = ends[0];
        if (!error)
            return TARE_OK;
        close(ends[0]);
    }
    rmdir(scratch->path);
    scratch->cleaner = 0;
    return tare_fail(TARE_ERR_SYSTEM, "cannot start /bin/sh: %s", strerror(error));
}

void tare_temp_folder_close(tare_temp_folder *scratch)
{
    if (scratch->cleaner <= 0)
        return;
    send(scratch->line, "\n", 1, MSG_NOSIGNAL);
    close(scratch->line);
    while (waitpid(scratch->cleaner, NULL, 0) < 0 && errno == EINTR)
        continue;
    scratch->cleaner = 0;
}
