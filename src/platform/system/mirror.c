#include "platform/system/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "platform/system/copy.h"
#include "platform/system/subprocess.h"

enum {
    LARGEST_MANIFEST = 1 << 30
};

typedef struct mirror {
    const char *source, *target;
    tare_buffer names; /* each ends in a zero, and a folder follows what is in it */
    bool is_update;
} mirror;

/* Builds leave read-only folders, such as Go's modules. */
tare_status tare_remove_folder(const char *path)
{
    static const char script[] =
        "rm -rf -- \"$0\" || { chmod -R u+rwX -- \"$0\"; rm -rf -- \"$0\"; }";
    tare_status status =
        tare_subprocess_run(NULL, &(tare_subprocess){.name = "rm"},
                            (const char *const[]){"/bin/sh", "-c", script, path, NULL});

    return status == TARE_ERR_WORKLOAD ? TARE_ERR_SYSTEM : status;
}

static bool have_same_bytes(const char *one, const char *other)
{
    FILE *files[] = {fopen(one, "re"), fopen(other, "re")};
    char chunks[2][16384];
    bool are_same = files[0] && files[1];

    for (size_t length = sizeof *chunks; are_same && length == sizeof *chunks;) {
        length = fread(chunks[0], 1, sizeof *chunks, files[0]);
        are_same = fread(chunks[1], 1, sizeof *chunks, files[1]) == length &&
                   memcmp(chunks[0], chunks[1], length) == 0;
    }
    for (size_t i = 0; i < 2; i++) {
        if (files[i])
            fclose(files[i]);
    }
    return are_same;
}

static bool have_same_target(const char *one, const char *other)
{
    tare_path targets[2] = {{""}};

    return readlink(one, targets[0].text, PATH_MAX - 1) > 0 &&
           readlink(other, targets[1].text, PATH_MAX - 1) > 0 &&
           strcmp(targets[0].text, targets[1].text) == 0;
}

static tare_status mirror_file(const mirror *self, const char *from, const char *to,
                               const struct stat *facts)
{
    struct stat old;
    bool exists = lstat(to, &old) == 0;
    if (exists && (old.st_mode & (S_IFMT | S_IXUSR)) == (facts->st_mode & (S_IFMT | S_IXUSR)) &&
        old.st_size == facts->st_size &&
        (S_ISLNK(old.st_mode) ? have_same_target(from, to) : have_same_bytes(from, to)))
        return TARE_OK;

    if (exists && unlink(to) != 0)
        TARE_TRY(tare_remove_folder(to));
    TARE_TRY(tare_copy_file(from, to));
    if (self->is_update)
        utimensat(AT_FDCWD, to, NULL, AT_SYMLINK_NOFOLLOW);
    return TARE_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a path may be long */
static tare_status mirror_entry(mirror *self, const char *name)
{
    tare_path from = tare_join(self->source, name), to = tare_join(self->target, name);
    struct stat facts;
    DIR *folder = NULL;
    if (lstat(from.text, &facts) != 0 || (S_ISDIR(facts.st_mode) && !(folder = opendir(from.text))))
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot read: %s", from.text, strerror(errno));

    tare_status status = folder ? TARE_OK : mirror_file(self, from.text, to.text, &facts);
    if (folder) {
        unlink(to.text); /* if it was a file or a link */
        mkdir(to.text, ACCESSPERMS);
        for (struct dirent *entry; status == TARE_OK && (entry = readdir(folder));) {
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                status =
                    mirror_entry(self, *name ? tare_join(name, entry->d_name).text : entry->d_name);
        }
        closedir(folder);
    }
    tare_buffer_add_bytes(&self->names, name, strlen(name) + 1);
    return status;
}

/* A folder stays if a build has put something in it. */
static tare_status remove_gone(mirror *self, const char *manifest)
{
    tare_buffer names = {0};
    struct stat facts;
    tare_status status =
        self->is_update ? tare_file_read(&names, manifest, LARGEST_MANIFEST) : TARE_OK;

    for (const char *name = names.text; status == TARE_OK && name && *name;
         name += strlen(name) + 1) {
        if (lstat(tare_join(self->source, name).text, &facts) != 0)
            remove(tare_join(self->target, name).text);
    }
    tare_buffer_clear(&names);
    return status;
}

tare_status tare_mirror_folder(const char *source, const char *target, const char *manifest)
{
    mirror self = {source, target, .is_update = access(manifest, F_OK) == 0};
    TARE_TRY(remove_gone(&self, manifest));

    tare_status status = mirror_entry(&self, "");
    if (status == TARE_OK)
        status = self.names.failed
                     ? tare_fail_memory()
                     : tare_file_replace(manifest, self.names.text, self.names.length);
    tare_buffer_clear(&self.names);
    return status;
}
