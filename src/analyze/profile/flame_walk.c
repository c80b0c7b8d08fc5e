#include "analyze/profile/flame_walk.h"

#include <stdlib.h>

static const double narrowest_share = 1e-4;

typedef struct pending_call {
    double total;
    uint32_t call, depth;
} pending_call;

static int by_rising_total(const void *a, const void *b)
{
    const pending_call *left = a, *right = b;

    if (left->total != right->total)
        return left->total < right->total ? -1 : 1;
    return left->call < right->call ? 1 : -1;
}

static double least_total(const tare_call_tree *tree, const double *totals, size_t most)
{
    for (double least = narrowest_share * totals[TARE_ROOT_CALL];; least *= 1.25) {
        size_t count = 0;
        for (size_t i = 1; i < tree->count; i++)
            count += totals[i] > least;
        if (count <= most || !(least > 0))
            return least;
    }
}

bool tare_walk_flames(const tare_call_tree *tree, const double *totals, size_t most,
                      tare_flame_visitor *visit, void *context)
{
    pending_call *pending = calloc(tree->count + 1, sizeof *pending);
    bool has_room = pending;
    double least = least_total(tree, totals, most);

    for (size_t count = pending && tree->count ? 1 : 0; count > 0;) {
        pending_call own = pending[--count];
        size_t first = count;
        if (own.call != TARE_ROOT_CALL)
            visit(context, own.call, own.depth - 1);
        for (uint32_t at = tree->calls[own.call].first_callee; at;
             at = tree->calls[at].next_sibling) {
            if (totals[at] > least)
                pending[count++] = (pending_call){totals[at], at, own.depth + 1};
        }
        qsort(pending + first, count - first, sizeof *pending, by_rising_total);
    }
    free(pending);
    return has_room;
}
