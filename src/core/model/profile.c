#include "core/model/profile.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/secret.h"

tare_status tare_profile_new(tare_profile **out, const char *name)
{
    *out = calloc(1, sizeof **out);
    if (*out && ((*out)->name = strdup(name))) {
        tare_hide_passwords((*out)->name);
        return TARE_OK;
    }
    free(*out);
    *out = NULL;
    return tare_fail_memory();
}

void tare_profile_free(tare_profile *profile)
{
    if (!profile)
        return;
    tare_call_tree_clear(&profile->tree);
    tare_list_clear(&profile->warnings, free);
    tare_list_clear(&profile->advice, free);
    free(profile->steps_s.values);
    free(profile->self_s.values);
    free(profile->rows);
    free(profile->name);
    free(profile);
}

static size_t busiest_line(const tare_frame *frame)
{
    const tare_line_time *best = frame->lines;

    for (size_t i = 1; i < frame->line_count; i++)
        best = frame->lines[i].seconds > best->seconds ? &frame->lines[i] : best;
    return frame->line_count ? best->line : 0;
}

/* Depth first. A function that recurses counts once in its total. */
static void add_calls(tare_profile *profile, const double *totals, size_t *depths)
{
    const tare_call *calls = profile->tree.calls;

    for (uint32_t at = calls ? calls->first_callee : TARE_ROOT_CALL; at != TARE_ROOT_CALL;) {
        size_t index = calls[at].frame->index;
        profile->rows[index].function.self_s += tare_weight_at(&profile->self_s, at);
        profile->rows[index].function.total_s += depths[index]++ == 0 ? totals[at] : 0;

        uint32_t next = calls[at].first_callee;
        for (; next == TARE_ROOT_CALL && at != TARE_ROOT_CALL; at = calls[at].caller) {
            depths[calls[at].frame->index]--;
            next = calls[at].next_sibling;
        }
        at = next;
    }
}

static void add_operators(tare_profile *profile, const double *totals)
{
    const tare_call *calls = profile->tree.calls;

    for (size_t i = 1; i < profile->tree.count; i++) {
        uint32_t outer = calls[i].caller;
        if (calls[i].frame->kind != TARE_FRAME_OPERATOR)
            continue;
        while (outer != TARE_ROOT_CALL && calls[outer].frame->kind != TARE_FRAME_OPERATOR)
            outer = calls[outer].caller;
        profile->rows[calls[i].frame->index].operator_s += totals[i];
        if (outer != TARE_ROOT_CALL)
            profile->rows[calls[outer].frame->index].operator_s -= totals[i];
    }
}

static int by_self_time(const void *a, const void *b)
{
    const tare_profiled_function *left = a, *right = b;

    if (left->self_s != right->self_s)
        return left->self_s < right->self_s ? 1 : -1;
    if (left->total_s != right->total_s)
        return left->total_s < right->total_s ? 1 : -1;
    return strcmp(left->name, right->name);
}

tare_status tare_profile_sum_up(tare_profile *profile)
{
    size_t count = profile->tree.frames.count;
    double *totals = tare_tree_totals(&profile->tree, &profile->self_s);
    size_t *depths = calloc(count + 1, sizeof *depths);

    profile->rows = calloc(count + 1, sizeof *profile->rows);
    bool is_whole = totals && depths && profile->rows && !profile->tree.failed;
    if (is_whole) {
        for (size_t i = 0; i < count; i++) {
            const tare_frame *frame = tare_table_at(&profile->tree.frames, i);
            profile->rows[i] = (tare_function_row){{frame->name, tare_frame_kind_name(frame->kind),
                                                    frame->file, frame->line, busiest_line(frame)},
                                                   frame};
        }
        add_calls(profile, totals, depths);
        add_operators(profile, totals);
        qsort(profile->rows, count, sizeof *profile->rows, by_self_time);
        while (profile->rows[profile->row_count].function.total_s > 0)
            profile->row_count++;
    }
    free(totals);
    free(depths);
    return is_whole ? TARE_OK : tare_fail_memory();
}

const tare_profiled_function *tare_profile_function_at(const tare_profile *profile, size_t index)
{
    return profile && index < profile->row_count ? &profile->rows[index].function : NULL;
}
