/* Profiled pairs, which follow a comparison and say where its difference is. Sampling slows a
 * program, so they have no part in the verdict. */
#ifndef TARE_MEASURE_RUNNER_EXPLAINER_H
#define TARE_MEASURE_RUNNER_EXPLAINER_H

#include "analyze/profile/attribution.h"
#include "measure/runner/rounds.h"
#include "measure/runner/subject.h"
#include "platform/sampler/sampler.h"

enum {
    TARE_MOST_EXPLAINED = 5
};

/* Long beside a tick, and short beside a neighbour's bursts. */
#define TARE_PROFILED_TURN_S 0.025

/* Some work of one side, and when it ran on CLOCK_MONOTONIC. */
typedef struct tare_profiled_work {
    double from_s, to_s;
    double time_s, cpu_s; /* the second may be NaN */
    /* Or 0 if they are not known. The times are then of one call, and the second is NaN unless one
     * thread did all the work. */
    double calls;
} tare_profiled_work;

/* One candidate or benchmark. */
typedef struct tare_explained {
    tare_comparison headline; /* of its time; without a ratio if that was not compared */
    void *context;            /* its runner's */
    tare_paired_profiles profiles;
    struct {
        tare_sampled_time sampled;
        tare_profiled_work work;
    } sides[2];                /* of the pair that is being taken */
    double time_s, profiled_s; /* of all pairs */
    size_t next_look;
    bool is_settled;
} tare_explained;

/* Its runner's own state follows this, in the same struct. */
typedef struct tare_explainer {
    tare_rounds rounds;
    tare_session session;
    tare_stack_sampler *samplers[2]; /* one and the same for functions */
    tare_explained subjects[TARE_MOST_EXPLAINED];
    size_t count, left_out;
} tare_explainer;

/* Takes a pair of each subject in `order`. */
typedef tare_status tare_profiled_round(tare_rounds *rounds, const size_t *order, size_t count);

/* Takes on the subject of a comparison of time, if there is one and there is room. Begin with a
 * zeroed explainer. */
void tare_explainer_add(tare_explainer *self, const tare_comparison *headline, void *context);
/* The same for a command or a function, which begins with its subject and is its own context. */
void tare_explainer_add_candidate(tare_explainer *self, tare_subject *candidate);
/* The latest comparison of that Point and metric, or NULL. */
const tare_comparison *tare_comparison_of(const tare_run *run, const tare_point *point,
                                          const char *metric);

/* Runs the rounds, with a budget of their own, and adds what they show to the session's Run. What
 * cannot be sampled gets a note, and is no failure. */
tare_status tare_explainer_run(tare_explainer *self, const tare_session *session,
                               bool in_this_process, tare_profiled_round *round);

/* For a round: add work to both sides while it wants more, and end the pair. */
bool tare_explained_wants_work(const tare_explained *subject);
void tare_explainer_add_work(tare_explainer *self, tare_explained *subject, size_t side,
                             tare_profiled_work work);
tare_status tare_explainer_end_pair(tare_explainer *self, tare_explained *subject);

#endif
