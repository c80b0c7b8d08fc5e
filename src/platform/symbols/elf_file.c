#include "platform/symbols/elf_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool tare_elf_open(tare_elf *out, int file)
{
    const Elf64_Ehdr *header = &out->header;
    struct stat facts;

    *out = (tare_elf){.file = file, .names_file = -1};
    bool is_valid =
        fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) &&
        pread(file, &out->header, sizeof *header, 0) == sizeof *header &&
        memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64 &&
        header->e_phentsize == sizeof(Elf64_Phdr) && header->e_phnum <= TARE_MOST_SEGMENTS &&
        pread(file, out->segments, header->e_phnum * sizeof(Elf64_Phdr), (off_t)header->e_phoff) ==
            (ssize_t)(header->e_phnum * sizeof(Elf64_Phdr));
    if (is_valid)
        out->size = (uint64_t)facts.st_size;
    else
        out->header = (Elf64_Ehdr){0};
    return is_valid;
}

void tare_elf_close(tare_elf *elf)
{
    if (elf->names_file >= 0 && elf->names_file != elf->file)
        close(elf->names_file);
    if (elf->file >= 0)
        close(elf->file);
    free(elf->symbols);
    free(elf->frame_index);
}

const Elf64_Phdr *tare_elf_segment(const tare_elf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        if (elf->segments[i].p_type == type)
            return &elf->segments[i];
    }
    return NULL;
}

static const Elf64_Phdr *segment_at(const tare_elf *elf, uint64_t address)
{
    for (const Elf64_Phdr *each = elf->segments; each < elf->segments + elf->header.e_phnum;
         each++) {
        if (each->p_type == PT_LOAD && address - each->p_vaddr < each->p_filesz)
            return each;
    }
    return NULL;
}

bool tare_elf_is_code(const tare_elf *elf, uint64_t address)
{
    const Elf64_Phdr *segment = segment_at(elf, address);

    return segment && (segment->p_flags & PF_X);
}

bool tare_elf_read(void *out, const tare_elf *elf, uint64_t address, size_t size)
{
    const Elf64_Phdr *segment = segment_at(elf, address);

    return segment &&
           pread(elf->file, out, size, (off_t)(address - segment->p_vaddr + segment->p_offset)) ==
               (ssize_t)size;
}

void *tare_elf_load(const tare_elf *elf, uint64_t address, uint64_t size)
{
    void *bytes = size > 0 && size <= elf->size ? malloc(size) : NULL;

    if (bytes && tare_elf_read(bytes, elf, address, size))
        return bytes;
    free(bytes);
    return NULL;
}
