#include "measure/training/stack_roles.h"

#include <stdlib.h>

#include "core/model/timeline.h"
#include "data/formats/text.h"

enum {
    DATA = TARE_IN_PHASE(TARE_PHASE_DATA),
    FORWARD = TARE_IN_PHASE(TARE_PHASE_FORWARD),
    BACKWARD = TARE_IN_PHASE(TARE_PHASE_BACKWARD),
    OPTIMIZER = TARE_IN_PHASE(TARE_PHASE_OPTIMIZER),
    OTHER = TARE_IN_PHASE(TARE_PHASE_OTHER),
    PHASES = TARE_IN_WORKER - 1,
    /* Of a function and not of its stack: it only passes calls on. */
    FRAMEWORK = 1 << 16,
    IMPORT = 1 << 17 /* below which a file of PyTorch's is only being loaded */
};

/* A part of the file's path, and the end of the name: Python 3.10 gives no class. */
static const struct {
    const char *file, *name;
    unsigned roles;
} signs[] = {
    {"torch/utils/data/_utils/worker.py", "_worker_loop", DATA | TARE_IN_WORKER | FRAMEWORK},
    {"torch/utils/data/_utils/fetch.py", "", DATA | TARE_IN_FETCH | FRAMEWORK},
    {"torch/utils/data/dataloader.py", "", DATA | FRAMEWORK},
    {"torch/utils/data/dataset.py", "", DATA},
    {"accelerate/data_loader.py", "", DATA | FRAMEWORK},
    {"datasets/iterable_dataset.py", "__iter__", DATA | FRAMEWORK},
    {"transformers/trainer.py", "get_batch_samples", DATA | FRAMEWORK},
    {"torch/_tensor.py", "backward", BACKWARD | FRAMEWORK},
    {"torch/autograd/graph.py", "_engine_run_backward", BACKWARD | FRAMEWORK},
    {"torch/autograd/__init__.py", "", BACKWARD | FRAMEWORK},
    {"torch/nn/modules/module.py", "_wrapped_call_impl", FORWARD | FRAMEWORK},
    {"torch/nn/modules/module.py", "_call_impl", FORWARD | TARE_IN_MODULE | FRAMEWORK},
    {"torch/nn/modules/module.py", "zero_grad", OPTIMIZER},
    {"torch/nn/functional.py", "", FORWARD},
    {"torch/optim/optimizer.py", "wrapper", OPTIMIZER | FRAMEWORK},
    {"torch/optim/optimizer.py", "_use_grad", OPTIMIZER | FRAMEWORK},
    {"torch/optim/optimizer.py", "zero_grad", OPTIMIZER},
    {"torch/optim/lr_scheduler.py", "step", OPTIMIZER},
    {"torch/nn/utils/clip_grad.py", "", OPTIMIZER},
    {"torch/amp/grad_scaler.py", "", OPTIMIZER},
    {"torch/_dynamo/convert_frame.py", "", TARE_IN_COMPILER | FRAMEWORK},
    {"torch/_inductor/compile_fx.py", "bw_compiler", TARE_IN_COMPILER | FRAMEWORK},
    {"torch/_dynamo/backends/common.py", "_wrapped_bw_compiler", TARE_IN_COMPILER | FRAMEWORK},
    {"torch/_dynamo/eval_frame.py", "compile_wrapper", TARE_IN_COMPILED | FRAMEWORK},
    {"", "forward", FORWARD},
};

static unsigned roles_of(const tare_frame *frame)
{
    const char *name = frame->name;

    if (frame->kind == TARE_FRAME_OPERATOR)
        return tare_ends_with(name, "mm") || strstr(name, "::conv") || strstr(name, "attention")
                   ? TARE_IN_PRODUCT
                   : 0;
    if (frame->kind != TARE_FRAME_PYTHON || !frame->file)
        return strcmp(name, "[OpenMP]") == 0   ? TARE_IN_OPENMP
               : strcmp(name, "[import]") == 0 ? IMPORT
                                               : 0;
    for (size_t i = 0; i < TARE_COUNT_OF(signs); i++) {
        if (tare_ends_with(name, signs[i].name) && strstr(frame->file, signs[i].file))
            return signs[i].roles;
    }
    return 0;
}

/* A transform may be a module, and checkpointing runs modules in the backward pass. But an
 * optimizer may call a closure that does the whole step, as in Lightning. */
static unsigned phase_within(unsigned outer, unsigned own, const tare_frame *frame)
{
    if (outer == OPTIMIZER && frame->kind == TARE_FRAME_PYTHON &&
        tare_ends_with(frame->name, "closure"))
        return OTHER;
    return !own || outer == DATA || outer == BACKWARD ? outer : own;
}

static void add_roles(tare_stack_roles *out, const tare_call_tree *tree, const unsigned *by_frame)
{
    out[TARE_ROOT_CALL].roles = OTHER;
    for (size_t i = 1; i < tree->count; i++) {
        const tare_frame *frame = tree->calls[i].frame;
        unsigned outer =
                     out[tree->calls[i].caller].roles & ~(tare_is_users_code(frame) ? IMPORT : 0),
                 own = outer & IMPORT ? 0 : by_frame[frame->index] & ~FRAMEWORK;
        if (strcmp(frame->name, TARE_KERNEL_FRAME) != 0)
            outer &= ~TARE_IN_OPENMP;
        out[i].roles =
            ((outer | own) & TARE_IN_COMPILER ? OTHER
                                              : phase_within(outer & PHASES, own & PHASES, frame)) |
            ((outer | own) & ~PHASES) | (outer & own & TARE_IN_MODULE ? TARE_IN_SUBMODULE : 0);
    }
    for (size_t i = tree->count; i-- > 1;) {
        tare_stack_roles *caller = &out[tree->calls[i].caller];
        caller->is_loop |=
            !(caller->roles & BACKWARD) && (out[i].is_loop || out[i].roles & BACKWARD);
    }
}

static void add_owners(tare_stack_roles *out, const tare_call_tree *tree, const unsigned *by_frame)
{
    for (size_t i = 1; i < tree->count; i++) {
        const tare_frame *frame = tree->calls[i].frame, *outer = out[tree->calls[i].caller].owner;
        if (by_frame[frame->index] & FRAMEWORK || out[i].roles & TARE_IN_COMPILER ||
            (out[i].is_loop && !tare_is_users_code(frame)))
            continue;
        out[i].owner = tare_is_users_code(frame) || (!outer && frame->kind == TARE_FRAME_PYTHON)
                           ? frame
                           : outer;
    }
}

tare_stack_roles *tare_find_stack_roles(const tare_call_tree *tree)
{
    unsigned *by_frame = calloc(tree->frames.count + 1, sizeof *by_frame);
    tare_stack_roles *out = by_frame ? calloc(tree->count + 1, sizeof *out) : NULL;

    for (size_t i = 0; out && i < tree->frames.count; i++)
        by_frame[i] = roles_of(tare_table_at(&tree->frames, i));
    if (out) {
        add_roles(out, tree, by_frame);
        add_owners(out, tree, by_frame);
    }
    free(by_frame);
    return out;
}
