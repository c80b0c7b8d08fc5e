/* What a bisection found, for the search to fill in and for its views to read. */
#ifndef TARE_MEASURE_GIT_BISECTION_H
#define TARE_MEASURE_GIT_BISECTION_H

#include <tare/bisect.h>

#include "core/base/array.h"
#include "core/base/buffer.h"

typedef struct tare_commit {
    const char *id, *subject;
    const struct tare_bisect_step *latest; /* NULL if it was not tested */
} tare_commit;

/* One test of a commit. */
typedef struct tare_bisect_step {
    const tare_commit *commit;
    tare_commit_state state;
    bool is_unsure;                 /* and so counts as skipped */
    char *reason;                   /* why else it was skipped */
    tare_run *run;                  /* of its comparison with the good end, or NULL */
    const tare_comparison *finding; /* in that */
} tare_bisect_step;

struct tare_bisection {
    tare_bisection_info info;
    tare_buffer log;      /* holds the commits' text */
    tare_commit *commits; /* the good end, and then the first parents up to the bad end */
    size_t count;
    tare_list steps;  /* the first two are the ends */
    size_t low, high; /* the last good commit, and the first bad one */
    tare_run *effect_run;
    tare_run *explained; /* of the bounds, if that was asked for and there is a loss; or NULL */
    size_t other_losses; /* between the ends, and not followed */
};

/* Fills `commits` from the repository. */
tare_status tare_list_commits(tare_bisection *result, const tare_checkout_options *options,
                              const char *good, const char *bad);

/* The comparison of the two ends, or NULL if they were not measured. */
const tare_run *tare_bisection_ends(const tare_bisection *bisection);

/* "good", "bad", "skipped" or "unsure". */
const char *tare_step_state_name(const tare_bisect_step *step);
/* In one line, safe for a terminal. */
void tare_add_bisect_step(tare_buffer *out, const tare_bisect_step *step);

#endif
