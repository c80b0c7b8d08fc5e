#include "core/model/diagnosis.h"

#include <stdlib.h>
#include <string.h>

const char *tare_phase_name(tare_phase phase)
{
    static const char *const names[] = {"data", "forward", "backward", "optimizer", "other"};

    return names[phase];
}

const char *tare_phase_share_metric(tare_phase phase)
{
    static const char *const names[] = {"data_share", "forward_share", "backward_share",
                                        "optimizer_share", "other_share"};

    return names[phase];
}

void tare_add_hot_spot(tare_buffer *out, tare_hot_spot spot, const char *quote)
{
    tare_buffer_printf(out, "%s%.200s%s", quote, spot.frame ? spot.frame->name : "[unknown]",
                       quote);
    if (spot.frame && spot.frame->file && spot.line)
        tare_buffer_printf(out, " (%s:%zu)", basename(spot.frame->file), spot.line);
}

tare_status tare_add_advice(tare_list *advice, const char *cause, tare_hot_spot spot,
                            double most_gain, tare_buffer *text)
{
    tare_buffer_printf(text, " That could save at most %.0f%% of the time.", 100 * most_gain);

    tare_profile_advice *added = text->failed ? NULL : malloc(sizeof *added + text->length + 1);
    if (added) {
        *added = (tare_profile_advice){cause, spot, most_gain};
        memcpy(added->text, text->text, text->length + 1);
    }
    tare_buffer_clear(text);
    return tare_list_push(advice, added, free);
}

static int by_gain(const void *a, const void *b)
{
    const tare_profile_advice *const *left = a, *const *right = b;

    return ((*left)->most_gain < (*right)->most_gain) - ((*left)->most_gain > (*right)->most_gain);
}

void tare_sort_advice(tare_list *advice)
{
    if (advice->count > 1)
        qsort(advice->items, advice->count, sizeof *advice->items, by_gain);
}
