/* The double's insides: streams on a timeline, under one lock. */
#ifndef TESTS_FAKE_STREAMS_H
#define TESTS_FAKE_STREAMS_H

#include <stdatomic.h>

#include "fake_cuda.h"
#include "platform/device/cuda_driver.h"

#pragma GCC visibility push(hidden)

struct CUevent_st {
    int device;
    bool green, recorded, captured;
    struct command *pending; /* its latest record, while that is behind a hold */
    int64_t at_ns;           /* which may be yet to come */
};

typedef struct command {
    struct command *next;
    int64_t duration_ns;
    tare_cu_event event;
    atomic_uint *flag; /* the stream stays here until this reaches `value` */
    unsigned value;
} command;

struct CUstream_st {
    tare_cu_stream next;
    int device;
    bool green, capturing;
    atomic_uint resumes;
    command *first, *last; /* those that have no time yet */
    int64_t idle_at_ns;
};

struct CUctx_st {
    int device;
    bool green;
};

/* Every entry point takes the lock, and most end with `return unlock(result)`. */
void lock(void);
tare_cu_result unlock(tare_cu_result result);

/* Of this thread's context; negative if it has none. */
int current_device(void);

/* The rest need the lock. */
tare_cu_stream find_stream(void *handle);
void enqueue(tare_cu_stream stream, command what);
void forget_record(tare_cu_event event);
bool is_reached(tare_cu_event event);
bool is_idle(int device);
/* Lets go of the lock for a moment. */
void doze(void);
/* Ruins any graph capture, and says whether there was one. */
bool ruin_capture(void);

#pragma GCC visibility pop

#endif
