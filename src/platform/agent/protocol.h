/* The memory that the sampling agent shares with tare. The agent is embedded in the library, so the
 * two always match and this needs no version.
 *
 * Samples go into a pool of slots and not a ring, so that a thread which is stopped or killed while
 * it writes holds up no other. */
#ifndef TARE_PLATFORM_AGENT_PROTOCOL_H
#define TARE_PLATFORM_AGENT_PROTOCOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* "PATH COOKIE". The cookie tells the pool from whatever has that path once tare has gone. */
#define TARE_POOL_VARIABLE "TARE_PROFILE_POOL"
#define TARE_AGENT_SYMBOL "tare_agent"

/* As DWARF numbers them. */
enum {
#ifdef __aarch64__
    TARE_REGISTERS = 33,
    TARE_FRAME_POINTER = 29,
    TARE_RETURN_REGISTER = 30,
    TARE_STACK_POINTER = 31,
#else
    TARE_REGISTERS = 17,
    TARE_FRAME_POINTER = 6,
    TARE_RETURN_REGISTER = 16,
    TARE_STACK_POINTER = 7,
#endif
    TARE_PROGRAM_COUNTER = TARE_REGISTERS - 1
};

enum {
    TARE_SLOTS = 512,
    TARE_RED_ZONE = 128, /* below the stack pointer, where the copy begins */
    TARE_STACK_BYTES = 64 << 10,
    TARE_ENTRY_BYTES = 96 << 10,
    TARE_SCRATCH_BYTES = 12 << 10,
    TARE_MOST_PYTHON_FRAMES = 256,
    TARE_STEP_MARKS = 4096
};

/* A slot that is being written has its writer's process id instead. */
enum {
    TARE_SLOT_FREE = 0,
    TARE_SLOT_READY = -1
};

typedef enum tare_sample_source {
    TARE_SOURCE_NONE, /* only the clocks, of a thread that ran before sampling began */
    TARE_SOURCE_TIMER,
    TARE_SOURCE_PERF
} tare_sample_source;

typedef enum tare_entry_kind {
    /* A path, with the load bias and the address of the dynamic section. A sample has all of its
     * process's modules or none. */
    TARE_ENTRY_MODULE,
    /* A name, with a key for the code object and the offset of the instruction. Innermost first. */
    TARE_ENTRY_PYTHON_FRAME,
    /* These two follow a frame whose key is new. The first has the function's first line. */
    TARE_ENTRY_PYTHON_FILE,
    TARE_ENTRY_PYTHON_LINES
} tare_entry_kind;

/* Its data follows, padded to 8 bytes. */
typedef struct tare_slot_entry {
    uint16_t kind, width; /* the bytes in a character */
    uint32_t length;      /* in bytes */
    uint64_t values[2];
} tare_slot_entry;

static inline size_t tare_entry_size(size_t length)
{
    return sizeof(tare_slot_entry) + (length + 7) / 8 * 8;
}

typedef struct tare_thread_clocks {
    int64_t cpu_ns;             /* exact */
    int64_t user_ns, system_ns; /* most kernels count these in ticks */
} tare_thread_clocks;

typedef struct tare_sample_header {
    uint64_t order;
    int64_t time_ns; /* on CLOCK_MONOTONIC */
    int32_t pid, tid, source;
    int32_t python_minor;    /* 0 unless its frames can be read */
    uint64_t python_address; /* of the type of code objects, within the interpreter's module */
    uint64_t python_thread;  /* its PyThreadState */
    int32_t may_train;       /* it is the main thread of a process that has loaded PyTorch */
    int32_t has_more_frames; /* of Python, than were copied */
    tare_thread_clocks clocks;
    uint64_t registers[TARE_REGISTERS];
    uint32_t stack_bytes, entry_bytes;
} tare_sample_header;

typedef struct tare_slot {
    tare_sample_header header;
    _Alignas(8) unsigned char scratch[TARE_SCRATCH_BYTES]; /* a thread's own stack may be small */
    _Alignas(8) unsigned char entries[TARE_ENTRY_BYTES];
    _Alignas(8) unsigned char stack[TARE_STACK_BYTES];
} tare_slot;

/* What kept some process from being sampled in full. */
enum {
    TARE_TROUBLE_SIGNAL = 1, /* it has its own use for the signal */
    TARE_TROUBLE_TIMER = 2,
    TARE_TROUBLE_READING = 4, /* process_vm_readv was refused */
    TARE_TROUBLE_PYTHON = 8   /* an unknown version */
};

typedef struct tare_step_facts {
    int threads, is_on_gpu;
} tare_step_facts;

/* The ends of one process's optimizer steps. */
typedef struct tare_step_marks {
    atomic_int pid;
    tare_step_facts facts;
    _Atomic uint64_t count;
    int64_t times_ns[TARE_STEP_MARKS]; /* a ring */
} tare_step_marks;

typedef struct tare_sample_pool {
    uint64_t cookie;
    _Atomic int64_t perf_period_ns; /* 0 for the timer alone */
    bool follows_training;
    atomic_bool is_open;
    _Atomic uint64_t salt; /* of the keys; a new one has each code object described again */
    _Atomic uint64_t taken, dropped, processes;
    atomic_uint troubles;
    char unknown_python[32];
    tare_step_marks steps;
    atomic_int states[TARE_SLOTS];
    tare_slot slots[TARE_SLOTS];
} tare_sample_pool;

/* What interrupts one thread. */
typedef struct tare_thread_sources {
    int timer;       /* or -1 */
    void *perf_page; /* or NULL */
} tare_thread_sources;

/* For a process that loads the agent itself, and whose threads it therefore does not see start. */
typedef struct tare_agent_ops {
    /* False if it has a pool already, or the signal is taken. */
    bool (*attach)(tare_sample_pool *pool);
    void (*detach)(void);
    tare_thread_sources (*start)(pid_t tid, bool is_new);
    void (*stop)(tare_thread_sources sources);
} tare_agent_ops;

#endif
