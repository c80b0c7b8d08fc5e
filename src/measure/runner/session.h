/* One call that measures or compares: its options, its clock, its budget and its progress. */
#ifndef TARE_MEASURE_RUNNER_SESSION_H
#define TARE_MEASURE_RUNNER_SESSION_H

#include <sched.h>
#include <tare/measure.h>

#include "core/base/random.h"

enum {
    TARE_MOST_SAMPLES = 10000000,
    TARE_MOST_SUBJECTS = 1000 /* in one comparison */
};

typedef struct tare_session {
    tare_run *run;
    tare_measure_options options;
    const tare_clock *clock;
    int64_t begin_ns;
    tare_random random;
    tare_progress progress; /* whoever is measuring keeps this current */
    double expected_end_s, reported_at_s;
    bool pinned;
    cpu_set_t unpinned_cpus;
} tare_session;

/* A session that only keeps the budget and reports progress. It needs no closing. */
void tare_session_begin(tare_session *session, const tare_measure_options *options);

/* Checks the options, records the environment and pins if asked. Close it only after success. */
tare_status tare_session_open(tare_session *session, tare_run *run,
                              const tare_measure_options *options);
/* The same, and accepts the options that only commands have. */
tare_status tare_session_open_for_commands(tare_session *session, tare_run *run,
                                           const tare_measure_options *options);
void tare_session_close(tare_session *session);

/* Starts the budget afresh, after work that is not part of it. */
void tare_session_restart(tare_session *session);
double tare_session_elapsed_s(const tare_session *session);

/* Calls the progress callback if it is due. TARE_ERR_INTERRUPTED if it says to stop. */
tare_status tare_session_report(tare_session *session);

/* The counts and the time that the user gave come first, then these. */
typedef struct tare_budget {
    size_t least_samples;
    double time_s; /* from the first sample */
} tare_budget;

/* Whether the budget allows one more sample, after `samples` taken since `sampling_began_s`. Also
 * updates the estimate of the time left. */
bool tare_session_within_budget(tare_session *session, tare_budget defaults, size_t samples,
                                double sampling_began_s);

/* The sample count at which to analyse next. Analysis is O(n), so the gaps grow. */
size_t tare_next_look(size_t samples);

#endif
