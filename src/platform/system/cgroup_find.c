/* Where a process's control groups are mounted. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "platform/system/cgroup.h"
#include "platform/system/proc_file.h"

static bool lists(const char *list, size_t length, const char *word)
{
    for (const char *end = list + length; list < end;) {
        size_t span = strcspn(list, ",:\n");
        if (span == strlen(word) && strncmp(list, word, span) == 0)
            return true;
        list += span + 1;
    }
    return false;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* Lines read "ID:CONTROLLERS:PATH". Version 2 names no controllers, and has only those that no
 * line of version 1 claims. */
static bool find_membership(tare_cgroup *group, const char *memberships, const char *controller)
{
    for (const char *line = memberships; *line; line = next_line(line)) {
        const char *names = line + strcspn(line, ":\n");
        size_t length = *names == ':' ? strcspn(++names, ":\n") : 0;
        if (names[length] != ':' || (length > 0 && !lists(names, length, controller)))
            continue;

        const char *path = names + length + 1;
        tare_format(group->path, sizeof group->path, "%.*s", (int)strcspn(path, "\n"), path);
        group->v2 = length == 0;
        if (!group->v2)
            break;
    }
    return *group->path;
}

/* The mount table writes blanks and backslashes in octal. */
static void unescape(char *path)
{
    const char *from = path;

    for (; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *path++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            *path++ = *from;
        }
    }
    *path = '\0';
}

/* Places `member` under a line of the mount table, if that mounts it. A container often mounts
 * only its own part of the hierarchy. */
static bool place(tare_cgroup *out, const tare_cgroup *member, const char *mount,
                  const char *controller, const char *root)
{
    char line[4096], part[1024], folder[1024], type[16], options[256];

    tare_format(line, sizeof line, "%.*s", (int)strcspn(mount, "\n"), mount);
    const char *tail = strstr(line, " - cgroup");
    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", part, folder) != 2 ||
        sscanf(tail, " - %15s %*s %255s", type, options) != 2)
        return false;
    if (member->v2 ? strcmp(type, "cgroup2") != 0 : !lists(options, strlen(options), controller))
        return false;

    unescape(part);
    unescape(folder);
    size_t length = strcmp(part, "/") == 0 ? 0 : strlen(part);
    const char *below = member->path + length;
    if (strncmp(member->path, part, length) != 0 || (*below && *below != '/'))
        return false;

    out->v2 = member->v2;
    out->mount_length = strlen(root) + strlen(folder);
    return tare_format(out->path, sizeof out->path, "%s%s%s", root, folder,
                       strcmp(below, "/") == 0 ? "" : below) < (int)sizeof out->path;
}

static void find(tare_cgroup *out, const char *controller, const char *memberships,
                 const char *mounts, const char *root)
{
    tare_cgroup member = {0};

    if (find_membership(&member, memberships, controller)) {
        for (const char *line = mounts; *line; line = next_line(line)) {
            if (place(out, &member, line, controller, root))
                return;
        }
    }
    *out = (tare_cgroup){0};
}

void tare_cgroups_find(tare_cgroups *out, const char *root, int pid)
{
    char memberships[8192], path[PATH_MAX];
    tare_buffer mounts = {0};

    *out = (tare_cgroups){.root = root};
    tare_proc_read(memberships, sizeof memberships, "%s/proc/%d/cgroup", root, pid);
    tare_format(path, sizeof path, "%s/proc/self/mountinfo", root);
    if (tare_file_read(&mounts, path, 64 << 20) == TARE_OK) {
        find(&out->memory, "memory", memberships, mounts.text, root);
        find(&out->cpu, "cpu", memberships, mounts.text, root);
    }
    tare_buffer_clear(&mounts);
}
