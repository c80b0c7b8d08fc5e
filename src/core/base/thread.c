#include "core/base/thread.h"

#include <signal.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/seconds.h"

static const double longest_wait_s = 1e6;

tare_status tare_thread_start(pthread_t *out, const char *name, void *(*run)(void *), void *context)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(out, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return tare_fail(TARE_ERR_SYSTEM, "cannot start the thread %s: %s", name, strerror(error));
    pthread_setname_np(*out, name);
    return TARE_OK;
}

void tare_thread_pin(pthread_t thread, int cpu)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_setaffinity_np(thread, sizeof only, &only);
}

void tare_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

bool tare_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s)
{
    double now_s = tare_now_s();
    if (!(now_s < deadline_s))
        return false;

    struct timespec until = tare_timespec_of(fmin(deadline_s, now_s + longest_wait_s));
    pthread_cond_timedwait(condition, lock, &until);
    return true;
}
