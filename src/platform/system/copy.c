#include "platform/system/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"

/* Returns 0 or an errno. */
static int copy_content(int source, const char *to)
{
    struct stat facts;
    if (fstat(source, &facts) != 0)
        return errno;
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, facts.st_mode & ACCESSPERMS);
    if (target < 0)
        return errno;

    ssize_t length;
    while ((length = sendfile(target, source, NULL, INT_MAX)) > 0 || (length < 0 && errno == EINTR))
        continue;
    int error =
        length == 0 && futimens(target, (struct timespec[]){facts.st_atim, facts.st_mtim}) == 0
            ? 0
            : errno;
    close(target);
    return error;
}

tare_status tare_copy_file(const char *from, const char *to)
{
    char link[PATH_MAX] = "";
    int error;

    if (readlink(from, link, sizeof link - 1) > 0) {
        error = symlink(link, to) == 0 ? 0 : errno;
    } else {
        int source = open(from, O_RDONLY | O_CLOEXEC);
        error = source < 0 ? errno : copy_content(source, to);
        if (source >= 0)
            close(source);
    }
    if (error == 0 || error == EEXIST)
        return TARE_OK;
    return tare_fail(TARE_ERR_SYSTEM, "cannot copy %s to %s: %s", from, to, strerror(error));
}
