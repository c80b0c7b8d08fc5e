#include <sys/mman.h>
#include <unistd.h>

#include "platform/symbols/call_frame.h"
#include "platform/symbols/demangle.h"

enum {
    PLACES = 64
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(tare_elf *elf, uint64_t address)
{
    tare_buffer symbol = {0}, name = {0};
    tare_frame_rules rules;

    tare_elf_is_code(elf, address);
    tare_find_frame_rules(&rules, elf, address);
    tare_elf_add_name(&symbol, elf, address);
    if (!symbol.failed)
        tare_add_function_name(&name, symbol.text);
    tare_buffer_clear(&symbol);
    tare_buffer_clear(&name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("elf", MFD_CLOEXEC);
    bool is_written = write(file, data, size) == (ssize_t)size;
    tare_elf elf;

    tare_elf_open(&elf, file);
    for (size_t i = 0; is_written && i < elf.header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf.segments[i];
        for (uint64_t k = 0; segment->p_flags & PF_X && k < PLACES; k++)
            look_up(&elf, segment->p_vaddr + segment->p_filesz / PLACES * k);
    }
    tare_elf_close(&elf);
    return 0;
}
