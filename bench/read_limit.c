/* Reads memory in several streams at once, and does nothing with it. */
#include <pthread.h>
#include <stddef.h>

void read_streams(const volatile char *memory, size_t bytes, int streams);
void read_on_two_threads(const char *memory, size_t bytes);

/* One byte brings its whole line, so this is at least as fast as any vector loop. */
void read_streams(const volatile char *memory, size_t bytes, int streams)
{
    size_t length = bytes / (size_t)streams;

    for (size_t at = 0; at < length; at += 64) {
        for (size_t start = 0; start < bytes; start += length) {
            __builtin_prefetch((const char *)memory + start + at + 2048);
            (void)memory[start + at];
        }
    }
}

typedef struct half {
    const char *memory;
    size_t bytes;
} half;

static void *read_half(void *context)
{
    const half *own = context;

    read_streams(own->memory, own->bytes, 4);
    return NULL;
}

void read_on_two_threads(const char *memory, size_t bytes)
{
    half first = {memory, bytes / 2}, second = {memory + bytes / 2, bytes / 2};
    pthread_t helper;

    if (pthread_create(&helper, NULL, read_half, &second) != 0)
        __builtin_trap();
    read_half(&first);
    pthread_join(helper, NULL);
}
