#include "analyze/profile/paired_profiles.h"

#include <stdlib.h>
#include <string.h>

void tare_paired_profiles_clear(tare_paired_profiles *self)
{
    tare_call_tree_clear(&self->tree);
    tare_list_clear(&self->pairs, free);
    for (size_t side = 0; side < 2; side++) {
        free(self->self_s[side].values);
        free(self->pending_s[side].values);
        free(self->maps[side].calls);
    }
}

static bool is_shared_leaf(const tare_frame *frame)
{
    static const char *const prefixes[] = {TARE_KERNEL_FRAME,
                                           "std::", "__gnu_cxx::", "alloc::", "core::"};

    for (size_t i = 0; i < TARE_COUNT_OF(prefixes); i++) {
        if (strncmp(frame->name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return frame->kind == TARE_FRAME_SYSTEM;
}

uint32_t tare_owner_of(const tare_call_tree *tree, uint32_t call)
{
    const tare_call *calls = tree->calls;

    for (uint32_t at = call; at != TARE_ROOT_CALL && calls[at].frame->kind != TARE_FRAME_PYTHON;
         at = calls[at].caller) {
        if (calls[at].frame->kind == TARE_FRAME_OPERATOR)
            return at;
    }
    while (calls[call].caller != TARE_ROOT_CALL && is_shared_leaf(calls[call].frame))
        call = calls[call].caller;
    return call;
}

void tare_paired_profiles_set(tare_paired_profiles *self, size_t side, const tare_call_tree *tree,
                              const tare_doubles *self_s, double factor)
{
    uint32_t **map = &self->maps[side].calls;

    self->tree.by_name = true;
    self->tree.failed |= tree->failed || tare_reserve(map, &self->maps[side].capacity,
                                                      tree->count + 1, sizeof **map) != TARE_OK;
    for (size_t *i = &self->maps[side].count; !self->tree.failed && *i < tree->count; ++*i) {
        const tare_call *call = &tree->calls[*i];
        (*map)[*i] = *i == TARE_ROOT_CALL
                         ? TARE_ROOT_CALL
                         : tare_tree_call(&self->tree, (*map)[call->caller],
                                          tare_tree_frame(&self->tree, *call->frame));
    }
    for (size_t i = 1; !self->tree.failed && i < self_s->count; i++) {
        if (self_s->values[i] > 0)
            tare_tree_weigh(&self->tree, &self->pending_s[side], (*map)[i],
                            factor * self_s->values[i]);
    }
}

tare_status tare_paired_profiles_end_pair(tare_paired_profiles *self)
{
    size_t count = self->tree.frames.count;
    tare_profile_pair *pair =
        self->tree.failed ? NULL : calloc(1, sizeof *pair + count * sizeof *pair->differences_s);
    if (!pair)
        return tare_fail_memory();
    TARE_TRY(tare_list_push(&self->pairs, pair, free));

    pair->count = count;
    for (size_t side = 0; side < 2; side++) {
        for (uint32_t call = 1; call < self->pending_s[side].count; call++) {
            double seconds = self->pending_s[side].values[call];
            if (seconds == 0)
                continue;
            pair->totals_s[side] += seconds;
            pair->differences_s[self->tree.calls[tare_owner_of(&self->tree, call)].frame->index] +=
                (float)(side ? seconds : -seconds);
            tare_tree_weigh(&self->tree, &self->self_s[side], call, seconds);
        }
        self->pending_s[side].count = 0;
    }
    return self->tree.failed ? tare_fail_memory() : TARE_OK;
}
