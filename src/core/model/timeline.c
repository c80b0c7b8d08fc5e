#include "core/model/timeline.h"

#include <stdlib.h>

enum {
    MOST_SAMPLES = 1 << 20,
    MOST_STEPS = 1 << 20
};

void tare_timeline_clear(tare_timeline *self)
{
    free(self->samples);
    free(self->step_ends_s.values);
    *self = (tare_timeline){0};
}

static bool is_kept(tare_timeline *self, tare_timed_sample *sample, unsigned halvings)
{
    sample->seconds = ldexpf(sample->seconds, (int)halvings);
    return tare_random_next(&self->random) % ((uint64_t)1 << halvings) == 0;
}

static void halve(tare_timeline *self)
{
    size_t kept = 0;

    for (size_t i = 0; i < self->count; i++) {
        if (is_kept(self, &self->samples[i], 1))
            self->samples[kept++] = self->samples[i];
    }
    self->count = kept;
    self->halvings++;
}

tare_status tare_timeline_add(tare_timeline *self, tare_timed_sample sample)
{
    if (self->count == MOST_SAMPLES)
        halve(self);
    TARE_TRY(tare_reserve(&self->samples, &self->capacity, self->count + 1, sizeof sample));
    if (is_kept(self, &sample, self->halvings))
        self->samples[self->count++] = sample;
    return TARE_OK;
}

tare_status tare_timeline_add_step(tare_timeline *self, double end_s)
{
    self->last_step_end_s = end_s;
    return self->steps++ < MOST_STEPS ? tare_doubles_push(&self->step_ends_s, end_s) : TARE_OK;
}
