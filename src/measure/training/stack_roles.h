/* What a stack says of a training loop, by the files and names of PyTorch's own functions. */
#ifndef TARE_MEASURE_TRAINING_STACK_ROLES_H
#define TARE_MEASURE_TRAINING_STACK_ROLES_H

#include "core/model/diagnosis.h"

/* The first five bits are the phases, and a stack has exactly one of them. */
#define TARE_IN_PHASE(phase) (1U << (phase))
enum {
    TARE_IN_WORKER = 1 << TARE_PHASES,   /* of a DataLoader */
    TARE_IN_FETCH = TARE_IN_WORKER << 1, /* getting and collating the samples of a batch */
    TARE_IN_MODULE = TARE_IN_WORKER << 2,
    TARE_IN_SUBMODULE = TARE_IN_WORKER << 3,
    TARE_IN_PRODUCT = TARE_IN_WORKER << 4, /* of matrices, a convolution or attention */
    TARE_IN_OPENMP = TARE_IN_WORKER << 5,  /* its runtime itself, and not the work that it runs */
    TARE_IN_COMPILER = TARE_IN_WORKER << 6,
    TARE_IN_COMPILED = TARE_IN_WORKER << 7 /* where layers cannot be told apart */
};

typedef struct tare_stack_roles {
    unsigned roles;
    /* The function to name for this stack's time: the user's innermost, or else the first that the
     * framework called. NULL if there is only the framework. */
    const tare_frame *owner;
    bool is_loop; /* it leads to a backward pass */
} tare_stack_roles;

/* By call, in an array to free; or NULL. */
tare_stack_roles *tare_find_stack_roles(const tare_call_tree *tree);

#endif
