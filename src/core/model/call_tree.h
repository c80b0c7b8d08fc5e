/* Stacks that share their callers. Weights are kept apart, in arrays by call, so that one tree can
 * have several sets. A zeroed tree is empty. A failed allocation is remembered. */
#ifndef TARE_CORE_MODEL_CALL_TREE_H
#define TARE_CORE_MODEL_CALL_TREE_H

#include "core/base/array.h"
#include "core/base/table.h"

/* Past these, new stacks lose their callers and new functions their names. */
enum {
    TARE_MOST_CALLS = 1 << 20,
    TARE_MOST_FRAMES = 1 << 17
};

enum {
    TARE_ROOT_CALL = 0 /* which has no frame; as a child or a sibling it means none */
};

#define TARE_KERNEL_FRAME "[kernel]"
#define TARE_WAITING_FRAME "[waiting]"
#define TARE_UNSAMPLED_FRAME "[not sampled]"
#define TARE_INCOMPLETE_FRAME "[incomplete stack]"

typedef enum tare_frame_kind {
    TARE_FRAME_NATIVE,
    TARE_FRAME_SYSTEM, /* native, in the C or C++ library */
    TARE_FRAME_PYTHON,
    TARE_FRAME_OPERATOR,
    TARE_FRAME_OTHER,
    TARE_FRAME_KERNEL /* on a GPU */
} tare_frame_kind;

typedef struct tare_line_time {
    size_t line;
    double seconds; /* while it was the innermost line of Python */
} tare_line_time;

/* A function. All but the first four fields are the tree's to set. */
typedef struct tare_frame {
    const char *name;
    tare_frame_kind kind;
    const char *file; /* or NULL */
    size_t line;
    size_t index;
    tare_line_time *lines;
    size_t line_count, line_capacity;
    /* Only a trace has these: */
    size_t calls;
    tare_doubles by_step_s;
} tare_frame;

/* A caller always comes before its callees. */
typedef struct tare_call {
    tare_frame *frame;
    uint32_t caller, first_callee, next_sibling;
} tare_call;

typedef struct tare_call_tree {
    tare_table frames;
    tare_call *calls;
    size_t count, capacity;
    uint32_t *slots; /* a hash index of the calls */
    size_t slot_count;
    bool by_name; /* functions of one name are one, whatever their files */
    bool failed;
} tare_call_tree;

void tare_call_tree_clear(tare_call_tree *tree);

/* Each finds or adds. After a failure they give NULL and the root. */
tare_frame *tare_tree_frame(tare_call_tree *tree, tare_frame frame);
tare_frame *tare_tree_other_frame(tare_call_tree *tree, const char *name);
uint32_t tare_tree_call(tare_call_tree *tree, uint32_t caller, tare_frame *frame);

void tare_frame_add_line(tare_call_tree *tree, tare_frame *frame, size_t line, double seconds);
/* Its name for JSON. */
const char *tare_frame_kind_name(tare_frame_kind kind);

/* Weights. A call past their end has none. */
void tare_tree_weigh(tare_call_tree *tree, tare_doubles *weights, size_t call, double seconds);

static inline double tare_weight_at(const tare_doubles *weights, size_t call)
{
    return call < weights->count ? weights->values[call] : 0;
}

double tare_weights_sum(const tare_doubles *weights);
/* With each call's callees, in an array to free; or NULL. */
double *tare_tree_totals(const tare_call_tree *tree, const tare_doubles *weights);

#endif
