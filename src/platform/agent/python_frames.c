/* Copying the frames of CPython. The thread may be half-way through building one, so every read is
 * one that cannot fault, and every code object is checked. */
#include "platform/agent/copying.h"

/* Offsets in bytes. They are the same on x86-64 and AArch64. */
typedef struct python_layout {
    int minor;
    int current_frame, in_cframe; /* the second is -1 unless the first leads to a _PyCFrame */
    int previous, code, instruction, owner;      /* in a frame */
    int name, file, first_line, lines, bytecode; /* in a code object */
    int ascii, compact;                          /* where a string's characters are */
} python_layout;

static const python_layout layouts[] = {
    {10, 24, -1, 24, 32, 96, -1, 112, 104, 40, 120, -1, 48, 72},
    {11, 56, 8, 48, 32, 56, -1, 128, 112, 72, 136, 184, 48, 72},
    {12, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
    {13, 72, -1, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
    {14, 72, -1, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
};

/* The same in all of them. */
enum {
    TYPE_AT = 8,
    LENGTH_AT = 16,
    STRING_STATE_AT = 32,
    BYTES_AT = 32,
    FIRST_OWNER_IN_C = 3, /* such a frame only marks where C called the interpreter */
    REFERENCE_TAGS = 3
};

enum {
    FRAME_BYTES = 104,
    CODE_BYTES = 144,
    NAME_BYTES = 256,
    WINDOW_BYTES = 2048,
    PAGE_BYTES = 4096,
    BATCH = 16,
    MOST_FILE_BYTES = 2048,
    MOST_LINE_BYTES = 16384
};

typedef struct frame_batch {
    pid_t tid;
    const python_layout *layout;
    const tare_described_codes *described;
    uint64_t code_type, salt;
    size_t count;
    uint64_t codes[BATCH], instructions[BATCH];
    unsigned char code_bytes[BATCH][CODE_BYTES], names[BATCH][NAME_BYTES];
    struct iovec outs[BATCH], pieces[BATCH];
    /* Callers' frames mostly lie just below their callees', so one read serves many. */
    uint64_t window_at, window_end;
    unsigned char window[WINDOW_BYTES + FRAME_BYTES];
} frame_batch;

_Static_assert(sizeof(frame_batch) <= TARE_SCRATCH_BYTES, "a batch lives in the slot");

static const python_layout *layout_of(long minor_version)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor == minor_version)
            return &layouts[i];
    }
    return NULL;
}

bool tare_can_copy_python(long minor_version)
{
    return layout_of(minor_version);
}

static size_t place_of(uint64_t key, const tare_described_codes *described)
{
    return key % (sizeof described->keys / sizeof *described->keys);
}

static uint64_t word_at(const unsigned char *bytes, int offset)
{
    uint64_t word;

    memcpy(&word, bytes + offset, sizeof word);
    return word;
}

static uint64_t follow(const frame_batch *batch, uint64_t address, int offset)
{
    uint64_t word = 0;

    tare_copy_memory(&word, batch->tid, address + (uint64_t)offset, sizeof word);
    return word;
}

static const unsigned char *read_frame(frame_batch *batch, uint64_t address)
{
    if (address < batch->window_at || address > batch->window_end - FRAME_BYTES) {
        size_t below = address % PAGE_BYTES < WINDOW_BYTES ? address % PAGE_BYTES : WINDOW_BYTES;
        batch->window_at = address - below;
        batch->window_end = address + FRAME_BYTES;
        /* The part past the fields that we need may be past the end of its mapping. */
        if (tare_copy_memory(batch->window, batch->tid, batch->window_at, below + FRAME_BYTES) <=
            below)
            return NULL;
    }
    return batch->window + (address - batch->window_at);
}

/* Moves `*frame` on to the first one that is not in the batch. */
static bool gather(frame_batch *batch, uint64_t *frame)
{
    batch->count = 0;
    for (size_t steps = 0; *frame && steps < BATCH; steps++) {
        const unsigned char *bytes = read_frame(batch, *frame);
        if (!bytes)
            return false;
        *frame = word_at(bytes, batch->layout->previous);
        if (batch->layout->owner >= 0 && bytes[batch->layout->owner] >= FIRST_OWNER_IN_C)
            continue;
        /* Since 3.12 a stack ends in such a mark, unless a generator is in mid-yield. */
        if (batch->layout->owner >= 0 && !*frame)
            return false;

        uint64_t code = word_at(bytes, batch->layout->code) & ~(uint64_t)REFERENCE_TAGS;
        uint64_t instruction = word_at(bytes, batch->layout->instruction);
        batch->codes[batch->count] = code;
        batch->instructions[batch->count++] =
            batch->layout->bytecode < 0 ? (uint64_t)(2 * (int64_t)(int32_t)instruction)
                                        : instruction - code - (uint64_t)batch->layout->bytecode;
    }
    return true;
}

static void plan_read(frame_batch *batch, size_t index, void *out, uint64_t address, size_t size)
{
    batch->outs[index] = (struct iovec){out, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    batch->pieces[index] = (struct iovec){(void *)address, size};
}

static bool read_codes(frame_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        plan_read(batch, i, batch->code_bytes[i], batch->codes[i], CODE_BYTES);
    tare_copy_pieces(batch->outs, batch->tid, batch->pieces, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        if (word_at(batch->code_bytes[i], TYPE_AT) != batch->code_type)
            return false;
        plan_read(batch, i, batch->names[i], word_at(batch->code_bytes[i], batch->layout->name),
                  NAME_BYTES);
    }
    tare_copy_pieces(batch->outs, batch->tid, batch->pieces, batch->count);
    return true;
}

/* An entry for the characters of a string that begins with `head`, which are at `*offset`. */
static tare_slot_entry *new_string(size_t *offset, tare_slot *slot, const frame_batch *batch,
                                   tare_entry_kind kind, const unsigned char *head,
                                   size_t most_bytes)
{
    unsigned state = head[STRING_STATE_AT], width = state >> 2 & 7;
    bool is_compact = state >> 5 & 1, is_ascii = state >> 6 & 1;
    uint64_t length = is_compact ? word_at(head, LENGTH_AT) * width : 0;

    *offset = (size_t)(is_ascii ? batch->layout->ascii : batch->layout->compact);
    tare_slot_entry *entry =
        tare_new_entry(slot, kind, length < most_bytes - *offset ? length : most_bytes - *offset);
    if (entry)
        entry->width = (uint16_t)width;
    return entry;
}

static void describe(tare_slot *slot, const frame_batch *batch, const unsigned char *code)
{
    uint64_t file = word_at(code, batch->layout->file), lines = word_at(code, batch->layout->lines);
    unsigned char head[STRING_STATE_AT + 1] = {0};
    size_t offset;

    tare_copy_memory(head, batch->tid, file, sizeof head);
    tare_slot_entry *entry =
        new_string(&offset, slot, batch, TARE_ENTRY_PYTHON_FILE, head, MOST_FILE_BYTES);
    if (!entry)
        return;
    entry->length = (uint32_t)tare_copy_memory(entry + 1, batch->tid, file + offset, entry->length);
    entry->values[0] = (uint32_t)word_at(code, batch->layout->first_line);
    tare_keep_entry(slot, entry);

    uint64_t length = follow(batch, lines, LENGTH_AT);
    entry = tare_new_entry(slot, TARE_ENTRY_PYTHON_LINES,
                           length < MOST_LINE_BYTES ? length : MOST_LINE_BYTES);
    if (!entry)
        return;
    entry->length =
        (uint32_t)tare_copy_memory(entry + 1, batch->tid, lines + BYTES_AT, entry->length);
    tare_keep_entry(slot, entry);
}

/* Addresses are reused, so the key also covers what the code object holds. */
static uint64_t key_of(const frame_batch *batch, uint64_t salt, const unsigned char *code,
                       const tare_slot_entry *name)
{
    uint64_t key = tare_mix(tare_mix(salt, word_at(code, batch->layout->file)),
                            word_at(code, batch->layout->lines));

    key = tare_mix(key, (uint32_t)word_at(code, batch->layout->first_line));
    for (size_t i = 0; i < name->length; i++)
        key = tare_mix(key, ((const unsigned char *)(name + 1))[i]);
    return key;
}

static void add_batch(tare_slot *slot, const frame_batch *batch)
{
    for (size_t i = 0, offset; i < batch->count; i++) {
        tare_slot_entry *entry =
            new_string(&offset, slot, batch, TARE_ENTRY_PYTHON_FRAME, batch->names[i], NAME_BYTES);
        if (!entry)
            return;
        memcpy(entry + 1, batch->names[i] + offset, entry->length);

        uint64_t key =
            key_of(batch, tare_mix(batch->salt, batch->codes[i]), batch->code_bytes[i], entry);
        entry->values[0] = key;
        entry->values[1] = batch->instructions[i];
        tare_keep_entry(slot, entry);
        if (batch->described->keys[place_of(key, batch->described)] != key)
            describe(slot, batch, batch->code_bytes[i]);
    }
}

void tare_copy_python_frames(tare_slot *slot, const tare_described_codes *described, uint64_t salt)
{
    frame_batch *batch = (frame_batch *)slot->scratch;
    uint32_t entry_bytes = slot->header.entry_bytes;
    uint64_t frame = slot->header.python_thread;

    batch->tid = slot->header.tid;
    batch->layout = layout_of(slot->header.python_minor);
    batch->described = described;
    batch->code_type = slot->header.python_address;
    batch->salt = salt;
    frame = follow(batch, frame, batch->layout->current_frame);
    if (batch->layout->in_cframe >= 0)
        frame = follow(batch, frame, batch->layout->in_cframe);
    batch->window_at = batch->window_end = UINT64_MAX;
    for (size_t count = 0; frame && count < TARE_MOST_PYTHON_FRAMES; count += BATCH) {
        if (!gather(batch, &frame) || !read_codes(batch)) {
            slot->header.entry_bytes = entry_bytes; /* the native stack stands in for it */
            return;
        }
        add_batch(slot, batch);
    }
    slot->header.has_more_frames = frame != 0;
}

void tare_note_described(tare_described_codes *described, const tare_slot *slot)
{
    uint64_t key = 0;

    for (size_t at = 0; at < slot->header.entry_bytes;) {
        const tare_slot_entry *entry = (const tare_slot_entry *)(slot->entries + at);
        if (entry->kind == TARE_ENTRY_PYTHON_FRAME)
            key = entry->values[0];
        if (entry->kind == TARE_ENTRY_PYTHON_LINES)
            described->keys[place_of(key, described)] = key;
        at += tare_entry_size(entry->length);
    }
}
