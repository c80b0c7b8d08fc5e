/* From an address to its function's symbol. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "platform/symbols/elf_file.h"

enum {
    MOST_NAME_BYTES = 4096,
    MOST_ALIASES = 16,
    MOST_BUILD_ID_BYTES = 64
};

typedef struct tare_elf_symbol {
    uint64_t address;
    uint32_t size, name;
} tare_elf_symbol;

static void *read_part(const tare_elf *elf, uint64_t offset, uint64_t size)
{
    void *bytes = size > 0 && size <= elf->size ? malloc(size) : NULL;

    if (bytes && pread(elf->file, bytes, size, (off_t)offset) == (ssize_t)size)
        return bytes;
    free(bytes);
    return NULL;
}

static int by_address(const void *a, const void *b)
{
    const tare_elf_symbol *left = a, *right = b;

    return (left->address > right->address) - (left->address < right->address);
}

/* Assembly often gives no size. Such a function reaches to the next one, within its section. */
static void keep_functions(tare_elf *elf, const Elf64_Sym *all, size_t count,
                           const Elf64_Shdr *sections, size_t section_count)
{
    elf->symbols = malloc(count * sizeof *elf->symbols);
    for (const Elf64_Sym *each = all; elf->symbols && each < all + count; each++) {
        if (ELF64_ST_TYPE(each->st_info) != STT_FUNC || each->st_shndx == SHN_UNDEF ||
            each->st_shndx >= section_count)
            continue;
        const Elf64_Shdr *section = &sections[each->st_shndx];
        uint64_t size =
            each->st_size ? each->st_size : section->sh_addr + section->sh_size - each->st_value;
        elf->symbols[elf->symbol_count++] =
            (tare_elf_symbol){each->st_value, (uint32_t)size, each->st_name};
    }
    if (elf->symbols)
        qsort(elf->symbols, elf->symbol_count, sizeof *elf->symbols, by_address);
}

static bool read_table(tare_elf *elf, const tare_elf *source, uint32_t type)
{
    size_t count = source->header.e_shnum;
    Elf64_Shdr *sections = read_part(source, source->header.e_shoff, count * sizeof *sections);

    for (size_t i = 0; sections && !elf->symbols && i < count; i++) {
        const Elf64_Shdr *table = &sections[i];
        if (table->sh_type != type || table->sh_link >= count || table->sh_size < sizeof(Elf64_Sym))
            continue;
        Elf64_Sym *all = read_part(source, table->sh_offset, table->sh_size);
        if (all)
            keep_functions(elf, all, table->sh_size / sizeof *all, sections, count);
        elf->names_at = sections[table->sh_link].sh_offset;
        free(all);
        break;
    }
    free(sections);
    if (elf->symbols)
        elf->names_file = source->file;
    return elf->symbols;
}

/* Where distributions install the symbols that they strip. */
static int open_debug_file(const tare_elf *elf)
{
    struct {
        Elf64_Nhdr head;
        char owner[4];
        unsigned char id[MOST_BUILD_ID_BYTES];
    } note;
    tare_buffer path = {0};

    for (const Elf64_Phdr *each = elf->segments;
         !path.text && each < elf->segments + elf->header.e_phnum; each++) {
        if (each->p_type != PT_NOTE || !tare_elf_read(&note, elf, each->p_vaddr, sizeof note) ||
            note.head.n_type != NT_GNU_BUILD_ID || note.head.n_descsz > sizeof note.id)
            continue;
        tare_buffer_add(&path, "/usr/lib/debug/.build-id/");
        for (size_t i = 0; i < note.head.n_descsz; i++)
            tare_buffer_printf(&path, i == 1 ? "/%02x" : "%02x", note.id[i]);
        tare_buffer_add(&path, ".debug");
    }

    int file = path.text && !path.failed ? open(path.text, O_RDONLY | O_CLOEXEC) : -1;
    tare_buffer_clear(&path);
    return file;
}

static void read_symbols(tare_elf *elf)
{
    tare_elf debug;

    elf->has_symbols = true;
    if (read_table(elf, elf, SHT_SYMTAB))
        return;
    if (tare_elf_open(&debug, open_debug_file(elf)) && read_table(elf, &debug, SHT_SYMTAB))
        debug.file = -1; /* now `names_file` */
    else
        read_table(elf, elf, SHT_DYNSYM);
    tare_elf_close(&debug);
}

/* Of aliases, `malloc` is better known than `__libc_malloc`. */
static bool is_plainer(const char *name, const char *other)
{
    size_t marks = strspn(name, "_"), other_marks = strspn(other, "_");

    if (marks != other_marks)
        return marks < other_marks;
    return strlen(name) != strlen(other) ? strlen(name) < strlen(other) : strcmp(name, other) < 0;
}

void tare_elf_add_name(tare_buffer *out, tare_elf *elf, uint64_t address)
{
    char name[MOST_NAME_BYTES], best[MOST_NAME_BYTES] = "";
    if (!elf->has_symbols)
        read_symbols(elf);

    size_t low = 0, high = elf->symbol_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (elf->symbols[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i > 0 && low - i < MOST_ALIASES; i--) {
        const tare_elf_symbol *symbol = &elf->symbols[i - 1];
        if (symbol->address != elf->symbols[low - 1].address)
            break;
        ssize_t length =
            pread(elf->names_file, name, sizeof name - 1, (off_t)(elf->names_at + symbol->name));
        name[length > 0 ? length : 0] = '\0';
        if (address - symbol->address < symbol->size && *name && (!*best || is_plainer(name, best)))
            memcpy(best, name, sizeof best);
    }
    tare_buffer_add(out, best);
}
