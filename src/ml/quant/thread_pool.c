#include "ml/quant/thread_pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"

static const double spin_s = 50e-6; /* after which a waiter lets others have its CPU */
static const double awake_s = 2e-3; /* after which a helper sleeps */

typedef struct pool_thread {
    _Alignas(128) atomic_size_t next; /* of its stretch */
    size_t end;
    tare_team *team;
    pthread_t thread;
} pool_thread;

struct tare_team {
    _Alignas(128) atomic_size_t jobs; /* ever begun */
    atomic_size_t open_job;           /* the number of the one that helpers may join, or 0 */
    atomic_bool ending;
    tare_team_work *work;
    const void *job;
    size_t count;
    pid_t owner;
    _Alignas(128) atomic_size_t joined, sleepers;
    size_t items, own_items;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    pool_thread members[]; /* the caller first */
};

/* Returns how many. */
static size_t take_items(tare_team *team, size_t own)
{
    size_t taken = 0;

    for (size_t i = 0; i < team->count; i++) {
        pool_thread *owner = &team->members[(own + i) % team->count];
        for (size_t item; (item = atomic_fetch_add(&owner->next, 1)) < owner->end; taken++)
            team->work(team->job, item);
    }
    return taken;
}

/* One turn of a busy wait. Returns how long that has lasted. */
static double spin(double began_s)
{
    double waited_s = tare_now_s() - began_s;

    if (waited_s > spin_s)
        sched_yield();
    return waited_s;
}

static size_t await_job_after(tare_team *team, size_t last)
{
    for (double began_s = tare_now_s(); team->jobs == last;) {
        if (spin(began_s) < awake_s)
            continue;
        pthread_mutex_lock(&team->lock);
        team->sleepers++;
        while (team->jobs == last)
            pthread_cond_wait(&team->wake, &team->lock);
        team->sleepers--;
        pthread_mutex_unlock(&team->lock);
    }
    return team->jobs;
}

/* Nobody waits for a helper that comes late, as one without a CPU does. */
static void *help(void *context)
{
    pool_thread *self = context;
    tare_team *team = self->team;

    for (size_t number = 0; !team->ending;) {
        number = await_job_after(team, number);
        team->joined++;
        if (team->open_job == number)
            take_items(team, (size_t)(self - team->members));
        team->joined--;
    }
    return NULL;
}

static void announce(tare_team *team)
{
    team->jobs++;
    if (team->sleepers == 0)
        return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->wake);
    pthread_mutex_unlock(&team->lock);
}

void tare_team_run(tare_team *team, tare_team_work *work, const void *job, size_t items)
{
    if (team->count == 1 || team->owner != getpid()) {
        for (size_t item = 0; item < items; item++)
            work(job, item);
        return;
    }
    for (size_t i = 0; i < team->count; i++) {
        team->members[i].next = items * i / team->count;
        team->members[i].end = items * (i + 1) / team->count;
    }
    team->work = work;
    team->job = job;
    team->open_job = team->jobs + 1;
    announce(team);
    team->own_items += take_items(team, 0);
    team->items += items;
    team->open_job = 0;
    for (double began_s = tare_now_s(); team->joined > 0;)
        spin(began_s);
}

double tare_team_strength(const tare_team *team)
{
    return team->items > 0 ? (double)team->items / (double)team->own_items : 1;
}

tare_status tare_team_open(tare_team **out, size_t threads)
{
    tare_team *team = *out =
        aligned_alloc(_Alignof(tare_team), sizeof *team + threads * sizeof(pool_thread));
    if (!team)
        return tare_fail_memory();

    *team = (tare_team){.count = 1,
                        .owner = getpid(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .wake = PTHREAD_COND_INITIALIZER};
    for (; team->count < threads; team->count++) {
        pool_thread *helper = &team->members[team->count];
        helper->team = team;
        TARE_TRY(tare_thread_start(&helper->thread, "tare-multiply", help, helper));
    }
    return TARE_OK;
}

void tare_team_close(tare_team *team)
{
    if (team && team->owner == getpid()) {
        team->ending = true;
        announce(team);
        for (size_t i = 1; i < team->count; i++)
            pthread_join(team->members[i].thread, NULL);
    }
    free(team);
}
