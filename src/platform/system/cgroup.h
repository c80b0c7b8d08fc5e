/* The control groups of a process, in version 1, version 2 or a mixture of both. */
#ifndef TARE_PLATFORM_SYSTEM_CGROUP_H
#define TARE_PLATFORM_SYSTEM_CGROUP_H

#include "core/base/error.h"

/* One controller's folder. */
typedef struct tare_cgroup {
    char path[1024];     /* empty if the controller is not mounted */
    size_t mount_length; /* the part of `path` above which no ancestor is visible */
    bool v2;
} tare_cgroup;

typedef struct tare_cgroups {
    const char *root;
    tare_cgroup memory, cpu;
} tare_cgroups;

/* `root` is put before every path: "" outside tests. It is borrowed. */
void tare_cgroups_find(tare_cgroups *out, const char *root, int pid);

/* NaN is unknown. Of a group and its ancestors, the one with the tightest limit is described. */
typedef struct tare_memory_room {
    double limit_bytes; /* the group's, or else the machine's memory */
    double free_bytes;  /* under that limit, with the cache that is dropped first */
    double oom_kills;   /* in the process's own group, ever */
} tare_memory_room;

typedef struct tare_cpu_quota {
    double cores; /* NaN without a quota */
    double periods, throttled_periods, throttled_s;
} tare_cpu_quota;

tare_memory_room tare_cgroups_memory(const tare_cgroups *groups);
tare_cpu_quota tare_cgroups_cpu(const tare_cgroups *groups);

/* Both steps, for this process. */
tare_memory_room tare_own_memory_room(void);

#endif
