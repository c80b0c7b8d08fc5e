/* A 64-bit ELF file's segments and function symbols. It is read and not mapped, since a build may
 * overwrite it meanwhile. Addresses are the file's own, without the load bias. */
#ifndef TARE_PLATFORM_SYMBOLS_ELF_FILE_H
#define TARE_PLATFORM_SYMBOLS_ELF_FILE_H

#include <elf.h>

#include "core/base/buffer.h"

enum {
    TARE_MOST_SEGMENTS = 64
};

typedef struct tare_elf {
    int file;
    uint64_t size;
    Elf64_Ehdr header;
    Elf64_Phdr segments[TARE_MOST_SEGMENTS];
    /* Each is read when it is first needed: */
    bool has_symbols, has_frame_index;
    struct tare_elf_symbol *symbols;
    size_t symbol_count;
    int names_file; /* `file`, or one of debugging information */
    uint64_t names_at;
    int32_t (*frame_index)[2];
    size_t frame_count;
} tare_elf;

/* Takes the descriptor, which may be -1. Close the result even if this returns false. */
bool tare_elf_open(tare_elf *out, int file);
void tare_elf_close(tare_elf *elf);

/* The first of a type such as PT_DYNAMIC, or NULL. */
const Elf64_Phdr *tare_elf_segment(const tare_elf *elf, uint32_t type);
bool tare_elf_is_code(const tare_elf *elf, uint64_t address);
bool tare_elf_read(void *out, const tare_elf *elf, uint64_t address, size_t size);
/* The same into a block to free, or NULL. */
void *tare_elf_load(const tare_elf *elf, uint64_t address, uint64_t size);

/* Appends the mangled name of the function that holds the address, if one does. */
void tare_elf_add_name(tare_buffer *out, tare_elf *elf, uint64_t address);

#endif
