/* Python's code objects, as the agent describes them. */
#ifndef TARE_PLATFORM_SAMPLER_PYTHON_CODE_H
#define TARE_PLATFORM_SAMPLER_PYTHON_CODE_H

#include "core/model/call_tree.h"
#include "platform/agent/protocol.h"

/* An entry's header is a copy, since the program could overwrite the shared one. */
typedef struct tare_read_entry {
    tare_slot_entry head;
    const unsigned char *data; /* NULL for an entry that is absent */
} tare_read_entry;

typedef struct tare_python_entries {
    tare_read_entry frame, file, lines;
} tare_python_entries;

typedef struct tare_python_code {
    tare_frame *frame;
    bool is_import; /* all of importlib is one frame */
    bool is_users;
    size_t line_bytes;
    unsigned char lines[];
} tare_python_code;

/* `codes` keeps them by key, to release with free. NULL after a failed allocation. */
const tare_python_code *tare_find_python_code(tare_table *codes, tare_call_tree *tree,
                                              const tare_python_entries *entries);

/* The line of the instruction at that many bytes, or else the function's first. */
size_t tare_python_line(const tare_python_code *code, int minor_version, uint64_t offset);

#endif
