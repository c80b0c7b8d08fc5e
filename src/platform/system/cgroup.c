/* Limits and usage. The files are described in the kernel's admin-guide/cgroup-v2.rst and
 * admin-guide/cgroup-v1/. */
#include "platform/system/cgroup.h"

#include <string.h>
#include <unistd.h>

#include "platform/system/proc_file.h"

/* NaN also for "max". */
static double read_number(const tare_cgroup *group, const char *file)
{
    char text[64];
    const char *cursor = text;

    tare_proc_read(text, sizeof text, "%s/%s", group->path, file);
    return tare_proc_take(&cursor);
}

static double read_field(const tare_cgroup *group, const char *file, const char *key)
{
    char text[4096];

    tare_proc_read(text, sizeof text, "%s/%s", group->path, file);
    return tare_proc_field(text, key);
}

static double memory_limit(const tare_cgroup *group)
{
    return read_number(group, group->v2 ? "memory.max" : "memory.limit_in_bytes");
}

static double cpu_limit(const tare_cgroup *group)
{
    char text[64];
    const char *cursor = text;

    tare_proc_read(text, sizeof text, "%s/%s", group->path,
                   group->v2 ? "cpu.max" : "cpu.cfs_quota_us");
    double quota = tare_proc_take(&cursor);
    if (!(quota > 0))
        return NAN;
    return quota / (group->v2 ? tare_proc_take(&cursor) : read_number(group, "cpu.cfs_period_us"));
}

/* Past the top, the path is empty. */
static void climb(tare_cgroup *level)
{
    char *slash = strrchr(level->path + level->mount_length, '/');

    *(slash ? slash : level->path) = '\0';
}

/* Moves `group` to the ancestor with the lowest CPU limit, and returns that; or infinity. */
static double climb_to_tightest(tare_cgroup *group)
{
    double tightest = INFINITY;

    for (tare_cgroup level = *group; *level.path;) {
        double limit = cpu_limit(&level);
        if (limit <= tightest) {
            tightest = limit;
            *group = level;
        }
        climb(&level);
    }
    return tightest;
}

static tare_memory_room machine_room(const char *root)
{
    char text[256];

    tare_proc_read(text, sizeof text, "%s/proc/meminfo", root);
    double total = tare_proc_field(text, "MemTotal:");
    return (tare_memory_room){total, tare_proc_field(text, "MemAvailable:"), NAN};
}

static double room_under(const tare_cgroup *group, double limit)
{
    double used = read_number(group, group->v2 ? "memory.current" : "memory.usage_in_bytes");
    double cache =
        read_field(group, "memory.stat", group->v2 ? "inactive_file" : "total_inactive_file");
    double left = limit - (cache < used ? used - cache : used);

    return left < 0 ? 0 : left;
}

/* A limit is no reservation: the machine or any ancestor may have less left. */
tare_memory_room tare_cgroups_memory(const tare_cgroups *groups)
{
    const double no_limit = 0x1p62; /* version 1 says "none" with a number above this */
    tare_memory_room room = machine_room(groups->root);
    tare_cgroup group = groups->memory;
    if (!*group.path)
        return room;

    room.oom_kills =
        read_field(&group, group.v2 ? "memory.events" : "memory.oom_control", "oom_kill");
    for (; *group.path; climb(&group)) {
        double limit = memory_limit(&group);
        /* Above memory.high the group is throttled. */
        double usable = fmin(limit, group.v2 ? read_number(&group, "memory.high") : NAN);
        if (limit < no_limit)
            room.limit_bytes = fmin(room.limit_bytes, limit);
        if (usable < no_limit)
            room.free_bytes = fmin(room.free_bytes, room_under(&group, usable));
    }
    return room;
}

tare_cpu_quota tare_cgroups_cpu(const tare_cgroups *groups)
{
    char text[1024];
    tare_cgroup group = groups->cpu;
    double cores = climb_to_tightest(&group);
    if (isinf(cores))
        return (tare_cpu_quota){NAN, NAN, NAN, NAN};

    tare_proc_read(text, sizeof text, "%s/cpu.stat", group.path);
    return (tare_cpu_quota){cores, tare_proc_field(text, "nr_periods"),
                            tare_proc_field(text, "nr_throttled"),
                            group.v2 ? 1e-6 * tare_proc_field(text, "throttled_usec")
                                     : 1e-9 * tare_proc_field(text, "throttled_time")};
}

tare_memory_room tare_own_memory_room(void)
{
    tare_cgroups groups;

    tare_cgroups_find(&groups, "", getpid());
    return tare_cgroups_memory(&groups);
}
