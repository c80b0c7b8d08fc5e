#include "core/base/fork_guard.h"

#include "core/base/error.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"

static const double patience_s = 2;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static size_t open_sections, waiting_forks;
static _Thread_local size_t own_sections;
static bool was_interrupted;

static void before_fork(void)
{
    double deadline_s = tare_now_s() + patience_s;

    pthread_mutex_lock(&lock);
    waiting_forks++;
    while (open_sections > own_sections && tare_condition_wait(&changed, &lock, deadline_s))
        continue;
    waiting_forks--;
}

static void in_parent(void)
{
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    was_interrupted |= open_sections > 0;
    open_sections = own_sections = waiting_forks = 0;
    tare_condition_init(&changed);
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    tare_condition_init(&changed);
    pthread_atfork(before_fork, in_parent, in_child);
}

tare_status tare_fork_guard_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    if (was_interrupted)
        return tare_fail(TARE_ERR_UNAVAILABLE,
                         "this process was forked while a store or a driver was in use, so it "
                         "cannot use either. Start workers by spawning");
    pthread_mutex_lock(&lock);
    while (waiting_forks > 0 && own_sections == 0)
        tare_condition_wait(&changed, &lock, INFINITY);
    open_sections++;
    own_sections++;
    pthread_mutex_unlock(&lock);
    return TARE_OK;
}

void tare_fork_guard_leave(void)
{
    pthread_mutex_lock(&lock);
    open_sections -= open_sections > 0;
    own_sections -= own_sections > 0;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}
