#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tare/json.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/random.h"

static tare_status fail_on(const char *path, const char *action)
{
    return tare_fail(TARE_ERR_SYSTEM, "%s: cannot %s: %s", path, action, strerror(errno));
}

static tare_status read_rest(tare_buffer *content, int file, const char *path, size_t limit)
{
    struct stat facts;
    bool too_large = fstat(file, &facts) == 0 && (size_t)facts.st_size > limit;
    char chunk[16384];

    tare_buffer_add(content, "");
    while (!too_large && !content->failed) {
        ssize_t length = read(file, chunk, sizeof chunk);
        if (length == 0)
            return TARE_OK;
        if (length < 0 && errno != EINTR)
            return fail_on(path, "read");
        if (length > 0)
            tare_buffer_add_bytes(content, chunk, (size_t)length);
        too_large = content->length > limit;
    }
    if (content->failed)
        return tare_fail_memory();
    return tare_fail(TARE_ERR_FORMAT, "%s: larger than the limit of %zu MiB", path, limit >> 20);
}

tare_status tare_file_read(tare_buffer *content, const char *path, size_t limit)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_on(path, "open");

    tare_status status = read_rest(content, file, path, limit);
    close(file);
    return status;
}

bool tare_write_all(int descriptor, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static tare_status write_in_place(const char *path, int flag, const char *content, size_t length)
{
    int file = open(path, O_WRONLY | O_CLOEXEC | flag);
    if (file < 0)
        return fail_on(path, "write");

    tare_status status = tare_write_all(file, content, length) ? TARE_OK : fail_on(path, "write");
    close(file);
    return status;
}

/* Whoever opened it would go on writing to the file that was replaced. */
static bool names_a_descriptor(const char *path)
{
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(path, "/proc/", strlen("/proc/")) == 0;
}

/* A file that is mounted by itself, or lies in a read-only folder, can only be rewritten. */
static tare_status rewrite_or_fail(const char *path, bool exists, const char *content,
                                   size_t length)
{
    return exists && (errno == EACCES || errno == EROFS || errno == EBUSY)
               ? write_in_place(path, O_TRUNC, content, length)
               : fail_on(path, "write");
}

tare_status tare_file_replace(const char *path, const char *content, size_t length)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_a_descriptor(path)))
        return write_in_place(path, O_APPEND, content, length);

    /* Renaming over a symbolic link would cut it, so replace what it points to. */
    char resolved[PATH_MAX], temporary[PATH_MAX + 32];
    const char *target = realpath(path, resolved) ? resolved : path;
    tare_format(temporary, sizeof temporary, "%s.%" PRIx64 ".tmp", target,
                tare_random_seed() >> 32);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return rewrite_or_fail(path, exists, content, length);

    tare_status status = TARE_OK;
    if ((exists && fchmod(file, old.st_mode & 0777) != 0) ||
        !tare_write_all(file, content, length) || fsync(file) != 0 ||
        rename(temporary, target) != 0) {
        status = rewrite_or_fail(path, exists, content, length);
        unlink(temporary);
    }
    close(file);
    return status;
}

tare_status tare_text_save(const char *text, const char *path)
{
    TARE_REQUIRE(text);
    TARE_REQUIRE(path);
    return tare_file_replace(path, text, strlen(text));
}

tare_path tare_join(const char *folder, const char *name)
{
    bool is_absolute = *name == '/';
    tare_path path;

    if (tare_format(path.text, sizeof path.text, "%s%s%s", is_absolute ? "" : folder,
                    is_absolute || !*name ? "" : "/", name) >= (int)sizeof path.text)
        *path.text = '\0';
    return path;
}

tare_status tare_make_parents(const char *path, bool sync)
{
    char folder[PATH_MAX];

    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        tare_format(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) == 0)
            continue;
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return tare_fail(TARE_ERR_SYSTEM, "%s: cannot create: %s", folder, strerror(errno));

        int parent = sync ? open(tare_join(folder, "..").text, O_RDONLY | O_CLOEXEC) : -1;
        if (parent >= 0) {
            fsync(parent);
            close(parent);
        }
    }
    return TARE_OK;
}
