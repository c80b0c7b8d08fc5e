#include "fake_streams.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

fake_cuda_state fake_cuda = {.l2_bytes = 6 << 20, .memset_ns = 20000, .event_limit = LONG_MAX};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct CUstream_st default_streams[FAKE_CUDA_DEVICES] = {{.next = &default_streams[1]},
                                                                {.device = 1}};
static tare_cu_stream streams = default_streams;
static bool capture_ruined;

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Gives a time to each command up to the first hold that is still closed. */
static void schedule(tare_cu_stream stream)
{
    int64_t now = now_ns();

    for (command *next; (next = stream->first); free(next)) {
        if (next->flag && (int32_t)(atomic_load(next->flag) - next->value) < 0)
            return;
        stream->idle_at_ns =
            (stream->idle_at_ns > now ? stream->idle_at_ns : now) + next->duration_ns;
        if (next->event) {
            next->event->at_ns = stream->idle_at_ns;
            next->event->pending = NULL;
        }
        stream->first = next->next;
    }
}

/* The host opens a hold by writing to memory, so each call begins by looking. */
void lock(void)
{
    pthread_mutex_lock(&mutex);
    for (tare_cu_stream stream = streams; stream; stream = stream->next) {
        if (stream->first)
            schedule(stream);
    }
}

tare_cu_result unlock(tare_cu_result result)
{
    pthread_mutex_unlock(&mutex);
    return result;
}

void doze(void)
{
    unlock(0);
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    lock();
}

tare_cu_stream find_stream(void *handle)
{
    if ((uintptr_t)handle > TARE_CU_STREAM_PER_THREAD)
        return handle;
    return &default_streams[current_device() < 0 ? 0 : current_device()];
}

void enqueue(tare_cu_stream stream, command what)
{
    if (stream->capturing)
        return;

    command *added = malloc(sizeof *added);
    if (!added)
        abort();
    *added = what;
    if (what.event)
        what.event->pending = added;
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    schedule(stream);
}

void forget_record(tare_cu_event event)
{
    if (event->pending)
        event->pending->event = NULL;
    event->pending = NULL;
}

bool is_reached(tare_cu_event event)
{
    return !event->pending && event->at_ns <= now_ns();
}

bool is_idle(int device)
{
    for (tare_cu_stream stream = streams; stream; stream = stream->next) {
        if (stream->device == device && (stream->first || stream->idle_at_ns > now_ns()))
            return false;
    }
    return true;
}

bool ruin_capture(void)
{
    for (tare_cu_stream stream = streams; stream; stream = stream->next)
        capture_ruined |= stream->capturing;
    return capture_ruined;
}

void *fake_cuda_stream(int device)
{
    tare_cu_stream stream = calloc(1, sizeof *stream);

    if (!stream)
        abort();
    lock();
    stream->device = device;
    stream->next = streams;
    streams = stream;
    unlock(0);
    return stream;
}

void *fake_cuda_green_stream(int device)
{
    tare_cu_stream stream = fake_cuda_stream(device);

    stream->green = true;
    return stream;
}

void fake_cuda_queue(void *stream, int64_t duration_ns)
{
    lock();
    enqueue(find_stream(stream), (command){.duration_ns = duration_ns});
    unlock(0);
}

void fake_cuda_queue_cached(void *stream, int64_t warm_ns, int64_t cold_ns)
{
    static long memsets_seen;
    bool evicted =
        fake_cuda.memsets != memsets_seen && fake_cuda.memset_bytes >= (size_t)fake_cuda.l2_bytes;

    memsets_seen = fake_cuda.memsets;
    fake_cuda_queue(stream, evicted ? cold_ns : warm_ns);
}

void fake_cuda_pause(void *stream)
{
    lock();
    tare_cu_stream found = find_stream(stream);
    enqueue(found, (command){.flag = &found->resumes, .value = found->resumes + 1});
    unlock(0);
}

void fake_cuda_resume(void *stream)
{
    lock();
    find_stream(stream)->resumes++;
    schedule(find_stream(stream));
    unlock(0);
}

bool fake_cuda_capture(void *stream, bool capturing)
{
    lock();
    bool intact = !capture_ruined;
    find_stream(stream)->capturing = capturing;
    capture_ruined = false;
    unlock(0);
    return intact;
}
