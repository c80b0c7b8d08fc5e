#include "platform/sampler/sample_reader.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "platform/sampler/python_code.h"
#include "platform/sampler/unwind.h"

enum {
    MOST_CODES = 1 << 16,
    FEWEST_TO_SWEEP = 1024
};

static void free_process(void *loaded)
{
    tare_list_clear(loaded, free);
    free(loaded);
}

void tare_sample_reader_clear(tare_sample_reader *self)
{
    tare_code_map_clear(&self->map);
    tare_table_clear(&self->processes, free_process);
    tare_table_clear(&self->threads, free);
    tare_table_clear(&self->codes, free);
    free(self->samples);
}

/* A new one is zeroed. */
static void *find_by_id(tare_table *table, pid_t id, size_t size)
{
    char key[16];

    tare_format(key, sizeof key, "%d", id);
    if (!tare_table_get(table, key))
        tare_table_put(table, key, calloc(1, size), free);
    return tare_table_get(table, key);
}

static void keep_living(tare_table *table, void (*release)(void *))
{
    tare_table living = {0};

    for (const tare_table_entry *each = table->entries; each < table->entries + table->count;
         each++) {
        pid_t id = (pid_t)strtol(each->key, NULL, 10);
        if (id > 0 && (kill(id, 0) == 0 || errno != ESRCH))
            tare_table_put(&living, each->key, each->item, release);
        else
            release(each->item);
    }
    tare_table_clear(table, tare_keep);
    *table = living;
}

void tare_sample_reader_sweep(tare_sample_reader *self)
{
    if (self->threads.count < FEWEST_TO_SWEEP + self->sweep_at)
        return;
    keep_living(&self->threads, free);
    keep_living(&self->processes, free_process);
    self->sweep_at = 2 * self->threads.count;
}

static void bound_caches(tare_sample_reader *self, tare_sample_pool *pool)
{
    if (self->codes.count >= MOST_CODES) {
        tare_table_clear(&self->codes, free);
        pool->salt++;
    }
    if (!tare_code_map_is_full(&self->map))
        return;

    tare_code_map_clear(&self->map);
    for (size_t i = 0; i < self->processes.count; i++) {
        const tare_list *loaded = tare_table_at(&self->processes, i);
        for (size_t k = 0; k < loaded->count; k++)
            ((tare_loaded_module *)loaded->items[k])->is_known = false;
    }
}

static tare_status add_module(tare_list *loaded, tare_read_entry entry)
{
    tare_loaded_module *module = calloc(1, sizeof *module + entry.head.length + 1);

    if (module) {
        module->bias = entry.head.values[0];
        module->dynamic = entry.head.values[1];
        memcpy(module->path, entry.data, entry.head.length);
    }
    return tare_list_push(loaded, module, free);
}

/* Takes any modules, and returns the number of Python's frames. */
static size_t read_entries(tare_python_entries *frames, tare_list *loaded, tare_call_tree *tree,
                           const tare_slot *slot, size_t bytes)
{
    size_t count = 0;

    for (size_t at = 0; at + sizeof(tare_slot_entry) <= bytes;) {
        tare_read_entry entry = {*(const tare_slot_entry *)(slot->entries + at),
                                 slot->entries + at + sizeof(tare_slot_entry)};
        if (entry.head.kind == TARE_ENTRY_MODULE && at == 0)
            tare_list_clear(loaded, free);
        at += tare_entry_size(entry.head.length);
        if (at > bytes)
            break;
        if (entry.head.kind == TARE_ENTRY_MODULE)
            tree->failed |= add_module(loaded, entry) != TARE_OK;
        else if (entry.head.kind == TARE_ENTRY_PYTHON_FRAME && count < TARE_MOST_PYTHON_FRAMES)
            frames[count++] = (tare_python_entries){entry};
        else if (count > 0)
            *(entry.head.kind == TARE_ENTRY_PYTHON_FILE ? &frames[count - 1].file
                                                        : &frames[count - 1].lines) = entry;
    }
    return count;
}

static void add_python_stack(tare_stack_sample *out, tare_sample_reader *self,
                             const tare_python_entries *frames, size_t count, int minor_version)
{
    for (size_t i = count; i-- > 0;) {
        const tare_python_code *code = tare_find_python_code(&self->codes, self->tree, &frames[i]);
        const tare_frame *caller = out->python;
        out->python = code ? code->frame : NULL;
        if (!code || code->frame != caller || !code->is_import)
            out->call = tare_tree_call(self->tree, out->call, out->python);
        if (code && code->is_users)
            out->users_line = tare_python_line(code, minor_version, frames[i].frame.head.values[1]);
        if (code && i == 0 && !code->is_import)
            out->line = tare_python_line(code, minor_version, frames->frame.head.values[1]);
    }
}

static tare_thread_clocks since(tare_thread_clocks now, tare_thread_clocks then)
{
    return (tare_thread_clocks){now.cpu_ns - then.cpu_ns, now.user_ns - then.user_ns,
                                now.system_ns - then.system_ns};
}

/* A new thread's clocks start at zero. Returns whether the sample's stack counts. */
static bool follow_clocks(tare_stack_sample *out, const tare_sample_header *header,
                          bool ignores_perf)
{
    tare_sampled_thread *thread = out->thread;

    if (header->clocks.cpu_ns < thread->latest.cpu_ns) /* its id has been reused */
        thread->latest = thread->at_tick = (tare_thread_clocks){0};
    if (header->source != TARE_SOURCE_NONE)
        out->used = since(header->clocks, thread->latest);
    thread->latest = header->clocks;
    out->is_from_perf = header->source == TARE_SOURCE_PERF;
    thread->has_perf = (thread->has_perf || out->is_from_perf) && !ignores_perf;
    /* A tick that came while perf's sample was being copied finds the thread where that left it. It
     * is the cost of sampling, and not the program's time in the kernel. */
    bool is_our_own = header->source == TARE_SOURCE_TIMER &&
                      header->registers[TARE_PROGRAM_COUNTER] == thread->perf_address;
    thread->perf_address = out->is_from_perf ? header->registers[TARE_PROGRAM_COUNTER] : 0;
    if (out->is_from_perf)
        return !ignores_perf;

    /* The timer fires on the tick that the kernel has just charged to one or the other. */
    tare_thread_clocks ticks = since(header->clocks, thread->at_tick);
    thread->at_tick = header->clocks;
    out->is_in_kernel = ticks.system_ns > ticks.user_ns && !is_our_own;
    if (is_our_own) {
        out->used.user_ns += ticks.system_ns;
        out->used.system_ns -= ticks.system_ns;
    }
    return header->source == TARE_SOURCE_TIMER && (out->is_in_kernel || !thread->has_perf);
}

static void add_stack(tare_stack_sample *out, tare_sample_reader *self,
                      const tare_unwinder *unwinder, const tare_python_entries *frames,
                      size_t count)
{
    const tare_sample_header *header = unwinder->header;
    const tare_loaded_module *python =
        count ? tare_module_at(&self->map, unwinder->loaded, header->python_address) : NULL;
    tare_native_stack stack;

    tare_unwind(&stack, unwinder);
    out->is_complete = stack.is_complete && !header->has_more_frames;
    if (count ? header->has_more_frames : !stack.is_complete)
        out->call = tare_tree_call(self->tree, out->call,
                                   tare_tree_other_frame(self->tree, TARE_INCOMPLETE_FRAME));
    add_python_stack(out, self, frames, count, header->python_minor);
    out->call =
        tare_add_native_stack(self->tree, out->call, &stack, python ? python->module : NULL);
    if (out->is_in_kernel)
        out->call = tare_tree_call(self->tree, out->call,
                                   tare_tree_other_frame(self->tree, TARE_KERNEL_FRAME));
}

void tare_read_sample(tare_sample_reader *self, tare_sample_pool *pool, const tare_slot *slot)
{
    const tare_sample_header header = slot->header;
    tare_python_entries frames[TARE_MOST_PYTHON_FRAMES];
    tare_list *loaded = find_by_id(&self->processes, header.pid, sizeof *loaded);
    tare_stack_sample sample = {find_by_id(&self->threads, header.tid, sizeof *sample.thread),
                                1e-9 * (double)header.time_ns};

    self->tree->failed |=
        !loaded || !sample.thread ||
        tare_reserve(&self->samples, &self->capacity, self->count + 1, sizeof sample) != TARE_OK;
    if (self->tree->failed || header.entry_bytes > TARE_ENTRY_BYTES ||
        header.stack_bytes > TARE_STACK_BYTES)
        return;

    bound_caches(self, pool);
    size_t count = read_entries(frames, loaded, self->tree, slot, header.entry_bytes);
    if (follow_clocks(&sample, &header, self->ignores_perf))
        add_stack(&sample, self,
                  &(tare_unwinder){&self->map, self->tree, loaded, &header, slot->stack, count > 0},
                  frames, count);
    for (size_t i = 0; sample.call == TARE_ROOT_CALL && i < count;
         i++) /* they are described once */
        tare_find_python_code(&self->codes, self->tree, &frames[i]);
    self->samples[self->count++] = sample;
}

void tare_read_python_stack(tare_timed_sample *out, tare_sample_reader *self, const tare_slot *slot)
{
    tare_python_entries frames[TARE_MOST_PYTHON_FRAMES];
    tare_stack_sample stack = {0};
    size_t count =
        read_entries(frames, &(tare_list){0}, self->tree, slot, slot->header.entry_bytes);

    add_python_stack(&stack, self, frames, count, slot->header.python_minor);
    out->call = stack.call;
    out->line = (uint32_t)stack.users_line;
}
