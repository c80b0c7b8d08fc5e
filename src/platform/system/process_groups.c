#include "platform/system/process_groups.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"

/* When one end of a pipe is closed, the kernel signals the owner of the other end. Holding both, we
 * have it send SIGKILL to the group as soon as our descriptors go, with no code of ours running. */
tare_status tare_group_guard(tare_guarded_group *out, pid_t id)
{
    if (pipe2(out->pipe, O_CLOEXEC) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make a pipe for a command's process group: %s",
                         strerror(errno));
    out->id = id;
    for (int end = 0; end < 2; end++) {
        fcntl(out->pipe[end], F_SETOWN, -id);
        fcntl(out->pipe[end], F_SETSIG, SIGKILL);
        fcntl(out->pipe[end], F_SETFL, O_ASYNC);
    }
    return TARE_OK;
}

void tare_group_unguard(tare_guarded_group *group)
{
    if (group->id == 0)
        return;
    group->id = 0;
    for (int end = 0; end < 2; end++)
        fcntl(group->pipe[end], F_SETFL, 0);
    for (int end = 0; end < 2; end++)
        close(group->pipe[end]);
}

static size_t position_of(const tare_process_groups *self, pid_t id)
{
    size_t at = 0;

    while (at < self->count && self->groups[at].id != id)
        at++;
    return at;
}

/* Moves that group to `position`, or adds it there. Does nothing if it is before that already. */
static tare_status take_in(tare_process_groups *self, size_t *position, pid_t id)
{
    size_t at = position_of(self, id);

    if (at < *position)
        return TARE_OK;
    if (at == self->count) {
        TARE_TRY(tare_reserve(&self->groups, &self->capacity, at + 1, sizeof *self->groups));
        TARE_TRY(tare_group_guard(&self->groups[at], id));
        self->count++;
    }

    tare_guarded_group group = self->groups[at];
    self->groups[at] = self->groups[*position];
    self->groups[(*position)++] = group;
    return TARE_OK;
}

/* Parents stop first and continue last, so that a shell never sees its job stopped. */
tare_status tare_groups_stop(tare_process_groups *self, const tare_descendants *descendants,
                             pid_t root)
{
    size_t living = 0;

    for (size_t i = 0; i < descendants->count; i++) {
        pid_t id = descendants->processes[i].group;
        if (id > 1 && id != root && id != getpgrp())
            TARE_TRY(take_in(self, &living, id));
    }
    while (self->count > living)
        tare_group_unguard(&self->groups[--self->count]);
    for (size_t i = 0; i < self->count; i++) {
        if (kill(-self->groups[i].id, SIGSTOP) != 0 && errno == EPERM)
            return tare_fail(
                TARE_ERR_UNAVAILABLE,
                "a command's processes belong to another user, so they cannot take turns");
    }
    return TARE_OK;
}

void tare_groups_continue(const tare_process_groups *self)
{
    for (size_t i = self->count; i-- > 0;)
        kill(-self->groups[i].id, SIGCONT);
}

void tare_groups_continue_strays(const tare_process_groups *self,
                                 const tare_descendants *descendants)
{
    for (size_t i = 0; self->count > 0 && i < descendants->count; i++) {
        const tare_descendant *each = &descendants->processes[i];
        if (each->is_stopped && position_of(self, each->group) == self->count)
            kill(each->pid, SIGCONT);
    }
}

void tare_groups_release(tare_process_groups *self)
{
    tare_groups_continue(self);
    while (self->count > 0)
        tare_group_unguard(&self->groups[--self->count]);
    free(self->groups);
    *self = (tare_process_groups){0};
}
