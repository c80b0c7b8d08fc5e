/* A training loop in a profile: its steps, its phases and what holds it back. */
#ifndef TARE_MEASURE_TRAINING_TRAINING_H
#define TARE_MEASURE_TRAINING_TRAINING_H

#include "core/model/profile.h"
#include "core/model/timeline.h"
#include "measure/training/stack_roles.h"

/* Sets the profile's `loop` and `advice`, if the timeline has a loop. `began_s` is on its clock. */
tare_status tare_diagnose_training(tare_profile *profile, const tare_timeline *timeline,
                                   double began_s);

/* The rest is for the files of this folder. */

typedef struct tare_training {
    tare_profile *profile;
    const tare_timeline *timeline;
    tare_stack_roles *stacks;
    int trainer;
    double from_s, to_s; /* the loop */
} tare_training;

/* Some of the loop's samples. A field that is 0 selects any. */
typedef struct tare_sample_choice {
    tare_sample_kind kinds;
    int pid;
    unsigned all_roles, no_roles;
    const tare_frame *owner;
} tare_sample_choice;

double tare_sampled_s(const tare_training *self, tare_sample_choice choice);
tare_hot_spot tare_find_hot_spot(const tare_training *self, tare_sample_choice choice);

static inline tare_sample_choice tare_in_phase(const tare_training *self, tare_phase phase)
{
    return (tare_sample_choice){TARE_WALL_SAMPLES, self->trainer, TARE_IN_PHASE(phase)};
}

static inline bool tare_has_workers(const tare_training *self)
{
    return tare_sampled_s(self, (tare_sample_choice){TARE_WALL_SAMPLES, 0, TARE_IN_WORKER}) > 0;
}

/* causes.c */
tare_status tare_advise_on_training(const tare_training *self);

#endif
