#include "platform/sampler/code_map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "core/base/number.h"
#include "platform/system/memory_file.h"

enum {
    MOST_OPEN_MODULES = 128, /* each holds a descriptor or two */
    PLACE_BITS = 14
};

static void free_module(void *module)
{
    tare_elf_close(&((tare_module *)module)->elf);
    free(module);
}

void tare_code_map_clear(tare_code_map *map)
{
    tare_table_clear(&map->modules, free_module);
    free(map->places);
    map->places = NULL;
}

bool tare_code_map_is_full(const tare_code_map *map)
{
    return map->modules.count >= MOST_OPEN_MODULES;
}

/* It has no file, but ours is the same. */
static int open_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int file = -1;

    if (image && tare_memory_file_open(&file) == TARE_OK)
        tare_write_all(file, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr));
    return file;
}

static tare_module *open_module(tare_code_map *map, const char *path)
{
    bool is_vdso = strncmp(path, "linux-vdso", strlen("linux-vdso")) == 0;
    struct stat facts = {0};
    char key[96];
    if (!is_vdso && (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)))
        return NULL;

    tare_format(key, sizeof key, "%ju %ju %.9f", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino,
                tare_changed_at_s(&facts));
    tare_module *module = tare_table_get(&map->modules, key);
    if (module || !(module = malloc(sizeof *module + strlen(path) + 1)))
        return module;

    memcpy(module->path, path, strlen(path) + 1);
    tare_elf_open(&module->elf, is_vdso ? open_vdso() : open(path, O_RDONLY | O_CLOEXEC));
    return tare_table_put(&map->modules, key, module, free_module) == TARE_OK ? module : NULL;
}

tare_loaded_module *tare_module_at(tare_code_map *map, const tare_list *loaded, uint64_t address)
{
    tare_loaded_module *found = NULL;

    for (size_t i = 0; i < loaded->count; i++) {
        tare_loaded_module *each = loaded->items[i];
        if (each->bias <= address && (!found || each->bias >= found->bias))
            found = each;
    }
    if (found && !found->is_known) {
        tare_module *module = open_module(map, found->path);
        const Elf64_Phdr *dynamic = module ? tare_elf_segment(&module->elf, PT_DYNAMIC) : NULL;
        found->module = dynamic && found->bias + dynamic->p_vaddr == found->dynamic ? module : NULL;
        found->is_known = true;
    }
    return found;
}

tare_code_place *tare_code_at(tare_code_map *map, const tare_list *loaded, uint64_t address)
{
    const tare_loaded_module *found = tare_module_at(map, loaded, address);
    if (!found || !found->module || !tare_elf_is_code(&found->module->elf, address - found->bias))
        return NULL;
    if (!map->places && !(map->places = calloc(1 << PLACE_BITS, sizeof *map->places)))
        return NULL;

    address -= found->bias;
    tare_code_place *place =
        &map->places[(address + (uintptr_t)found->module) * 0x9e3779b97f4a7c15 >>
                     (64 - PLACE_BITS)];
    if (place->module != found->module || place->address != address) {
        *place = (tare_code_place){found->module, address};
        place->has_rules = tare_find_frame_rules(&place->rules, &found->module->elf, address);
    }
    return place;
}
