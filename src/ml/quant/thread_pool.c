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
    tare_thread_pool *pool;
    pthread_t thread;
} pool_thread;

struct tare_thread_pool {
    _Alignas(128) atomic_size_t jobs; /* ever begun */
    atomic_size_t open_job;           /* the number of the one that helpers may join, or 0 */
    atomic_bool ending;
    tare_thread_pool_work *work;
    const void *job;
    size_t count;
    pid_t owner;
    tare_borrowed_threads *borrowed;
    _Alignas(128) atomic_size_t joined, sleepers;
    size_t items, own_items;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    pool_thread members[]; /* the caller first */
};

/* Returns how many. */
static size_t take_items(tare_thread_pool *pool, size_t own)
{
    size_t taken = 0;

    for (size_t i = 0; i < pool->count; i++) {
        pool_thread *owner = &pool->members[(own + i) % pool->count];
        for (size_t item; (item = atomic_fetch_add(&owner->next, 1)) < owner->end; taken++)
            pool->work(pool->job, item);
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

static size_t await_job_after(tare_thread_pool *pool, size_t last)
{
    for (double began_s = tare_now_s(); pool->jobs == last;) {
        if (spin(began_s) < awake_s)
            continue;
        pthread_mutex_lock(&pool->lock);
        pool->sleepers++;
        while (pool->jobs == last)
            pthread_cond_wait(&pool->wake, &pool->lock);
        pool->sleepers--;
        pthread_mutex_unlock(&pool->lock);
    }
    return pool->jobs;
}

/* Nobody waits for a helper that comes late, as one without a CPU does. */
static void *help(void *context)
{
    pool_thread *self = context;
    tare_thread_pool *pool = self->pool;

    for (size_t number = 0; !pool->ending;) {
        number = await_job_after(pool, number);
        pool->joined++;
        if (pool->open_job == number)
            take_items(pool, (size_t)(self - pool->members));
        pool->joined--;
    }
    return NULL;
}

static void announce(tare_thread_pool *pool)
{
    pool->jobs++;
    if (pool->sleepers == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

/* On each borrowed thread, in the order that they arrive. */
static void join_in(void *context)
{
    tare_thread_pool *pool = context;

    take_items(pool, pool->joined++ % pool->count);
}

void tare_thread_pool_run(tare_thread_pool *pool, tare_thread_pool_work *work, const void *job,
                          size_t items)
{
    if (pool->count == 1 || pool->owner != getpid()) {
        for (size_t item = 0; item < items; item++)
            work(job, item);
        return;
    }
    for (size_t i = 0; i < pool->count; i++) {
        pool->members[i].next = items * i / pool->count;
        pool->members[i].end = items * (i + 1) / pool->count;
    }
    pool->work = work;
    pool->job = job;
    if (pool->borrowed) {
        pool->joined = 0;
        pool->borrowed(join_in, pool, (unsigned)pool->count, 0);
        return;
    }
    pool->open_job = pool->jobs + 1;
    announce(pool);
    pool->own_items += take_items(pool, 0);
    pool->items += items;
    pool->open_job = 0;
    for (double began_s = tare_now_s(); pool->joined > 0;)
        spin(began_s);
}

double tare_thread_pool_size(const tare_thread_pool *pool)
{
    return pool->items > 0 ? (double)pool->items / (double)pool->own_items : 1;
}

tare_status tare_thread_pool_open(tare_thread_pool **out, size_t threads,
                                  tare_borrowed_threads *borrowed)
{
    tare_thread_pool *pool = *out =
        aligned_alloc(_Alignof(tare_thread_pool), sizeof *pool + threads * sizeof(pool_thread));
    if (!pool)
        return tare_fail_memory();

    *pool = (tare_thread_pool){.count = borrowed ? threads : 1,
                               .borrowed = borrowed,
                               .owner = getpid(),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .wake = PTHREAD_COND_INITIALIZER};
    for (; pool->count < threads; pool->count++) {
        pool_thread *helper = &pool->members[pool->count];
        helper->pool = pool;
        TARE_TRY(tare_thread_start(&helper->thread, "tare-multiply", help, helper));
    }
    return TARE_OK;
}

void tare_thread_pool_close(tare_thread_pool *pool)
{
    if (pool && !pool->borrowed && pool->owner == getpid()) {
        pool->ending = true;
        announce(pool);
        for (size_t i = 1; i < pool->count; i++)
            pthread_join(pool->members[i].thread, NULL);
    }
    free(pool);
}
