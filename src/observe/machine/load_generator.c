#include "observe/machine/load_generator.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/thread.h"
#include "observe/machine/kernels.h"

/* A piece of work is short beside a window, since it counts in the one where it ends. */
enum {
    PIECE_STEPS = 10000,
    PIECE_BYTES = 1 << 20,
    MOST_WINDOWS = 200
};

static const double shortest_window_s = 0.02;

typedef struct worker {
    _Alignas(128) atomic_ullong done; /* FLOP or bytes; above 0 once it is under way */
    atomic_bool stop;
    pthread_t thread;
    int cpu;
    float *memory;
    size_t bytes;
} worker;

typedef struct load_generator {
    worker *workers;
    size_t count;
} load_generator;

static size_t do_arithmetic(const tare_kernels *kernels)
{
    /* So small a rate changes nothing, and no number overflows. */
    volatile float kept = kernels->compound(PIECE_STEPS, 1e-9F);

    (void)kept;
    return 2 * kernels->lanes * kernels->chains * PIECE_STEPS;
}

static size_t read_piece(const tare_kernels *kernels, const float *piece)
{
    volatile float kept = kernels->sum(piece, PIECE_BYTES / sizeof *piece);

    (void)kept;
    return PIECE_BYTES;
}

static void *work(void *argument)
{
    const tare_kernels *kernels = tare_kernels_at(0);
    worker *self = argument;
    unsigned long long done = 0;

    if (self->cpu >= 0)
        tare_thread_pin(pthread_self(), self->cpu);
    /* Untouched pages are all one page of zeros. Touching them here puts them on this node. */
    if (self->memory)
        memset(self->memory, 0x3c, self->bytes);
    while (!atomic_load_explicit(&self->stop, memory_order_relaxed)) {
        done += self->memory
                    ? read_piece(kernels, self->memory + done % self->bytes / sizeof(float))
                    : do_arithmetic(kernels);
        atomic_store_explicit(&self->done, done, memory_order_relaxed);
    }
    return NULL;
}

/* `cpu` is -1 for any. */
static tare_status open_worker(worker *self, size_t bytes, int cpu)
{
    *self = (worker){.cpu = cpu, .bytes = (bytes + PIECE_BYTES - 1) / PIECE_BYTES * PIECE_BYTES};
    if (bytes > 0) {
        self->memory =
            mmap(NULL, self->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (self->memory == MAP_FAILED)
            return tare_fail(TARE_ERR_MEMORY, "cannot map %zu bytes to measure bandwidth", bytes);
        madvise(self->memory, self->bytes, MADV_HUGEPAGE);
    }
    tare_status status = tare_thread_start(&self->thread, "tare-load", work, self);
    if (status != TARE_OK && self->memory)
        munmap(self->memory, self->bytes);
    return status;
}

/* With a thread for each CPU they are pinned. Fewer are left to find the idlest. */
static tare_status assemble(load_generator *out, const cpu_set_t *allowed, const tare_task *task)
{
    bool pinned = task->threads == (size_t)CPU_COUNT(allowed);

    out->workers = aligned_alloc(_Alignof(worker), task->threads * sizeof(worker));
    if (!out->workers)
        return tare_fail_memory();
    for (int cpu = 0; cpu < CPU_SETSIZE && out->count < task->threads; cpu++) {
        if (!CPU_ISSET(cpu, allowed))
            continue;
        TARE_TRY(open_worker(&out->workers[out->count], task->bytes_each, pinned ? cpu : -1));
        out->count++;
    }
    return TARE_OK;
}

static void close_workers(load_generator *self)
{
    for (size_t i = 0; i < self->count; i++)
        atomic_store(&self->workers[i].stop, true);
    for (size_t i = 0; i < self->count; i++) {
        pthread_join(self->workers[i].thread, NULL);
        if (self->workers[i].memory)
            munmap(self->workers[i].memory, self->workers[i].bytes);
    }
    free(self->workers);
}

static double total_done(const load_generator *self)
{
    double total = 0;

    for (size_t i = 0; i < self->count; i++)
        total += (double)atomic_load(&self->workers[i].done);
    return total;
}

static double total_cpu_s(const load_generator *self)
{
    double total = 0;
    clockid_t clock;

    for (size_t i = 0; i < self->count; i++)
        total +=
            pthread_getcpuclockid(self->workers[i].thread, &clock) == 0 ? tare_seconds(clock) : NAN;
    return total;
}

/* The clock is read outside the counters, so being interrupted can only lower the rate. */
static double watch_window(const load_generator *self, double seconds)
{
    double began_s = tare_now_s(), before = total_done(self);

    tare_sleep(seconds);
    double done = total_done(self) - before;
    return done / (tare_now_s() - began_s);
}

static tare_status watch(tare_rates *out, const load_generator *self,
                         const tare_machine_probe *probe, const tare_task *task)
{
    double window_s = fmax(shortest_window_s, task->seconds / MOST_WINDOWS);

    for (size_t i = 0; i < self->count; i++) {
        while (atomic_load(&self->workers[i].done) == 0)
            tare_sleep(0.001);
    }
    double began_s = tare_now_s(), cpu_before_s = total_cpu_s(self), elapsed_s;
    do {
        double rate = watch_window(self, window_s);
        out->best = fmax(out->best, rate);
        TARE_TRY(tare_doubles_push(&out->windows, rate));
        TARE_TRY(tare_probe_continue(probe, task->name));
        elapsed_s = tare_now_s() - began_s;
    } while (elapsed_s < task->seconds || out->best == 0);
    out->cpu_share = (total_cpu_s(self) - cpu_before_s) / elapsed_s / (double)self->count;
    return TARE_OK;
}

tare_status tare_measure_rates(tare_rates *out, tare_machine_probe *probe, const tare_task *task)
{
    load_generator pool = {0};

    *out = (tare_rates){0};
    tare_status status = assemble(&pool, &probe->processor.allowed, task);
    if (status == TARE_OK)
        status = watch(out, &pool, probe, task);
    close_workers(&pool);
    probe->steps_done++;
    return status;
}
