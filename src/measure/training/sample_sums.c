/* Sums over the samples of a training loop. */
#include <stdlib.h>

#include "measure/training/training.h"

/* Its seconds, or 0 if it is not chosen. */
static double weight_of(const tare_training *self, const tare_timed_sample *sample,
                        tare_sample_choice choice)
{
    const tare_stack_roles *stack = &self->stacks[sample->call];
    bool is_chosen = sample->time_s > self->from_s && sample->time_s <= self->to_s &&
                     sample->kind & choice.kinds && (!choice.pid || sample->pid == choice.pid) &&
                     (stack->roles & choice.all_roles) == choice.all_roles &&
                     !(stack->roles & choice.no_roles) &&
                     (!choice.owner || stack->owner == choice.owner);

    return is_chosen ? sample->seconds : 0;
}

double tare_sampled_s(const tare_training *self, tare_sample_choice choice)
{
    double sum = 0;

    for (size_t i = 0; i < self->timeline->count; i++)
        sum += weight_of(self, &self->timeline->samples[i], choice);
    return sum;
}

/* The frame's index, or with `by_line` the line, that has the most time. */
static size_t find_heaviest(const tare_training *self, tare_sample_choice choice, bool by_line)
{
    enum {
        MOST_LINES = 1 << 20
    };
    tare_doubles sums = {0};
    size_t heaviest = SIZE_MAX;

    for (size_t i = 0; i < self->timeline->count; i++) {
        const tare_timed_sample *sample = &self->timeline->samples[i];
        const tare_frame *owner = self->stacks[sample->call].owner;
        double seconds = weight_of(self, sample, choice);
        if (seconds == 0 || !owner)
            continue;
        size_t key = by_line ? sample->line % MOST_LINES : owner->index;
        tare_tree_weigh(&self->profile->tree, &sums, key, seconds);
        if (tare_weight_at(&sums, key) > tare_weight_at(&sums, heaviest))
            heaviest = key;
    }
    free(sums.values);
    return heaviest;
}

tare_hot_spot tare_find_hot_spot(const tare_training *self, tare_sample_choice choice)
{
    double whole_s = tare_sampled_s(self, choice);

    choice.owner = tare_table_at(&self->profile->tree.frames, find_heaviest(self, choice, false));
    if (!choice.owner)
        return (tare_hot_spot){0};
    return (tare_hot_spot){choice.owner,
                           tare_is_users_code(choice.owner) ? find_heaviest(self, choice, true)
                                                            : choice.owner->line,
                           tare_sampled_s(self, choice) / whole_s};
}
