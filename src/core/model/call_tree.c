#include "core/model/call_tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"

/* Room past the limits, for what stands in for the rest. */
enum {
    SPARE_FRAMES = 16,
    FEWEST_SLOTS = 1024
};

static void free_frame(void *frame)
{
    free(((tare_frame *)frame)->lines);
    free(((tare_frame *)frame)->by_step_s.values);
    free(frame);
}

void tare_call_tree_clear(tare_call_tree *tree)
{
    tare_table_clear(&tree->frames, free_frame);
    free(tree->calls);
    free(tree->slots);
    *tree = (tare_call_tree){0};
}

static tare_frame *add_frame(tare_call_tree *tree, const char *key, tare_frame given)
{
    size_t name_size = strlen(given.name) + 1, file_size = given.file ? strlen(given.file) + 1 : 0;
    tare_frame *frame = malloc(sizeof *frame + name_size + file_size);
    if (!frame)
        return NULL;

    char *text = (char *)(frame + 1);
    *frame = (tare_frame){memcpy(text, given.name, name_size), given.kind,
                          given.file ? memcpy(text + name_size, given.file, file_size) : NULL,
                          given.line, tree->frames.count};
    return tare_table_put(&tree->frames, key, frame, free_frame) == TARE_OK ? frame : NULL;
}

tare_frame *tare_tree_frame(tare_call_tree *tree, tare_frame frame)
{
    static const tare_frame rest = {"[other functions]", TARE_FRAME_OTHER};
    tare_buffer key = {0};

    tare_buffer_add(&key, frame.name);
    if (frame.file && !tree->by_name)
        tare_buffer_printf(&key, "\n%s\n%zu", frame.file, frame.line);
    if (frame.kind == TARE_FRAME_KERNEL) /* Triton's share their names with their operators */
        tare_buffer_add(&key, "\n");

    tare_frame *found = key.failed ? NULL : tare_table_get(&tree->frames, key.text);
    if (!found &&
        tree->frames.count >= TARE_MOST_FRAMES + SPARE_FRAMES * (frame.kind == TARE_FRAME_OTHER))
        found = (found = tare_table_get(&tree->frames, rest.name))
                    ? found
                    : add_frame(tree, rest.name, rest);
    else if (!found && !key.failed)
        found = add_frame(tree, key.text, frame);
    tare_buffer_clear(&key);
    tree->failed |= !found;
    return found;
}

tare_frame *tare_tree_other_frame(tare_call_tree *tree, const char *name)
{
    return tare_tree_frame(tree, (tare_frame){name, TARE_FRAME_OTHER});
}

static uint32_t *slot_of(const tare_call_tree *tree, uint32_t caller, const tare_frame *frame)
{
    uint64_t hash = ((uint64_t)caller << 32 | frame->index) * 0x9e3779b97f4a7c15;

    for (size_t at = hash >> 32;; at++) {
        uint32_t *slot = &tree->slots[at & (tree->slot_count - 1)];
        if (!*slot || (tree->calls[*slot].caller == caller && tree->calls[*slot].frame == frame))
            return slot;
    }
}

static bool make_room(tare_call_tree *tree)
{
    if (tare_reserve(&tree->calls, &tree->capacity, tree->count + 2, sizeof *tree->calls) !=
        TARE_OK)
        return false;
    if (tree->count == 0)
        tree->calls[tree->count++] = (tare_call){0};
    if (2 * tree->count < tree->slot_count)
        return true;

    size_t slot_count = tree->slot_count ? 2 * tree->slot_count : FEWEST_SLOTS;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = slot_count;
    for (uint32_t i = 1; i < tree->count; i++)
        *slot_of(tree, tree->calls[i].caller, tree->calls[i].frame) = i;
    return true;
}

uint32_t tare_tree_call(tare_call_tree *tree, uint32_t caller, tare_frame *frame)
{
    tree->failed |= !frame || !make_room(tree);
    if (tree->failed)
        return TARE_ROOT_CALL;

    uint32_t *slot = slot_of(tree, caller, frame);
    if (!*slot && tree->count >= TARE_MOST_CALLS) {
        caller = TARE_ROOT_CALL;
        slot = slot_of(tree, caller, frame);
    }
    if (!*slot) {
        *slot = (uint32_t)tree->count++;
        tree->calls[*slot] = (tare_call){frame, caller, 0, tree->calls[caller].first_callee};
        tree->calls[caller].first_callee = *slot;
    }
    return *slot;
}

void tare_frame_add_line(tare_call_tree *tree, tare_frame *frame, size_t line, double seconds)
{
    size_t at = 0;

    while (at < frame->line_count && frame->lines[at].line != line)
        at++;
    tree->failed |=
        tare_reserve(&frame->lines, &frame->line_capacity, at + 1, sizeof *frame->lines) != TARE_OK;
    if (tree->failed)
        return;
    if (at == frame->line_count)
        frame->lines[frame->line_count++] = (tare_line_time){line, 0};
    frame->lines[at].seconds += seconds;
}

const char *tare_frame_kind_name(tare_frame_kind kind)
{
    static const char *const names[] = {"native",   "native", "python",
                                        "operator", "other",  "kernel"};

    return names[kind];
}

void tare_tree_weigh(tare_call_tree *tree, tare_doubles *weights, size_t call, double seconds)
{
    while (!tree->failed && weights->count <= call)
        tree->failed = tare_doubles_push(weights, 0) != TARE_OK;
    if (!tree->failed)
        weights->values[call] += seconds;
}

double tare_weights_sum(const tare_doubles *weights)
{
    double sum = 0;

    for (size_t i = 0; i < weights->count; i++)
        sum += weights->values[i];
    return sum;
}

double *tare_tree_totals(const tare_call_tree *tree, const tare_doubles *weights)
{
    double *totals = calloc(tree->count + 1, sizeof *totals);

    for (size_t i = tree->count; totals && i-- > 1;) {
        totals[i] += tare_weight_at(weights, i);
        totals[tree->calls[i].caller] += totals[i];
    }
    return totals;
}
