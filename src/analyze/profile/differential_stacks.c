/* The tree of a differential flame graph, as text for a Run to keep. */
#include <stdlib.h>
#include <string.h>

#include "analyze/profile/attribution.h"
#include "analyze/profile/flame_walk.h"
#include "render/text.h"

enum {
    MOST_BOXES = 600
};

/* A call is marked if it has this much of its function's change. */
static const double least_part = 0.1;

typedef struct stack_listing {
    tare_buffer *out;
    const tare_call_tree *tree;
    const tare_attributions *attributions;
    double *totals[2], *widths, *changes; /* by call; the last of what it answers for */
} stack_listing;

static char mark_of(const stack_listing *self, uint32_t call)
{
    for (size_t i = 0; i < self->attributions->count; i++) {
        const tare_attribution *each = &self->attributions->found[i];
        double change = self->changes[call] / self->totals[0][TARE_ROOT_CALL];
        if (strcmp(each->name, self->tree->calls[call].frame->name) == 0 &&
            (each->counterpart || change / each->share > least_part))
            return "wbm"[each->verdict];
    }
    return '-';
}

static void list_call(void *context, uint32_t call, size_t depth)
{
    const stack_listing *self = context;
    double whole = self->totals[0][TARE_ROOT_CALL];

    tare_buffer_printf(self->out, "%zu %.5f %.4f %.4f %c ", depth,
                       self->widths[call] / self->widths[TARE_ROOT_CALL],
                       self->totals[0][call] / whole, self->totals[1][call] / whole,
                       mark_of(self, call));
    tare_add_escaped(self->out, self->tree->calls[call].frame->name);
    tare_buffer_add(self->out, "\n");
}

void tare_add_differential_stacks(tare_buffer *out, const tare_paired_profiles *profiles,
                                  const tare_attributions *attributions)
{
    const tare_call_tree *tree = &profiles->tree;
    tare_doubles larger = {calloc(tree->count + 1, sizeof(double)), tree->count};
    stack_listing self = {out,
                          tree,
                          attributions,
                          {tare_tree_totals(tree, &profiles->self_s[0]),
                           tare_tree_totals(tree, &profiles->self_s[1])},
                          .changes = calloc(tree->count + 1, sizeof(double))};

    /* Each is as wide as on its larger side, so that code which has vanished still shows. */
    for (uint32_t call = 1; larger.values && self.changes && call < tree->count; call++) {
        double before = tare_weight_at(&profiles->self_s[0], call),
               after = tare_weight_at(&profiles->self_s[1], call);
        larger.values[call] = fmax(before, after);
        self.changes[tare_owner_of(tree, call)] += after - before;
    }
    self.widths = larger.values && self.changes ? tare_tree_totals(tree, &larger) : NULL;
    out->failed |= !self.widths || !self.totals[0] || !self.totals[1] ||
                   (self.totals[0][TARE_ROOT_CALL] > 0 &&
                    !tare_walk_flames(tree, self.widths, MOST_BOXES, list_call, &self));
    free(larger.values);
    free(self.totals[0]);
    free(self.totals[1]);
    free(self.widths);
    free(self.changes);
}
