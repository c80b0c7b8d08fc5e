#include "ml/checkpoint/schedule.h"

#include <stdlib.h>
#include <string.h>

static size_t steps_in(const tare_move *move)
{
    return (move->last - move->first) * (move->op == TARE_STEP_FORWARD ? 2 : 1) + 1;
}

static tare_step step_of(const tare_move *move, size_t index)
{
    size_t offset = index - move->first_step;

    if (move->op == TARE_STEP_BACKWARD)
        return (tare_step){move->op, move->last - offset};
    if (move->op != TARE_STEP_FORWARD)
        return (tare_step){move->op, move->first + offset};
    if (offset == 0 || offset % 2 == 1)
        return (tare_step){move->op, move->first + (offset + 1) / 2};
    return (tare_step){TARE_STEP_FREE, move->first + offset / 2 - 1};
}

tare_status tare_schedule_begin(tare_schedule **out, const tare_chain *chain, const char *policy)
{
    size_t size = strlen(policy) + 1;

    *out = calloc(1, sizeof **out + size);
    if (!*out)
        return tare_fail_memory();
    (*out)->info.policy = memcpy(*out + 1, policy, size);
    (*out)->info.layers_per_group = 1;
    return tare_links_copy(&(*out)->links, &chain->links);
}

void tare_schedule_add(tare_schedule *schedule, tare_step_op op, size_t first, size_t last)
{
    tare_move move = {op, first, last, schedule->info.step_count, 0};
    if (tare_reserve(&schedule->moves, &schedule->capacity, schedule->move_count + 1,
                     sizeof move) != TARE_OK) {
        schedule->failed = true;
        return;
    }

    tare_move *next = &schedule->moves[schedule->move_count],
              *previous = next - (schedule->move_count > 0);
    bool continues = previous < next && previous->op == op;
    if (continues && op == TARE_STEP_RECORD)
        previous->last = last;
    else if (continues && op == TARE_STEP_BACKWARD)
        previous->first = first;
    else
        schedule->moves[schedule->move_count++] = move;
    schedule->info.step_count += steps_in(&move);
}

bool tare_replay_next(tare_replay *replay)
{
    const tare_schedule *schedule = replay->schedule;
    if (replay->next_step == schedule->info.step_count)
        return false;

    const tare_move *move = &schedule->moves[replay->move];
    if (replay->next_step == move->first_step + steps_in(move))
        move = &schedule->moves[++replay->move];

    tare_step step = step_of(move, replay->next_step++);
    const tare_link *link = &replay->links->at[step.layer];
    uint64_t made = 0, freed = 0;
    replay->begin_s = replay->end_s;
    if (step.op == TARE_STEP_FREE) {
        freed = link->output;
    } else if (step.op == TARE_STEP_BACKWARD) {
        made = link[-1].output + (step.layer == replay->links->count ? link->output : 0);
        freed = 2 * link->output + link->tape;
        replay->end_s += link->backward_s;
    } else {
        made = link->output + (step.op == TARE_STEP_RECORD ? link->tape : 0);
        replay->end_s += link->forward_s;
    }
    replay->bytes = tare_base_bytes(replay->links) + replay->resident_bytes + made;
    replay->resident_bytes += made - freed;
    return true;
}

tare_status tare_schedule_complete(tare_schedule **schedule, tare_status status)
{
    tare_schedule *self = *schedule;
    if (status != TARE_OK || self->failed) {
        tare_schedule_free(self);
        *schedule = NULL;
        return status != TARE_OK ? status : tare_fail_memory();
    }

    tare_replay replay = {.schedule = self, .links = &self->links};
    while (tare_replay_next(&replay)) {
        tare_move *move = &self->moves[replay.move];
        move->peak_bytes = tare_larger(move->peak_bytes, replay.bytes);
    }
    self->info.time_s = replay.end_s;
    for (const tare_move *move = self->moves; move < self->moves + self->move_count; move++) {
        self->info.peak_bytes = tare_larger(self->info.peak_bytes, move->peak_bytes);
        /* Each layer is recorded once, so the plain forwards are what store-all lacks. */
        for (size_t i = move->first; move->op == TARE_STEP_FORWARD && i <= move->last; i++) {
            self->info.recompute_s += self->links.at[i].forward_s;
            self->info.recompute_count++;
        }
    }
    return TARE_OK;
}

void tare_schedule_memory_curve(double *bytes, size_t count, const tare_schedule *schedule)
{
    const tare_schedule_info *info = &schedule->info;
    tare_replay replay = {.schedule = schedule, .links = &schedule->links};

    memset(bytes, 0, count * sizeof *bytes);
    while (tare_replay_next(&replay)) {
        double done = (double)replay.next_step, steps = (double)info->step_count;
        double begin = info->time_s > 0 ? replay.begin_s / info->time_s : (done - 1) / steps;
        double end = info->time_s > 0 ? replay.end_s / info->time_s : done / steps;
        size_t part = (size_t)fmin(begin * (double)count, (double)count - 1);
        do
            bytes[part] = fmax(bytes[part], (double)replay.bytes);
        while ((double)++part < end * (double)count);
    }
}

void tare_schedule_free(tare_schedule *schedule)
{
    if (!schedule)
        return;
    free(schedule->links.at);
    free(schedule->moves);
    free(schedule);
}

const tare_schedule_info *tare_schedule_get_info(const tare_schedule *schedule)
{
    return schedule ? &schedule->info : NULL;
}

const char *tare_step_op_name(tare_step_op op)
{
    static const char *const names[] = {"forward", "record", "backward", "free"};

    return (size_t)op < TARE_COUNT_OF(names) ? names[op] : NULL;
}

tare_step tare_schedule_step_at(const tare_schedule *schedule, size_t index)
{
    if (!schedule || index >= schedule->info.step_count)
        return (tare_step){TARE_STEP_FREE, 0};

    size_t low = 0, high = schedule->move_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(schedule->moves[middle].first_step <= index ? &low : &high) = middle;
    }
    return step_of(&schedule->moves[low], index);
}
