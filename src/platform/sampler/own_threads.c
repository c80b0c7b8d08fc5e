#include "platform/sampler/own_threads.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/array.h"

typedef struct tare_own_thread {
    pid_t tid;
    bool is_listed;
    tare_thread_sources sources;
} tare_own_thread;

/* With `left_out` 0, the threads have run before. */
static void list_threads(tare_own_threads *self, pid_t left_out)
{
    DIR *folder = opendir("/proc/self/task");
    size_t kept = 0;
    if (!folder)
        return;

    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        size_t at = 0;
        while (at < self->count && self->threads[at].tid != tid)
            at++;
        if (tid == 0 || tid == left_out ||
            tare_reserve(&self->threads, &self->capacity, at + 1, sizeof *self->threads) != TARE_OK)
            continue;
        if (at == self->count)
            self->threads[self->count++] =
                (tare_own_thread){tid, true, self->agent->start(tid, left_out != 0)};
        self->threads[at].is_listed = true;
    }
    closedir(folder);
    for (size_t i = 0; i < self->count; i++) {
        if (self->threads[i].is_listed)
            self->threads[kept++] =
                (tare_own_thread){self->threads[i].tid, false, self->threads[i].sources};
        else
            self->agent->stop(self->threads[i].sources);
    }
    self->count = kept;
}

tare_status tare_own_threads_open(tare_own_threads *self, const char *agent_path,
                                  tare_sample_pool *pool)
{
    static const tare_agent_ops *_Atomic agent; /* never unloaded, since its handler stays */
    if (getenv(TARE_POOL_VARIABLE))
        return tare_fail(TARE_ERR_UNAVAILABLE, "this process is being profiled already");

    if (!agent) {
        void *library = dlopen(agent_path, RTLD_NOW);
        if (!library)
            return tare_fail(TARE_ERR_UNAVAILABLE, "cannot load tare's sampling agent: %s",
                             dlerror());
        agent = dlsym(library, TARE_AGENT_SYMBOL);
    }
    if (!agent || !agent->attach(pool))
        return tare_fail(TARE_ERR_UNAVAILABLE, "this process is being profiled already, or has a "
                                               "handler for SIGURG, which sampling needs");
    self->agent = agent;
    list_threads(self, 0);
    return TARE_OK;
}

void tare_own_threads_update(tare_own_threads *self, bool stops_perf)
{
    for (size_t i = 0; stops_perf && i < self->count; i++) {
        self->agent->stop((tare_thread_sources){-1, self->threads[i].sources.perf_page});
        self->threads[i].sources.perf_page = NULL;
    }
    if (self->agent)
        list_threads(self, (pid_t)syscall(SYS_gettid));
}

void tare_own_threads_close(tare_own_threads *self)
{
    for (size_t i = 0; i < self->count; i++)
        self->agent->stop(self->threads[i].sources);
    if (self->agent)
        self->agent->detach();
    free(self->threads);
    *self = (tare_own_threads){0};
}
