#include "platform/system/private_pages.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* These keep the copying to about a tenth of a second. */
enum {
    LARGEST_SEGMENT = 32 << 20,
    MOST_BYTES = 128 << 20
};

typedef struct copy_progress {
    tare_pages which;
    size_t bytes;
    bool refused;
} copy_progress;

/* Writing a byte back makes the kernel copy its page. The mapping keeps its name for profilers. */
__attribute__((no_sanitize("address", "thread"))) static bool
copy_pages(uintptr_t begin, uintptr_t end, int protection)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE), first = begin / page_size * page_size;
    char *pages = (char *)first; /* NOLINT(performance-no-int-to-ptr) */

    if (mprotect(pages, end - first, protection | PROT_WRITE) != 0)
        return false;
    for (volatile char *byte = pages; byte < pages + (end - first); byte += page_size)
        *byte = *byte;
    return mprotect(pages, end - first, protection) == 0;
}

static bool is_the_system_s(const char *path)
{
    return strncmp(path, "/lib", strlen("/lib")) == 0 ||
           strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0;
}

static int copy_object(struct dl_phdr_info *object, size_t size, void *context)
{
    copy_progress *copied = context;

    (void)size;
    if (copied->which == TARE_PAGES_OF_PROJECT && is_the_system_s(object->dlpi_name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t begin = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R ||
            begin == getauxval(AT_SYSINFO_EHDR) || segment->p_filesz > LARGEST_SEGMENT ||
            copied->bytes + segment->p_filesz > MOST_BYTES)
            continue;
        copied->bytes += segment->p_filesz;
        copied->refused |= !copy_pages(begin, begin + segment->p_filesz,
                                       PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0));
    }
    return 0;
}

bool tare_make_pages_private(tare_pages which)
{
    copy_progress copied = {which};

    dl_iterate_phdr(copy_object, &copied);
    return !copied.refused;
}
