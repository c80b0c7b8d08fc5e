/* What the descendants of a process are doing at this moment. */
#ifndef TARE_PLATFORM_SYSTEM_DESCENDANTS_H
#define TARE_PLATFORM_SYSTEM_DESCENDANTS_H

#include <sys/types.h>
#include <tare/base.h>

typedef struct tare_descendant {
    pid_t pid, group; /* `group` is 0 if it has ended */
    bool is_stopped;
} tare_descendant;

/* A zeroed one is empty. Free `processes` when done. */
typedef struct tare_descendants {
    tare_descendant *processes; /* each after its parent */
    size_t count, capacity;
    size_t threads, runnable_threads; /* the second are on a CPU, or waiting for one */
} tare_descendants;

/* The processes keep running meanwhile, so one that starts or ends just then may be missed. */
tare_status tare_descendants_read(tare_descendants *self, pid_t root);

#endif
