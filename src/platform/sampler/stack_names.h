/* Naming native frames, and choosing those that tell a reader something. */
#ifndef TARE_PLATFORM_SAMPLER_STACK_NAMES_H
#define TARE_PLATFORM_SAMPLER_STACK_NAMES_H

#include "platform/sampler/code_map.h"

enum {
    TARE_MOST_NATIVE_FRAMES = 512
};

enum {
    TARE_ROLE_UNNAMED = 1,
    TARE_ROLE_EVALUATOR = 2, /* Python's loop */
    TARE_ROLE_COLLECTOR = 4, /* of Python's garbage */
    TARE_ROLE_DISPATCH = 8,  /* PyTorch's, on the way to a kernel */
    TARE_ROLE_OPENMP = 16,
    TARE_ROLE_AGENT = 32
};

typedef struct tare_native_frame {
    tare_frame *frame; /* NULL after a failed allocation */
    const tare_module *module;
    unsigned roles;
} tare_native_frame;

typedef struct tare_native_stack {
    tare_native_frame frames[TARE_MOST_NATIVE_FRAMES]; /* innermost first */
    size_t count;
    bool is_complete;
} tare_native_stack;

/* `place` is NULL for an address outside all modules. */
tare_native_frame tare_name_place(tare_call_tree *tree, tare_code_place *place);

/* Adds the stack below `caller`, and returns its innermost call. `python` is the interpreter's
 * module if the caller is a Python function, whose own time the interpreter's then is. */
uint32_t tare_add_native_stack(tare_call_tree *tree, uint32_t caller,
                               const tare_native_stack *stack, const tare_module *python);

#endif
