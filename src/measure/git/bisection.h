/* What a bisection found, for the search to fill in and for its views to read. */
#ifndef TARE_MEASURE_GIT_BISECTION_H
#define TARE_MEASURE_GIT_BISECTION_H

#include <tare/bisect.h>

#include "core/base/array.h"
#include "core/base/buffer.h"

typedef struct tare_commit {
    const char *id, *subject;
    bool tested;
    tare_commit_state state;
    char *reason;                   /* why it was skipped */
    tare_run *run;                  /* of its comparison with the good end, or NULL */
    const tare_comparison *finding; /* in that */
} tare_commit;

struct tare_bisection {
    tare_bisection_info info;
    tare_buffer log;      /* holds the commits' text */
    tare_commit *commits; /* the good end, and then the first parents up to the bad end */
    size_t count;
    tare_list steps;  /* the commits tested, in that order */
    size_t low, high; /* the last good commit, and the first bad one */
    tare_run *effect_run;
    size_t other_losses; /* between the ends, and not followed */
};

/* The comparison of the two ends, or NULL if they were not measured. */
const tare_run *tare_bisection_ends(const tare_bisection *bisection);
/* How much of the loss between the ends a comparison shows. */
double tare_bisection_share(const tare_bisection *bisection, const tare_comparison *finding);

/* "good", "bad" or "skipped". */
const char *tare_commit_state_name(tare_commit_state state);
/* A tested commit in one line, safe for a terminal. */
void tare_add_bisect_step(tare_buffer *out, const tare_commit *commit);

#endif
