/* Filling a slot, from a signal handler. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "platform/agent/agent.h"

enum {
    MOST_MODULES = 4096,
    USUAL_PATH = 256
};

/* The loader appends to its list of modules, so the list has changed if its last entry has. */
static _Atomic uint64_t last_module, last_module_hash;

void forget_modules(void)
{
    last_module = 0;
}

/* Gives its entry in the loader's list, its path, and a hash of both; or 0. */
static uint64_t read_module(struct link_map *out, char *path, pid_t tid, uint64_t address)
{
    if (tare_copy_memory(out, tid, address, sizeof *out) != sizeof *out)
        return 0;

    size_t length = tare_copy_memory(path, tid, (uintptr_t)out->l_name, USUAL_PATH);
    if (!memchr(path, 0, length))
        length = tare_copy_memory(path, tid, (uintptr_t)out->l_name, PATH_MAX - 1);
    path[length] = '\0';

    uint64_t hash = tare_mix(tare_mix(out->l_addr, (uintptr_t)out->l_ld), (uintptr_t)out->l_next);
    while (*path)
        hash = tare_mix(hash, (uint64_t)*path++);
    return hash | 1;
}

static void add_module(tare_slot *slot, const struct link_map *module, const char *path,
                       bool is_program)
{
    tare_slot_entry *entry = tare_new_entry(slot, TARE_ENTRY_MODULE, 2 * (size_t)PATH_MAX);
    if (!entry)
        return;

    char *text = (char *)(entry + 1);
    long length = 0;
    if (is_program) {
        length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", text, PATH_MAX);
    } else if (*path != '/' && strchr(path, '/')) {
        length = syscall(SYS_getcwd, text, PATH_MAX);
        if (length > 0)
            text[length - 1] = '/';
    }
    length = length > 0 ? length : 0;
    entry->length = (uint32_t)(stpcpy(text + length, is_program ? "" : path) - text);
    entry->values[0] = module->l_addr;
    entry->values[1] = (uintptr_t)module->l_ld;
    tare_keep_entry(slot, entry);
}

/* Walks the list without the loader's lock, which this thread may be holding. */
static void add_modules(tare_slot *slot)
{
    char *path = (char *)slot->scratch;
    struct link_map module;
    uint64_t address = last_module, hash;
    if (address && read_module(&module, path, slot->header.tid, address) == last_module_hash &&
        !module.l_next)
        return;

    address = (uintptr_t)_r_debug.r_map;
    for (size_t i = 0;
         i < MOST_MODULES && (hash = read_module(&module, path, slot->header.tid, address)); i++) {
        add_module(slot, &module, path, i == 0);
        note_module(path);
        last_module = address;
        last_module_hash = hash;
        address = (uintptr_t)module.l_next;
    }
}

static void copy_registers(uint64_t *out, const ucontext_t *context)
{
#ifdef __aarch64__
    memcpy(out, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    out[TARE_STACK_POINTER] = context->uc_mcontext.sp;
    out[TARE_PROGRAM_COUNTER] = context->uc_mcontext.pc;
#else
    static const int places[TARE_REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                               REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                               REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    for (size_t i = 0; i < TARE_REGISTERS; i++)
        out[i] = (uint64_t)context->uc_mcontext.gregs[places[i]];
#endif
}

static void copy_thread(tare_slot *slot, tare_sample_pool *pool, const ucontext_t *context)
{
    tare_sample_header *header = &slot->header;

    copy_registers(header->registers, context);
    header->stack_bytes = (uint32_t)tare_copy_memory(
        slot->stack, header->tid, header->registers[TARE_STACK_POINTER] - TARE_RED_ZONE,
        TARE_STACK_BYTES);
    if (header->stack_bytes == 0 && errno != EFAULT)
        pool->troubles |= TARE_TROUBLE_READING;
    add_modules(slot);
    add_python(slot, pool);
}

/* The lowest free one, so that few of the pool's pages are ever touched. */
static size_t claim_slot(tare_sample_pool *pool, pid_t pid)
{
    size_t index = 0;

    for (int state; index < TARE_SLOTS; index++) {
        state = pool->states[index];
        if (state == TARE_SLOT_FREE &&
            atomic_compare_exchange_strong(&pool->states[index], &state, pid))
            break;
    }
    return index;
}

void take_sample(tare_sample_pool *pool, pid_t tid, tare_sample_source source, const void *context)
{
    pid_t pid = (pid_t)syscall(SYS_getpid);
    size_t index = claim_slot(pool, pid);
    struct timespec now;
    if (index == TARE_SLOTS) {
        pool->dropped++;
        return;
    }

    tare_slot *slot = &pool->slots[index];
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    slot->header = (tare_sample_header){.order = pool->taken++,
                                        .time_ns = now.tv_sec * 1000000000 + now.tv_nsec,
                                        .pid = pid,
                                        .tid = tid,
                                        .source = (int32_t)source,
                                        .clocks = read_clocks(tid)};
    if (context)
        copy_thread(slot, pool, context);
    pool->states[index] = TARE_SLOT_READY;
}
