/* The sampling agent, which runs inside the profiled program. Its signal handler only copies:
 * unwinders take locks, and crash or hang when they interrupt a throw or dlopen. */
#ifndef TARE_PLATFORM_AGENT_AGENT_H
#define TARE_PLATFORM_AGENT_AGENT_H

#include <signal.h>
#include <stddef.h>

#include "platform/agent/copying.h"

/* It is ignored by default, so one that outlives the handler, as across exec, does no harm. */
#define SAMPLE_SIGNAL SIGURG

/* sources.c */

tare_thread_sources start_sources(tare_sample_pool *pool, pid_t tid);
void stop_sources(tare_thread_sources sources);
tare_thread_clocks read_clocks(pid_t tid);

/* sample.c */

/* `context` is a signal's, or NULL for the clocks alone. */
void take_sample(tare_sample_pool *pool, pid_t tid, tare_sample_source source, const void *context);
/* For a new process or a new pool. */
void forget_modules(void);

/* python.c. Only the first is not for a signal handler. */

void find_python(tare_sample_pool *pool);
void note_module(const char *path);
void add_python(tare_slot *slot, tare_sample_pool *pool);

/* agent.c */

/* Calls `use` if there is an open pool, which stays until that returns. */
void with_pool(void (*use)(tare_sample_pool *pool, const void *context), const void *context);

#endif
