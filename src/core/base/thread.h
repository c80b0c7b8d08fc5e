/* The library's own threads. */
#ifndef TARE_CORE_BASE_THREAD_H
#define TARE_CORE_BASE_THREAD_H

#include <pthread.h>
#include <tare/base.h>

/* The thread blocks every signal, since those are for the host program. `name` has at most 15
 * bytes. */
tare_status tare_thread_start(pthread_t *out, const char *name, void *(*run)(void *),
                              void *context);
/* Confines a thread to one CPU, if the system lets it. */
void tare_thread_pin(pthread_t thread, int cpu);

/* A condition whose deadlines are on CLOCK_MONOTONIC. */
void tare_condition_init(pthread_cond_t *condition);
/* Returns false, without waiting, once the deadline has passed. It may be infinite. */
bool tare_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s);

#endif
