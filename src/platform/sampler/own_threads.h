/* Sampling the calling process, into which the agent is loaded late. A zeroed one is closed. */
#ifndef TARE_PLATFORM_SAMPLER_OWN_THREADS_H
#define TARE_PLATFORM_SAMPLER_OWN_THREADS_H

#include "core/base/error.h"
#include "platform/agent/protocol.h"

typedef struct tare_own_threads {
    const tare_agent_ops *agent;
    struct tare_own_thread *threads;
    size_t count, capacity;
} tare_own_threads;

/* Starts sampling the threads that there are. */
tare_status tare_own_threads_open(tare_own_threads *self, const char *agent_path,
                                  tare_sample_pool *pool);
/* Takes on the new ones but the caller, and lets go of those that have ended. */
void tare_own_threads_update(tare_own_threads *self, bool stops_perf);
void tare_own_threads_close(tare_own_threads *self);

#endif
