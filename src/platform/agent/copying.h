/* Copying a thread's state into a slot: by the agent in a signal handler, or by tare from outside.
 * The system calls are raw, so that no sanitizer or other preloaded library intercepts them. */
#ifndef TARE_PLATFORM_AGENT_COPYING_H
#define TARE_PLATFORM_AGENT_COPYING_H

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "platform/agent/protocol.h"

static inline uint64_t tare_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* Reads that cannot fault. They go by a thread's id, which still works once the first thread has
 * exited. The first returns how many bytes there were. The second leaves zeros for those that there
 * were not. */
static inline size_t tare_copy_memory(void *out, pid_t tid, uint64_t address, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec piece = {(void *)address, size};
    long length = syscall(SYS_process_vm_readv, tid, &(struct iovec){out, size}, 1, &piece, 1, 0UL);

    return length > 0 ? (size_t)length : 0;
}

static inline void tare_copy_pieces(const struct iovec *outs, pid_t tid, const struct iovec *pieces,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        long result =
            syscall(SYS_process_vm_readv, tid, outs + i, count - i, pieces + i, count - i, 0UL);
        size_t length = result > 0 ? (size_t)result : 0;
        for (; i < count && length >= outs[i].iov_len; i++)
            length -= outs[i].iov_len;
        if (i < count)
            memset((char *)outs[i].iov_base + length, 0, outs[i].iov_len - length);
    }
}

/* Room for `length` bytes of data, or NULL. It counts once its `length` is set and it is kept. */
static inline tare_slot_entry *tare_new_entry(tare_slot *slot, tare_entry_kind kind, size_t length)
{
    tare_slot_entry *entry = (tare_slot_entry *)(slot->entries + slot->header.entry_bytes);
    if (slot->header.entry_bytes + tare_entry_size(length) > TARE_ENTRY_BYTES)
        return NULL;

    *entry = (tare_slot_entry){(uint16_t)kind, 1, (uint32_t)length};
    return entry;
}

static inline void tare_keep_entry(tare_slot *slot, const tare_slot_entry *entry)
{
    slot->header.entry_bytes += (uint32_t)tare_entry_size(entry->length);
}

/* python_frames.c, which is in the library too. */

/* The keys of the code objects that the reader has been told of. */
typedef struct tare_described_codes {
    _Atomic uint64_t keys[8192];
} tare_described_codes;

bool tare_can_copy_python(long minor_version);
/* Of the thread that the header's `tid` and its `python_` fields describe. */
void tare_copy_python_frames(tare_slot *slot, const tare_described_codes *described, uint64_t salt);
void tare_note_described(tare_described_codes *described, const tare_slot *slot);

#endif
