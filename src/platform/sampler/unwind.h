/* From a copy of a thread's registers and stack to its callers. */
#ifndef TARE_PLATFORM_SAMPLER_UNWIND_H
#define TARE_PLATFORM_SAMPLER_UNWIND_H

#include "platform/sampler/stack_names.h"

typedef struct tare_unwinder {
    tare_code_map *map;
    tare_call_tree *tree;
    const tare_list *loaded;
    const tare_sample_header *header;
    const unsigned char *stack;
    bool stops_at_python; /* the interpreter's own frames say the rest */
} tare_unwinder;

void tare_unwind(tare_native_stack *out, const tare_unwinder *unwinder);

#endif
