/* What is at an address of a sampled process: its function, and how to unwind from it. */
#ifndef TARE_PLATFORM_SAMPLER_CODE_MAP_H
#define TARE_PLATFORM_SAMPLER_CODE_MAP_H

#include "core/model/call_tree.h"
#include "platform/symbols/call_frame.h"

/* An executable or a library. */
typedef struct tare_module {
    tare_elf elf;
    char path[];
} tare_module;

typedef struct tare_code_place {
    tare_module *module; /* NULL for generated code */
    uint64_t address;    /* in the module */
    bool has_rules;
    tare_frame_rules rules;
    /* Set by stack_names.c: */
    tare_frame *frame;
    unsigned roles;
} tare_code_place;

typedef struct tare_loaded_module {
    uint64_t bias, dynamic;
    bool is_known;       /* it has been looked for */
    tare_module *module; /* NULL if its file is gone or has changed */
    char path[];
} tare_loaded_module;

/* A zeroed one is empty. */
typedef struct tare_code_map {
    tare_table modules;      /* by the identity of their files */
    tare_code_place *places; /* a cache */
} tare_code_map;

void tare_code_map_clear(tare_code_map *map);
/* The owner should then clear it, and forget each loaded module's `module`. */
bool tare_code_map_is_full(const tare_code_map *map);

/* `loaded` has a process's tare_loaded_module. The first may give NULL. The second is valid until
 * the next call, and is NULL if the address is in no module's code. */
tare_loaded_module *tare_module_at(tare_code_map *map, const tare_list *loaded, uint64_t address);
tare_code_place *tare_code_at(tare_code_map *map, const tare_list *loaded, uint64_t address);

#endif
