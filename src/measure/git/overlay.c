#include "measure/git/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/system/copy.h"

static tare_status remove_listed(tare_repository *repository, const char *folder,
                                 const char *pathspec)
{
    tare_buffer names = {0};
    TARE_TRY(TARE_GIT(&names, repository, folder, "ls-files", "-z", "--", pathspec));

    for (const char *name = names.text; *name; name += strlen(name) + 1)
        unlink(tare_join(folder, name).text);
    tare_buffer_clear(&names);
    return TARE_OK;
}

static tare_status copy_listed(const char *names, const char *source, const char *folder)
{
    for (const char *name = names; *name; name += strlen(name) + 1) {
        tare_path from = tare_join(source, name), to = tare_join(folder, name);
        struct stat facts;
        if (lstat(from.text, &facts) != 0 || S_ISDIR(facts.st_mode))
            continue;
        TARE_TRY(tare_make_parents(to.text, false));
        TARE_TRY(tare_copy_file(from.text, to.text));
    }
    return TARE_OK;
}

tare_status tare_overlay_files(tare_repository *repository, const char *folder,
                               const char *pathspec)
{
    const char *prefix = repository->prefix.text;
    tare_buffer names = {0};
    if (*pathspec == '/')
        return tare_fail(TARE_ERR_ARGUMENT, "%.200s: give the files to lay over by a relative path",
                         pathspec);
    TARE_TRY(TARE_GIT(&names, repository, repository->top.text, "-C", *prefix ? prefix : ".", "-c",
                      "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others",
                      "--exclude-standard", "--", pathspec));

    tare_status status =
        *names.text
            ? remove_listed(repository, folder, pathspec)
            : tare_fail(
                  TARE_ERR_ARGUMENT,
                  "%.200s: the working copy has no such files to lay over, or git ignores them",
                  pathspec);
    if (status == TARE_OK)
        status = copy_listed(names.text, tare_join(repository->top.text, prefix).text, folder);
    tare_buffer_clear(&names);
    return status;
}

/* A folder of data often has a tracked file, such as its .gitignore, and so is there already. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the checkout's folders */
static tare_status link_missing(const char *from, const char *to)
{
    struct stat facts;
    if (lstat(to, &facts) != 0)
        return symlink(from, to) == 0 ? TARE_OK
                                      : tare_fail(TARE_ERR_SYSTEM, "cannot link %s to %s: %s", to,
                                                  from, strerror(errno));

    DIR *folder = S_ISDIR(facts.st_mode) ? opendir(from) : NULL;
    tare_status status = TARE_OK;
    for (struct dirent *entry; folder && status == TARE_OK && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, ".git") != 0)
            status = link_missing(tare_join(from, name).text, tare_join(to, name).text);
    }
    if (folder)
        closedir(folder);
    return status;
}

/* Whether the path, which begins in the repository's top folder, stays below that. */
static bool stays_inside(const char *path)
{
    int depth = 0;

    for (size_t length; *path && depth >= 0; path += length + strspn(path + length, "/")) {
        length = strcspn(path, "/");
        if (length > 0 && strncmp(path, "..", length) == 0)
            depth -= length == 2;
        else
            depth += length > 0;
    }
    return depth > 0;
}

tare_status tare_link_files(const tare_repository *repository, const char *folder, const char *path)
{
    tare_path within = tare_join(*repository->prefix.text ? repository->prefix.text : ".", path);
    tare_path from = tare_join(repository->top.text, within.text), to = tare_join(folder, path);
    if (*path == '/' || !stays_inside(within.text))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "%.200s: only a relative path within the repository can be linked", path);
    if (access(from.text, F_OK) != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%.200s: cannot link it: %s", path, strerror(errno));

    for (size_t end = strlen(to.text); end > 1 && to.text[end - 1] == '/'; end--)
        to.text[end - 1] = '\0';
    TARE_TRY(tare_make_parents(to.text, false));
    return link_missing(from.text, to.text);
}
