#include "platform/sampler/sampler.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/random.h"
#include "core/base/seconds.h"
#include "core/base/thread.h"
#include "platform/sampler/own_threads.h"
#include "platform/sampler/wall_sampler.h"
#include "platform/system/memory_file.h"
#include "platform/system/variables.h"

enum {
    MOST_UNWEIGHED = 1 << 15
};

static const double longest_pause_s = 0.02, shortest_pause_s = 0.001;
/* Shorter programs may end between two ticks. */
static const double least_cpu_to_judge_s = 0.05;

/* Written by cmake/embed.cmake. */
extern const unsigned char tare_agent_image[];
extern const size_t tare_agent_image_size;

struct tare_stack_sampler {
    pid_t owner;
    int pool_file;
    tare_sample_pool *pool;
    tare_own_threads own;
    pthread_t thread;
    bool is_running;
    double collecting_s;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t wake;
    tare_call_tree tree;
    tare_sample_reader reader;
    tare_sampled_time weighed;
    tare_wall_sampler *wall; /* or NULL */
    bool ends_perf;          /* at the first training step */
};

/* It stays open, since a process that outlives the sampler may still start others with it. */
static tare_status find_agent(tare_path *out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int file = -1;
    tare_status status = TARE_OK;

    pthread_mutex_lock(&lock);
    if (file < 0 && (status = tare_memory_file_open(&file)) == TARE_OK &&
        !tare_write_all(file, tare_agent_image, tare_agent_image_size)) {
        status =
            tare_fail(TARE_ERR_SYSTEM, "cannot unpack tare's sampling agent: %s", strerror(errno));
        close(file);
        file = -1;
    }
    *out = tare_memory_file_path(file);
    pthread_mutex_unlock(&lock);
    return status;
}

static tare_status open_pool(tare_stack_sampler *self, double perf_hz)
{
    tare_path agent;
    TARE_TRY(find_agent(&agent));
    TARE_TRY(tare_memory_file_open(&self->pool_file));

    void *pool =
        ftruncate(self->pool_file, sizeof *self->pool) == 0
            ? mmap(NULL, sizeof *self->pool, PROT_READ | PROT_WRITE, MAP_SHARED, self->pool_file, 0)
            : MAP_FAILED;
    if (pool == MAP_FAILED)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make room for samples: %s", strerror(errno));
    self->pool = pool;
    self->pool->salt = self->pool->cookie = tare_random_seed();
    self->pool->perf_period_ns = perf_hz > 0 ? (int64_t)(1e9 / perf_hz) : 0;
    self->pool->is_open = true;
    return TARE_OK;
}

tare_status tare_stack_sampler_open(tare_stack_sampler **out, double perf_hz)
{
    tare_stack_sampler *self = *out = malloc(sizeof *self);
    if (!self)
        return tare_fail_memory();

    *self = (tare_stack_sampler){getpid(), -1, .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .reader.tree = &self->tree};
    tare_condition_init(&self->wake);
    tare_status status = open_pool(self, perf_hz);
    if (status != TARE_OK) {
        tare_stack_sampler_close(self);
        *out = NULL;
    }
    return status;
}

/* The child of a fork has neither the thread nor the timers, and must leave the pool open. */
void tare_stack_sampler_close(tare_stack_sampler *self)
{
    if (!self || self->owner != getpid())
        return;
    if (self->pool) {
        tare_stack_sampler_stop(self);
        munmap(self->pool, sizeof *self->pool);
    }
    if (self->pool_file >= 0)
        close(self->pool_file);
    if (self->wall)
        tare_wall_sampler_clear(self->wall);
    free(self->wall);
    pthread_cond_destroy(&self->wake);
    tare_sample_reader_clear(&self->reader);
    tare_call_tree_clear(&self->tree);
    free(self->weighed.self_s.values);
    free(self);
}

tare_status tare_stack_sampler_follow_training(tare_stack_sampler *self, bool is_perf_preferred)
{
    self->wall = calloc(1, sizeof *self->wall);
    self->pool->follows_training = true;
    self->ends_perf = is_perf_preferred;
    return self->wall ? TARE_OK : tare_fail_memory();
}

const tare_timeline *tare_stack_sampler_timeline(const tare_stack_sampler *self)
{
    return &self->wall->timeline;
}

void tare_stack_sampler_add_variables(const tare_stack_sampler *self, tare_buffer *variables)
{
    tare_path agent;

    /* Under another profiler of ours, the agent is there already. */
    if (!getenv(TARE_POOL_VARIABLE) && find_agent(&agent) == TARE_OK)
        tare_variables_preload(variables, agent.text);
    tare_variables_add(variables, TARE_POOL_VARIABLE "=%s %" PRIx64,
                       tare_memory_file_path(self->pool_file).text, self->pool->cookie);
}

typedef struct ready_slot {
    uint64_t order;
    size_t index;
} ready_slot;

static int by_order(const void *a, const void *b)
{
    const ready_slot *left = a, *right = b;

    return (left->order > right->order) - (left->order < right->order);
}

/* A thread's samples share its time equally, so those of the higher rate are weighed first. */
static void follow_steps(tare_stack_sampler *self)
{
    tare_wall_sampler_read_steps(self->wall, &self->tree, &self->pool->steps);
    if (!self->ends_perf || self->reader.ignores_perf || self->wall->timeline.steps == 0)
        return;
    tare_weigh_samples(&self->weighed, &self->reader, 0, INFINITY);
    self->reader.ignores_perf = true;
    self->pool->perf_period_ns = 0;
}

/* With the lock. Returns how many there were. A sample that comes meanwhile waits for the next
 * call, or else it could pass an earlier one of its thread. */
static size_t collect(tare_stack_sampler *self)
{
    tare_sample_pool *pool = self->pool;
    ready_slot ready[TARE_SLOTS];
    uint64_t taken = pool->taken;
    size_t count = 0;

    for (size_t i = 0; i < TARE_SLOTS; i++) {
        int state = pool->states[i];
        if (state == TARE_SLOT_READY && pool->slots[i].header.order < taken)
            ready[count++] = (ready_slot){pool->slots[i].header.order, i};
        if (state > 0 && kill(state, 0) != 0 && errno == ESRCH)
            atomic_compare_exchange_strong(&pool->states[i], &state, TARE_SLOT_FREE);
    }
    qsort(ready, count, sizeof *ready, by_order);
    for (size_t i = 0; i < count; i++) {
        const tare_slot *slot = &pool->slots[ready[i].index];
        size_t before = self->reader.count;
        tare_read_sample(&self->reader, pool, slot);
        if (self->wall && self->reader.count > before)
            tare_wall_sampler_note(self->wall, &self->reader, &slot->header);
        pool->states[ready[i].index] = TARE_SLOT_FREE;
    }
    if (self->wall)
        follow_steps(self);
    if (self->reader.count >= MOST_UNWEIGHED)
        tare_weigh_samples(&self->weighed, &self->reader, 0, INFINITY);
    return count;
}

static void *keep_collecting(void *context)
{
    tare_stack_sampler *self = context;

    pthread_mutex_lock(&self->lock);
    for (double pause_s = longest_pause_s, due_s = 0; self->is_running;) {
        /* First, so that how long collecting takes does not decide where the program is found. */
        double poll_s = self->wall
                            ? tare_wall_sampler_poll(self->wall, &self->reader, self->pool->salt)
                            : INFINITY;
        if (tare_now_s() >= due_s - shortest_pause_s / 2) {
            tare_own_threads_update(&self->own, self->reader.ignores_perf);
            pause_s *= collect(self) > TARE_SLOTS / 4 ? 0.5 : 1.1;
            pause_s = fmax(shortest_pause_s, fmin(pause_s, longest_pause_s));
            due_s = tare_now_s() + pause_s;
        }
        tare_condition_wait(&self->wake, &self->lock,
                            poll_s < due_s + pause_s / 2 ? poll_s : due_s);
    }
    pthread_mutex_unlock(&self->lock);
    self->collecting_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID);
    return NULL;
}

tare_status tare_stack_sampler_start(tare_stack_sampler *self, bool this_process)
{
    tare_path agent;

    if (this_process) {
        TARE_TRY(find_agent(&agent));
        TARE_TRY(tare_own_threads_open(&self->own, agent.text, self->pool));
        self->pool->processes++;
    }
    self->is_running = true;
    tare_status status = tare_thread_start(&self->thread, "tare-sampler", keep_collecting, self);
    if (status != TARE_OK)
        self->is_running = false;
    return status;
}

double tare_stack_sampler_stop(tare_stack_sampler *self)
{
    self->pool->is_open = false;
    if (self->is_running) {
        pthread_mutex_lock(&self->lock);
        self->is_running = false;
        pthread_cond_signal(&self->wake);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
    }
    tare_own_threads_close(&self->own);
    return self->collecting_s;
}

void tare_stack_sampler_take(tare_sampled_time *out, tare_stack_sampler *self, double from_s,
                             double to_s)
{
    tare_sampled_time *earlier = &self->weighed;

    pthread_mutex_lock(&self->lock);
    collect(self);
    tare_weigh_samples(out, &self->reader, from_s, to_s);
    for (size_t i = 0; from_s <= to_s && i < earlier->self_s.count; i++)
        tare_tree_weigh(&self->tree, &out->self_s, i, earlier->self_s.values[i]);
    if (from_s <= to_s) {
        out->samples += earlier->samples;
        out->complete_stacks += earlier->complete_stacks;
        out->perf_samples += earlier->perf_samples;
        out->stretches += earlier->stretches;
    }
    out->perf_has_ended = self->reader.ignores_perf;
    free(earlier->self_s.values);
    *earlier = (tare_sampled_time){0};
    pthread_mutex_unlock(&self->lock);
}

tare_call_tree *tare_stack_sampler_lock(tare_stack_sampler *self)
{
    pthread_mutex_lock(&self->lock);
    return &self->tree;
}

void tare_stack_sampler_unlock(tare_stack_sampler *self)
{
    pthread_mutex_unlock(&self->lock);
}

size_t tare_stack_sampler_processes(const tare_stack_sampler *self)
{
    return self->pool->processes;
}

static const char *likely_cause(unsigned troubles)
{
    return troubles & TARE_TROUBLE_TIMER ? "the system refused a CPU timer"
           : troubles & TARE_TROUBLE_SIGNAL
               ? "a library has its own handler for SIGURG"
               : "that happens to a program that is static, setuid or written in Go, and to one "
                 "started with a cleared environment";
}

tare_status tare_stack_sampler_check(tare_list *warnings, const tare_stack_sampler *self,
                                     double cpu_s, double missed_s)
{
    const tare_sample_pool *pool = self->pool;
    unsigned troubles = pool->troubles;
    if (pool->processes == 0 || (missed_s > least_cpu_to_judge_s && missed_s > 0.9 * cpu_s))
        return tare_fail(TARE_ERR_UNAVAILABLE, "it could not be sampled: %s",
                         likely_cause(troubles));

    if (missed_s > least_cpu_to_judge_s && missed_s > 0.1 * cpu_s)
        TARE_TRY(tare_list_printf(warnings, "%.0f%% of the CPU time was not sampled: %s.",
                                  100 * missed_s / cpu_s, likely_cause(troubles)));
    if (troubles & TARE_TROUBLE_READING)
        return tare_fail(TARE_ERR_UNAVAILABLE, "it could not be sampled: the system refuses "
                                               "process_vm_readv, which copies stacks safely");
    if (troubles & TARE_TROUBLE_PYTHON)
        TARE_TRY(tare_list_printf(warnings,
                                  "tare cannot read the frames of Python %.31s, so its stacks are "
                                  "native. It reads 3.10 to 3.14, with the GIL.",
                                  pool->unknown_python));
    if (pool->dropped > pool->taken / 10)
        TARE_TRY(tare_list_printf(
            warnings,
            "%.0f%% of the samples came faster than tare could read them. Try a lower rate.",
            100 * (double)pool->dropped / (double)(pool->dropped + pool->taken)));
    return TARE_OK;
}
