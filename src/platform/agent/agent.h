/* The sampling agent, which runs inside the profiled program. Its signal handler only copies:
 * unwinders take locks, and crash or hang when they interrupt a throw or dlopen. */
#ifndef TARE_PLATFORM_AGENT_AGENT_H
#define TARE_PLATFORM_AGENT_AGENT_H

#include <signal.h>
#include <stddef.h>
#include <sys/uio.h>

#include "platform/agent/protocol.h"

/* It is ignored by default, so one that outlives the handler, as across exec, does no harm. */
#define SAMPLE_SIGNAL SIGURG

/* sources.c */

tare_thread_sources start_sources(tare_sample_pool *pool, pid_t tid);
void stop_sources(tare_thread_sources sources);
tare_thread_clocks read_clocks(pid_t tid);

/* sample.c */

/* `context` is a signal's, or NULL for the clocks alone. */
void take_sample(tare_sample_pool *pool, pid_t tid, tare_sample_source source, const void *context);
/* For a new process or a new pool. */
void forget_modules(void);

/* Reads that cannot fault. The first returns how many bytes there were. The second leaves zeros
 * for those that there were not. */
size_t read_memory(void *out, uint64_t address, size_t size);
void read_pieces(const struct iovec *outs, const struct iovec *pieces, size_t count);

/* Room for `length` bytes of data, or NULL. It counts once its `length` is set and it is kept. */
tare_slot_entry *new_entry(tare_slot *slot, tare_entry_kind kind, size_t length);
void keep_entry(tare_slot *slot, const tare_slot_entry *entry);

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* python.c */

/* Not for a signal handler. */
void find_python(tare_sample_pool *pool);
void add_python_frames(tare_slot *slot, uint64_t salt);
/* Remembers which code objects the slot describes. */
void note_described(const tare_slot *slot);

#endif
