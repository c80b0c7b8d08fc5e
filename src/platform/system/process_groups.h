/* Stopping and continuing the process groups of one command. However this process ends, even by
 * SIGKILL, the kernel kills the groups that it had stopped. */
#ifndef TARE_PLATFORM_SYSTEM_PROCESS_GROUPS_H
#define TARE_PLATFORM_SYSTEM_PROCESS_GROUPS_H

#include "platform/system/descendants.h"

typedef struct tare_guarded_group {
    pid_t id;
    int pipe[2];
} tare_guarded_group;

/* The kernel then kills the group if this process ends. Call it before stopping one. */
tare_status tare_group_guard(tare_guarded_group *out, pid_t id);
/* Accepts a zeroed one. */
void tare_group_unguard(tare_guarded_group *group);

/* A zeroed one is empty. */
typedef struct tare_process_groups {
    tare_guarded_group *groups;
    size_t count, capacity;
} tare_process_groups;

/* Stops the groups that the descendants of `root` are in. */
tare_status tare_groups_stop(tare_process_groups *self, const tare_descendants *descendants,
                             pid_t root);
void tare_groups_continue(const tare_process_groups *self);
/* For running descendants: a process that changed its group just as that was stopped has missed the
 * signal to continue. */
void tare_groups_continue_strays(const tare_process_groups *self,
                                 const tare_descendants *descendants);
/* Continues them, and gives up the guard. */
void tare_groups_release(tare_process_groups *self);

#endif
