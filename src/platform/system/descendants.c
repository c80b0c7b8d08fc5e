#include "platform/system/descendants.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"
#include "platform/system/process.h"

static tare_status add_children(tare_descendants *self, pid_t pid, long thread)
{
    char path[64], word[16];
    tare_format(path, sizeof path, "/proc/%d/task/%ld/children", pid, thread);
    FILE *list = fopen(path, "re");
    if (!list)
        return TARE_ERR_UNAVAILABLE;

    tare_status status = TARE_OK;
    while (status == TARE_OK && fscanf(list, "%15s", word) == 1) {
        status = tare_reserve(&self->processes, &self->capacity, self->count + 1,
                              sizeof *self->processes);
        if (status == TARE_OK)
            self->processes[self->count++] = (tare_descendant){(pid_t)strtol(word, NULL, 10), 0};
    }
    fclose(list);
    return status;
}

/* `threads` gets how many the process has, or 0 if it is gone. */
static tare_status read_thread(double *threads, tare_descendants *self, size_t index, long thread)
{
    pid_t pid = self->processes[index].pid;
    tare_process_stat stat;
    bool exists = tare_thread_stat_read(&stat, pid, thread);

    *threads = stat.threads;
    if (!exists || stat.state == 'Z')
        return TARE_OK;
    self->threads++;
    self->runnable_threads += stat.state == 'R';
    self->processes[index].is_stopped |= stat.state == 'T';
    self->processes[index].group = stat.group;

    tare_status status = add_children(self, pid, thread);
    return status == TARE_ERR_UNAVAILABLE ? TARE_OK : status;
}

static tare_status read_process(tare_descendants *self, size_t index)
{
    pid_t pid = self->processes[index].pid;
    double threads;
    char path[32];
    TARE_TRY(read_thread(&threads, self, index, pid));

    tare_format(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = threads > 1 ? opendir(path) : NULL;
    if (!tasks)
        return TARE_OK;

    tare_status status = TARE_OK;
    for (struct dirent *task; status == TARE_OK && (task = readdir(tasks));) {
        long thread = strtol(task->d_name, NULL, 10);
        if (thread > 0 && thread != pid)
            status = read_thread(&threads, self, index, thread);
    }
    closedir(tasks);
    return status;
}

tare_status tare_descendants_read(tare_descendants *self, pid_t root)
{
    self->count = self->threads = self->runnable_threads = 0;

    tare_status status = add_children(self, root, root);
    if (status == TARE_ERR_UNAVAILABLE)
        return tare_fail(status,
                         "cannot follow a command's processes: /proc/%d/task/%d/children: %s", root,
                         root, strerror(errno));
    for (size_t i = 0; status == TARE_OK && i < self->count; i++)
        status = read_process(self, i);
    return status;
}
